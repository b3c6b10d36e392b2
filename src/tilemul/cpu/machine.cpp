#include <tilemul/cpu/machine.hpp>

#include <tilemul/core/errors.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <string>

#include <unistd.h>

namespace tilemul::detail::cpu {
namespace {

bool equals_ignoring_case(std::string_view lower, std::string_view any) {
  return std::equal(lower.begin(), lower.end(), any.begin(), any.end(),
                    [](char x, unsigned char y) { return x == std::tolower(y); });
}

/// The size of the first CPU's data cache at `level` according to Linux, or 0 if it is not listed.
Index cache_from_sysfs(int level) {
  for (int index = 0;; ++index) {
    std::string const folder =
        "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) + "/";
    int its_level = 0;
    std::string type;
    Index kibibytes = 0;
    if (!(std::ifstream(folder + "level") >> its_level && std::ifstream(folder + "type") >> type &&
          std::ifstream(folder + "size") >> kibibytes))
      return 0;
    if (its_level == level && type != "Instruction")
      return kibibytes << 10;
  }
}

/// Tries sysconf first: on x86 it uses CPUID, which also works in a container without /sys.
Index cache_bytes(int level, Index typical) {
  Index bytes = 0;
#ifdef _SC_LEVEL1_DCACHE_SIZE
  bytes = sysconf(level == 1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE);
#endif
  if (bytes <= 0)
    bytes = cache_from_sysfs(level);
  // A cache much larger than is typical is shared by several cores, so a thread gets only a part.
  return bytes <= 0 ? typical : std::clamp(bytes, typical / 2, typical * 4);
}

} // namespace

std::vector<Isa> known_isas() {
  MicrokernelSet const *avx512 = nullptr;
  MicrokernelSet const *avx2 = nullptr;
  MicrokernelSet const *neon = nullptr;
#if defined(TILEMUL_HAS_X86_MICROKERNELS)
  __builtin_cpu_init(); // a static constructor may get here before the compiler's own has run
  if (__builtin_cpu_supports("avx512f"))
    avx512 = &avx512_microkernels;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    avx2 = &avx2_microkernels;
#elif defined(TILEMUL_HAS_NEON_MICROKERNELS)
  neon = &neon_microkernels;
#endif
  return {{"avx512", avx512}, {"avx2", avx2}, {"neon", neon}, {"generic", &generic_microkernels}};
}

Isa choose_isa(std::string_view name) {
  std::string usable;
  bool is_known = false;
  for (Isa const &isa : known_isas()) {
    bool const matches = name.empty() || equals_ignoring_case(isa.name, name);
    if (matches && isa.microkernels)
      return isa;
    is_known |= matches;
    if (isa.microkernels)
      usable.append(usable.empty() ? "" : ", ").append(isa.name);
  }
  reject("TILEMUL_ISA is '", name, "', which ",
         is_known ? "this CPU does not support" : "is not a known instruction set",
         "; this CPU can run: ", usable);
}

Caches detect_caches() {
  constexpr Caches typical{32 << 10, 512 << 10};
  return {cache_bytes(1, typical.l1), cache_bytes(2, typical.l2)};
}

Machine detect_machine() {
  char const *const name = std::getenv("TILEMUL_ISA");
  return {choose_isa(name ? name : ""), detect_caches()};
}

} // namespace tilemul::detail::cpu
