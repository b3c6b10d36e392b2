#pragma once

// The tiles and register blocks that the blocked kernel is compiled for. They
// must be constants for a block to live in registers.

#include <tilemul/core/index.hpp>
#include <tilemul/core/signatures.hpp>
#include <tilemul/options.hpp>

#include <array>
#include <cstddef>

namespace tilemul::detail::blocked {

struct Tiling {
  int tile;
  int rows;
  int cols;
};

// clang-format off
inline constexpr std::array<Tiling, 20> tilings{{
    { 16, 1, 1}, { 16,  2, 2}, {16, 4, 4},
    { 32, 2, 2}, { 32,  4, 4}, {32, 4, 8},
    { 64, 4, 4}, { 64,  4, 8}, {64, 8, 8},
    {128, 8, 8}, {128, 16, 8},
    // For the host only. Six rows of two vectors each fit its registers, and keep it busy.
    { 96, 6, 8}, { 96, 6, 16}, { 96, 6, 32},
    {192, 6, 8}, {192, 6, 16}, {192, 6, 32},
    {384, 6, 8}, {384, 6, 16}, {384, 6, 32}}};
// clang-format on

/// Whether the kernel is compiled for a tiling. Each takes long to compile, so narrow and complex
/// types get only a few. Complex sums take twice the registers, so theirs are small.
constexpr bool is_compiled(Tiling const &tiling, bool on_host, Signature const &type) {
  auto const is = [&](int tile, int rows, int cols) {
    return tiling.tile == tile && tiling.rows == rows && tiling.cols == cols;
  };
  if (tiling.rows == 6 && !on_host)
    return false;
  if (type.is_complex)
    return is(32, 4, 4) || is(64, 4, 4) || is(96, 6, 8);
  return !type.is_narrow() || is(32, 4, 4) || is(128, 8, 8) || is(192, 6, 16);
}

/// What the choice of a tiling depends on.
struct Workload {
  Index m;
  Index n;
  bool symmetric;
  Signature type;
  bool on_host;
  int register_bytes; // of one thread
  int processors;     // host threads, or a GPU's multiprocessors
  Index matrices = 1;
};

/// The index of the fastest tiling that the options allow. Throws
/// std::invalid_argument, with the list, if they allow none.
std::size_t choose_tiling(Workload const &problem, Options const &options);

} // namespace tilemul::detail::blocked
