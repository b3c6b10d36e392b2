#pragma once

// The tiles and register blocks that the blocked kernel is compiled for. They
// must be constants for a block to live in registers.

#include <tilemul/core/index.hpp>
#include <tilemul/options.hpp>

#include <array>
#include <cstddef>

namespace tilemul::detail::blocked {

struct Tiling {
  int tile;
  int rows;
  int cols;
};

inline constexpr std::array<Tiling, 11> tilings{{{16, 1, 1},
                                                 {16, 2, 2},
                                                 {16, 4, 4},
                                                 {32, 2, 2},
                                                 {32, 4, 4},
                                                 {32, 4, 8},
                                                 {64, 4, 4},
                                                 {64, 4, 8},
                                                 {64, 8, 8},
                                                 {128, 8, 8},
                                                 {128, 16, 8}}};

/// What the choice of a tiling depends on.
struct Workload {
  Index m;
  Index n;
  bool symmetric;
  int scalar_bytes;
  bool on_host;
  int register_bytes; // of one thread
  int processors;     // host threads, or a GPU's multiprocessors
};

/// The index of the fastest tiling that the options allow. Throws
/// std::invalid_argument, with the list, if they allow none.
std::size_t choose_tiling(Workload const &problem, Options const &options);

} // namespace tilemul::detail::blocked
