#pragma once

// The micro-kernels are written once, over a type V that an instruction set's
// file defines in an unnamed namespace. Everything made from V is then local to
// that file, whose compiler flags reach no other code. V has:
//
//   Scalar, Vector, lanes       a register and what it holds
//   mr, nr_vectors              the micro-tile of C: MR rows of NR / lanes registers
//   dot_mr, dot_nr              the micro-tile of the dot kernel, one register per entry
//   broadcast(x), multiply(x, y), multiply_add(x, y, sum)
//   load(from), store(to, x)    at any alignment
//   Mask, first(count)          the leading lanes, from one to all
//   load(from, mask), store(to, x, mask)    which touch no other lane's memory
//   nan_sum_is_quiet            whether multiply_add(Inf, 0, NaN) raises no exception, as on x86
//   load(from, mask, fill)      if not: with `fill` in place of 0 in the other lanes
//   can_stream                  whether there are non-temporal stores
//   stream(to, x), store_fence()    if so: such a store, to an aligned address, and its fence
//   zip(x, y, low, high)        x0 y0 x1 y1 …, over two registers
//   swap_pairs(x)               x1 x0 x3 x2 …, for floating-point entries

#include <tilemul/cpu/isa/dots.hpp>
#include <tilemul/cpu/isa/gemv.hpp>
#include <tilemul/cpu/isa/interleaved.hpp>
#include <tilemul/cpu/isa/macrokernel.hpp>
#include <tilemul/cpu/isa/pack.hpp>
#include <tilemul/cpu/isa/strips.hpp>
#include <tilemul/cpu/isa/triangle.hpp>

namespace tilemul::detail::cpu::simd {

template <class V>
constexpr Microkernels<typename V::Scalar> microkernels() {
  constexpr Index nr = V::nr_vectors * V::lanes;
  static_assert(V::lanes % V::mr == 0 && V::mr <= max_mr);
  static_assert(nr * sizeof(typename V::Scalar) <= max_nr_bytes);
  void (*store_fence)() = nullptr;
  if constexpr (V::can_stream)
    store_fence = V::store_fence;
  void (*dots)(DotArgs<typename V::Scalar> const &) = nullptr;
  if constexpr (!is_complex<typename V::Scalar>)
    dots = macrokernel_dots_or_gemv<V>;
  return {V::lanes,
          V::mr,
          nr,
          macrokernel<V>,
          macrokernel_triangle<V>,
          dots,
          macrokernel_strips<V>,
          strip_tiles<V>,
          microkernel_interleaved<V>,
          write_run<V>,
          pack<V>,
          store_fence};
}

template <class F32, class F64, class I32>
constexpr MicrokernelSet microkernel_set() {
  return {microkernels<F32>(), microkernels<F64>(), microkernels<I32>(),
          microkernels<ComplexVectors<F32>>(), microkernels<ComplexVectors<F64>>()};
}

} // namespace tilemul::detail::cpu::simd
