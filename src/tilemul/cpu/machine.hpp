#pragma once

// A CPU as data: its micro-kernels, its caches and its matrix engines.

#include <tilemul/cpu/engine.hpp>
#include <tilemul/cpu/microkernels.hpp>

#include <array>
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

/// The instruction set of that name, or the fastest for an empty name or an engine's. Throws
/// std::invalid_argument for a name that is unknown, or whose instructions this CPU lacks.
Isa choose_isa(std::string_view name);

/// The matrix engines that a product may use. One that it may not is null.
struct Engines {
  std::array<Engine const *, 2> fastest_first = {};
  bool are_forced = false; // then they also take the shapes that do not suit them
};

/// All of this CPU's for an empty name, and none for an instruction set's. An engine's name forces
/// that engine, and leaves the slower ones in case it is not permitted.
Engines choose_engines(std::string_view name);

/// The bytes of data cache that one hardware thread can count on.
struct Caches {
  Index l1;
  Index l2;
};

Caches detect_caches();

template <class T>
auto const &kernels_of(Engine const &engine) {
  if constexpr (std::is_same_v<T, std::int8_t>)
    return engine.i8;
  else if constexpr (std::is_same_v<T, bfloat16>)
    return engine.bf16;
  else
    return engine.i32;
}

struct Machine {
  Isa isa;
  Caches caches;
  Engines engines = {};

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

/// This CPU, with the instruction set or engine that TILEMUL_ISA names if it is set.
/// Throws as choose_isa does.
Machine detect_machine();

/// The result of detect_machine(), cached.
inline Machine const &this_machine() {
  static Machine const machine = detect_machine();
  return machine;
}

} // namespace tilemul::detail::cpu
