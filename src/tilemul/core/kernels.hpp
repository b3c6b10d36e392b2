#pragma once

// The table of kernels. The library's dispatch, the program's flags, help and completion,
// the tests and the benchmarks all read it. docs/tutorial.md shows how to add a row.

#include <tilemul/core/signatures.hpp>
#include <tilemul/options.hpp>

#include <array>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace tilemul::detail {

/// The fields of Options that change what a kernel does.
enum class Heeds { nothing, tile, tile_and_block };

/// From the most accurate class to the least.
enum class Accuracy {
  native,  // the scalar's own arithmetic or a wider one: A times the identity is A
  bounded, // narrower products within a documented bound, so callers must opt in
};

/// A range of NVIDIA compute capabilities, such as 90 for Hopper. Other devices count as 0.
struct Devices {
  int oldest;
  int newest;
  std::string_view name;

  constexpr bool contains(int capability) const {
    return oldest <= capability && capability <= newest;
  }
};

inline constexpr Devices any_device{0, std::numeric_limits<int>::max(), "any device"};
inline constexpr Devices from_ampere{80, any_device.newest, "an Ampere or later GPU"};
inline constexpr Devices hopper{90, 90, "a Hopper GPU, and a build for it"};

struct KernelRow {
  Kernel kernel;
  std::string_view name;
  std::string_view summary;
  Heeds heeds = Heeds::nothing;
  Accuracy accuracy = Accuracy::native;
  TypeSet types = TypeSet::all();
  Devices devices = any_device;

  constexpr bool heeds_tile() const { return heeds != Heeds::nothing; }
  constexpr bool heeds_block() const { return heeds == Heeds::tile_and_block; }
  constexpr bool serves(ScalarType type, int capability) const {
    return types.contains(type) && devices.contains(capability);
  }
};

/// In the order of the enumeration.
inline constexpr std::array kernel_table{
    KernelRow{Kernel::naive, "naive", "one dot product per work item"},
    KernelRow{Kernel::tiled, "tiled", "tiles in team scratch, one output per thread", Heeds::tile},
    KernelRow{Kernel::blocked, "blocked", "tiles in team scratch, a register block per thread",
              Heeds::tile_and_block},
    KernelRow{Kernel::tuned, "tuned", "the fastest path in the scalar's arithmetic or a wider one"},
    KernelRow{Kernel::split, "split", "narrower tensor cores, within an error bound",
              Heeds::nothing, Accuracy::bounded,
              TypeSet{ScalarType::f32, ScalarType::f64, ScalarType::cf32, ScalarType::cf64},
              hopper},
};

constexpr KernelRow const &row(Kernel kernel) {
  return kernel_table[static_cast<std::size_t>(kernel)];
}

constexpr std::string_view name(Kernel kernel) { return row(kernel).name; }

/// Why the kernel cannot multiply that type on such a device; empty if it can.
std::string obstacle(Kernel kernel, ScalarType type, int capability);

/// Ties a row to its code. A kernel's file defines this function, which queues a checked
/// problem with work to do and a row-major C:
///
///     template <class Space, class T>
///     Plan launch(KernelTag<Kernel::mine>, Space const &, Problem<T> const &, Options const &);
template <Kernel>
struct KernelTag {};

} // namespace tilemul::detail
