#pragma once

// A CPU as data: its micro-kernels and its caches.

#include <tilemul/cpu/microkernels.hpp>

#include <string_view>
#include <type_traits>
#include <vector>

namespace tilemul::detail::cpu {

struct Isa {
  std::string_view name;
  MicrokernelSet const *microkernels; // null if this CPU cannot run them
};

/// Every instruction set that has micro-kernels, the fastest first.
std::vector<Isa> known_isas();

/// The instruction set of that name, or the fastest for an empty name. Throws
/// std::invalid_argument for one that is unknown or that this CPU lacks.
Isa choose_isa(std::string_view name);

/// The bytes of data cache that one hardware thread can count on.
struct Caches {
  Index l1;
  Index l2;
};

Caches detect_caches();

struct Machine {
  Isa isa;
  Caches caches;

  template <class T>
  Microkernels<T> const &microkernels() const {
    if constexpr (std::is_same_v<T, float>)
      return isa.microkernels->f32;
    else if constexpr (std::is_same_v<T, double>)
      return isa.microkernels->f64;
    else if constexpr (std::is_same_v<T, Complex<float>>)
      return isa.microkernels->cf32;
    else if constexpr (std::is_same_v<T, Complex<double>>)
      return isa.microkernels->cf64;
    else // any other T fails to convert
      return isa.microkernels->i32;
  }
};

/// This CPU, with the instruction set that TILEMUL_ISA names if it is set.
/// Throws as choose_isa does.
Machine detect_machine();

/// The result of detect_machine(), cached.
inline Machine const &this_machine() {
  static Machine const machine = detect_machine();
  return machine;
}

} // namespace tilemul::detail::cpu
