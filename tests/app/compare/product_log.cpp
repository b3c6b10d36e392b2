// A Kokkos Tool that writes a line on standard error for each product of the library: the label
// of its kernel. Every second product among the first SLOW_PRODUCTS waits for 30 ms.

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool is_in_product = false;
long products = 0;

} // namespace

extern "C" {

void kokkosp_push_profile_region(char const *name) {
  is_in_product = std::strcmp(name, "tilemul::gemm") == 0;
}

void kokkosp_pop_profile_region() { is_in_product = false; }

void kokkosp_begin_parallel_for(char const *label, std::uint32_t /*device*/,
                                std::uint64_t * /*id*/) {
  if (!is_in_product)
    return;
  std::fprintf(stderr, "product %s\n", label);
  char const *const slow = std::getenv("SLOW_PRODUCTS");
  if (slow != nullptr && ++products <= std::atol(slow) && products % 2 == 0)
    usleep(30'000);
}
}
