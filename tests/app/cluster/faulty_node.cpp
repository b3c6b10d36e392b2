// A Kokkos Tool that makes its process a bad node. From the product FAULT_FROM (default: the
// first) to the product FAULT_TO (default: for ever), FAULT says what follows each:
//   flip   one bit, FAULT_BIT, flips in the last matrix that was allocated with FAULT_BYTES bytes,
//          or in the one FAULT_SKIP before that
//   slow   a wait of 50 ms
//   crash  SIGKILL
//   hang   a wait for ever

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
#include <vector>

namespace {

struct SpaceHandle {
  std::array<char, 64> name;
};

std::vector<char *> victims;
bool victim_is_on_gpu = false;
std::vector<std::string> regions;
long products = 0;

long setting(char const *name, long fallback) {
  char const *const value = std::getenv(name);
  return value != nullptr ? std::atol(value) : fallback;
}

void flip(char *byte, int bit) {
  if (!victim_is_on_gpu) {
    *byte ^= 1 << bit;
    return;
  }
  void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto *const finish = reinterpret_cast<int (*)()>(dlsym(driver, "cuCtxSynchronize"));
  auto *const copy =
      reinterpret_cast<int (*)(void *, void *, std::size_t)>(dlsym(driver, "cuMemcpy"));
  char value = 0;
  finish();
  copy(&value, byte, 1);
  value ^= 1 << bit;
  copy(byte, &value, 1);
  finish();
}

void misbehave(std::string const &fault) {
  long const bit = setting("FAULT_BIT", 0);
  if (fault == "flip" && !victims.empty())
    flip(victims.rbegin()[setting("FAULT_SKIP", 0)] + bit / 8, static_cast<int>(bit % 8));
  if (fault == "slow")
    usleep(50'000);
  if (fault == "crash")
    std::raise(SIGKILL);
  while (fault == "hang")
    pause();
}

} // namespace

extern "C" {

void kokkosp_allocate_data(SpaceHandle space, char const * /*label*/, void *data,
                           std::uint64_t bytes) {
  constexpr int header_bytes = 128; // which Kokkos puts before a View's data
  if (static_cast<long>(bytes) != setting("FAULT_BYTES", -1))
    return;
  victims.push_back(static_cast<char *>(data) + header_bytes);
  victim_is_on_gpu = std::string(space.name.data()) == "Cuda";
}

void kokkosp_push_profile_region(char const *name) { regions.emplace_back(name); }

void kokkosp_pop_profile_region() {
  bool const is_product = regions.back() == "tilemul::gemm";
  regions.pop_back();
  char const *const fault = std::getenv("FAULT");
  if (is_product && ++products >= setting("FAULT_FROM", 1) &&
      products <= setting("FAULT_TO", std::numeric_limits<long>::max()) && fault != nullptr)
    misbehave(fault);
}
}
