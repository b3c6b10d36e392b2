#pragma once

// The vector operations that the matrix engines' kernels need, in AVX-512 F, BW and VL.

#include <tilemul/cpu/isa/tile_pack.hpp>

#include <immintrin.h>

namespace tilemul::detail::cpu::simd {

/// A tag from an unnamed namespace gives each file its own copy, which the linker cannot merge.
template <class Tag>
struct Avx512Words {
  using Vector = Words;
  static constexpr int lanes = tile_side;

  static Words load(Word const *from) { return Words(_mm512_load_si512(from)); }
  static void store(Word *to, Words x) { _mm512_store_si512(to, __m512i(x)); }

  /// From 1 to 64 bytes, at any alignment. The rest of the vector is zero.
  static Words load_bytes(void const *from, Index bytes) {
    return Words(bytes == sizeof(Words) ? _mm512_loadu_si512(from)
                                        : _mm512_maskz_loadu_epi8(first(bytes), from));
  }

  static void store_bytes(void *to, Words x, Index bytes) {
    if (bytes == sizeof(Words))
      _mm512_storeu_si512(to, __m512i(x));
    else
      _mm512_mask_storeu_epi8(to, first(bytes), __m512i(x));
  }

  /// From 1 to 16 entries, each extended with zeros to a word.
  template <class T>
  static Words load_extended(T const *from, Index count) {
    auto const mask = static_cast<__mmask16>(first(count));
    if constexpr (sizeof(T) == 1)
      return Words(_mm512_maskz_cvtepu8_epi32(mask, _mm_maskz_loadu_epi8(mask, from)));
    else if constexpr (sizeof(T) == 2)
      return Words(_mm512_maskz_cvtepu16_epi32(mask, _mm256_maskz_loadu_epi16(mask, from)));
    else
      return Words(_mm512_maskz_loadu_epi32(mask, from));
  }

  static void zip(Words x, Words y, Words &low, Words &high) {
    Words const order{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    low = Words(_mm512_permutex2var_epi32(__m512i(x), __m512i(order), __m512i(y)));
    high = Words(_mm512_permutex2var_epi32(__m512i(x), __m512i(order + lanes / 2), __m512i(y)));
  }

private:
  static __mmask64 first(Index count) { return (std::uint64_t{1} << count) - 1; }
};

} // namespace tilemul::detail::cpu::simd
