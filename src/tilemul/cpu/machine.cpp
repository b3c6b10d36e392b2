#include <tilemul/cpu/machine.hpp>

#include <tilemul/core/errors.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <string>

#include <unistd.h>

#ifdef TILEMUL_HAS_AMX
#include <cpuid.h>
#endif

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

struct KnownEngine {
  std::string_view name;
  Engine const *engine; // null if this CPU or this build lacks it
};

/// The fastest first.
std::array<KnownEngine, 2> known_engines() {
  Engine const *amx = nullptr;
  Engine const *vnni = nullptr;
#ifdef TILEMUL_HAS_VNNI
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl"))
    vnni = &vnni_engine;
#endif
#ifdef TILEMUL_HAS_AMX
  constexpr unsigned bf16_tile_and_int8 = 1U << 22 | 1U << 24 | 1U << 25;
  unsigned unused = 0;
  unsigned features = 0;
  if (vnni && __get_cpuid_count(7, 0, &unused, &unused, &unused, &features) != 0 &&
      (features & bf16_tile_and_int8) == bf16_tile_and_int8)
    amx = &amx_engine;
#endif
  return {{{"amx", amx}, {"vnni", vnni}}};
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
  auto const is_chosen = [&](std::string_view candidate, bool can_run) {
    bool const matches = name.empty() || equals_ignoring_case(candidate, name);
    is_known |= matches;
    if (can_run)
      usable.append(usable.empty() ? "" : ", ").append(candidate);
    return matches && can_run;
  };
  for (KnownEngine const &known : known_engines())
    if (is_chosen(known.name, known.engine != nullptr))
      name = {};
  for (Isa const &isa : known_isas())
    if (is_chosen(isa.name, isa.microkernels != nullptr))
      return isa;
  reject("TILEMUL_ISA is '", name, "', which ",
         is_known ? "this CPU does not support, or this build left out"
                  : "is not a known instruction set",
         "; this CPU can run: ", usable);
}

Engines choose_engines(std::string_view name) {
  Engines chosen;
  std::size_t count = 0;
  for (KnownEngine const &known : known_engines()) {
    chosen.are_forced |= equals_ignoring_case(known.name, name);
    if (name.empty() || chosen.are_forced)
      chosen.fastest_first[count++] = known.engine;
  }
  return chosen;
}

Caches detect_caches() {
  constexpr Caches typical{32 << 10, 512 << 10};
  return {cache_bytes(1, typical.l1), cache_bytes(2, typical.l2)};
}

Machine detect_machine() {
  char const *const value = std::getenv("TILEMUL_ISA");
  std::string_view const name = value ? value : "";
  return {choose_isa(name), detect_caches(), choose_engines(name)};
}

} // namespace tilemul::detail::cpu
