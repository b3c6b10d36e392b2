// Any CPU, in the compiler's own vector types. The micro-tile takes 8 registers of 128 bits.

#include <tilemul/cpu/isa/four_lanes.hpp>
#include <tilemul/cpu/isa/simd.hpp>

namespace tilemul::detail::cpu {
namespace {

template <class T>
struct Plain {
  using Scalar = T;
  using Register __attribute__((vector_size(16))) = T;
  static constexpr int nr_vectors = 8 / sizeof(T);
  static Register multiply_add(Register x, Register y, Register sum) { return x * y + sum; }
};

} // namespace

constexpr MicrokernelSet generic_microkernels =
    simd::microkernel_set<simd::FourLanes<Plain<float>>, simd::FourLanes<Plain<double>>,
                          simd::FourLanes<Plain<std::uint32_t>>>();

} // namespace tilemul::detail::cpu
