// AArch64's NEON: 16 of the 32 registers hold the micro-tile.

#include <tilemul/cpu/isa/four_lanes.hpp>
#include <tilemul/cpu/isa/simd.hpp>

#include <arm_neon.h>

namespace tilemul::detail::cpu {
namespace {

struct F32 {
  using Scalar = float;
  using Register = float32x4_t;
  static constexpr int nr_vectors = 4;
  static Register multiply_add(Register x, Register y, Register sum) {
    return vfmaq_f32(sum, x, y);
  }
};

struct F64 {
  using Scalar = double;
  using Register = float64x2_t;
  static constexpr int nr_vectors = 2;
  static Register multiply_add(Register x, Register y, Register sum) {
    return vfmaq_f64(sum, x, y);
  }
};

struct I32 {
  using Scalar = std::uint32_t;
  using Register = uint32x4_t;
  static constexpr int nr_vectors = 4;
  static Register multiply_add(Register x, Register y, Register sum) {
    return vmlaq_u32(sum, x, y);
  }
};

} // namespace

constexpr MicrokernelSet neon_microkernels =
    simd::microkernel_set<simd::FourLanes<F32>, simd::FourLanes<F64>, simd::FourLanes<I32>>();

} // namespace tilemul::detail::cpu
