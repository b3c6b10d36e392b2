#pragma once

#include <cstdint>

namespace tilemul::detail::cuda {

inline constexpr int limb_bits = 8;
inline constexpr int limb_count = 4;

/// Byte v of limbs[l] is byte l of the v-th value: a 4 × 4 transpose of bytes.
struct Limbs {
  std::uint32_t limbs[limb_count];

  __device__ Limbs(std::uint32_t v0, std::uint32_t v1, std::uint32_t v2, std::uint32_t v3) {
    // Each hexadecimal digit picks one of the eight bytes of two words.
    constexpr int interleave_low = 0x5140;
    constexpr int interleave_high = 0x7362;
    constexpr int join_low = 0x5410;
    constexpr int join_high = 0x7632;
    std::uint32_t const low01 = __byte_perm(v0, v1, interleave_low);
    std::uint32_t const low23 = __byte_perm(v2, v3, interleave_low);
    std::uint32_t const high01 = __byte_perm(v0, v1, interleave_high);
    std::uint32_t const high23 = __byte_perm(v2, v3, interleave_high);
    limbs[0] = __byte_perm(low01, low23, join_low);
    limbs[1] = __byte_perm(low01, low23, join_high);
    limbs[2] = __byte_perm(high01, high23, join_low);
    limbs[3] = __byte_perm(high01, high23, join_high);
  }
};

/// A word with the lowest byte of each value.
__device__ inline std::uint32_t lowest_bytes(std::uint32_t v0, std::uint32_t v1, std::uint32_t v2,
                                             std::uint32_t v3) {
  return Limbs(v0, v1, v2, v3).limbs[0];
}

} // namespace tilemul::detail::cuda
