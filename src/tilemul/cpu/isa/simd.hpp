#pragma once

// The micro-kernels are written once, over a type V that an instruction set's
// file defines in an unnamed namespace. Everything made from V is then local to
// that file, whose compiler flags reach no other code. V has:
//
//   Scalar, Vector, lanes       a register and what it holds
//   tile_rows, tile_vectors     the tile of C that is summed in registers
//   dot_rows, dot_cols          the same for dot products, a register each
//   broadcast(x), multiply(x, y), multiply_add(x, y, sum)
//   load(from), store(to, x)    at any alignment
//   Mask, first(count)          the leading lanes, from one to all
//   load(from, mask), store(to, x, mask)    which touch no other lane's memory
//   stream(to, x), end_streams()    if can_stream: a store past the caches, and its fence
//   zip(x, y, low, high)        x0 y0 x1 y1 …, over two registers

#include <tilemul/cpu/isa/copy.hpp>
#include <tilemul/cpu/isa/dots.hpp>
#include <tilemul/cpu/isa/multiply.hpp>
#include <tilemul/cpu/isa/triangle.hpp>

namespace tilemul::detail::cpu::simd {

template <class V>
constexpr Microkernels<typename V::Scalar> microkernels() {
  constexpr Index tile_cols = V::tile_vectors * V::lanes;
  static_assert(V::lanes % V::tile_rows == 0 && V::tile_rows <= max_tile_rows);
  static_assert(tile_cols * sizeof(typename V::Scalar) <= max_tile_row_bytes);
  void (*end_streams)() = nullptr;
  if constexpr (can_stream<V>)
    end_streams = V::end_streams;
  return {V::lanes,         V::tile_rows, tile_cols,  multiply<V>, multiply_triangle<V>,
          multiply_dots<V>, copy<V>,      end_streams};
}

} // namespace tilemul::detail::cpu::simd
