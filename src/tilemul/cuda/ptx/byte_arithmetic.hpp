#pragma once

// Instructions on small integers. Each has a plain twin, so that tests can run without a GPU.

#include <tilemul/core/macros.hpp>

#include <cmath>
#include <cstdint>

namespace tilemul::detail::cuda::ptx {

/// Adds the four products of the unsigned bytes of two words.
TILEMUL_HOST_DEVICE inline std::uint32_t add_byte_products(std::uint32_t x, std::uint32_t y,
                                                           std::uint32_t sum) {
#ifdef __CUDA_ARCH__
  return __dp4a(x, y, sum);
#else
  for (int shift = 0; shift < 32; shift += 8)
    sum += (x >> shift & 0xFF) * (y >> shift & 0xFF);
  return sum;
#endif
}

/// Adds the products of four signed 16-bit digits, in two words, and four signed bytes.
TILEMUL_HOST_DEVICE inline std::int32_t add_digit_products(std::uint32_t first,
                                                           std::uint32_t second,
                                                           std::uint32_t bytes, std::int32_t sum) {
#ifdef __CUDA_ARCH__
  return __dp2a_hi(int(second), int(bytes), __dp2a_lo(int(first), int(bytes), sum));
#else
  for (int place = 0; place < 4; ++place)
    sum += static_cast<std::int16_t>((place < 2 ? first : second) >> 16 * (place % 2)) *
           static_cast<std::int8_t>(bytes >> 8 * place);
  return sum;
#endif
}

/// The integer nearest to x · fraction, for an x below 2²³. Such an x has the bits of a subnormal
/// float, so no conversion is needed. It is PTX so that no compiler flag can flush it to zero.
TILEMUL_HOST_DEVICE inline std::uint32_t rounded_product(std::uint32_t x, float fraction) {
#ifdef __CUDA_ARCH__
  float product;
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(product) : "f"(__uint_as_float(x)), "f"(fraction));
  return __float_as_uint(product);
#else
  return static_cast<std::uint32_t>(std::lrint(static_cast<double>(x) * fraction));
#endif
}

} // namespace tilemul::detail::cuda::ptx
