// AVX-512F: 8 × 3 of the 32 registers hold the micro-tile, and three a row of B.

#include <tilemul/cpu/isa/simd.hpp>

#include <immintrin.h>

namespace tilemul::detail::cpu {
namespace {

template <class T>
struct Common {
  using Scalar = T;
  using Mask = __mmask16;
  static constexpr int lanes = 64 / sizeof(T);
  static constexpr int mr = 8;
  static constexpr int nr_vectors = 3;
  static constexpr int dot_mr = 4;
  static constexpr int dot_nr = 6;
  static constexpr bool nan_sum_is_quiet = true;
  static constexpr bool can_stream = true;

  static void store_fence() { _mm_sfence(); }
  static Mask first(Index count) { return static_cast<Mask>((1U << count) - 1); }

  /// Assembly, because with the intrinsic GCC reloads the mask register in every step of k.
  template <class Vector>
  static Vector load_masked(T const *from, Mask mask) {
    Vector x;
    auto const &entries = *reinterpret_cast<T const(*)[lanes]>(from);
    if constexpr (lanes == 8) // NOLINT(bugprone-branch-clone): the instructions differ
      asm("vmovupd %1, %0%{%2%}%{z%}" : "=v"(x) : "m"(entries), "Yk"(mask));
    else
      asm("vmovups %1, %0%{%2%}%{z%}" : "=v"(x) : "m"(entries), "Yk"(mask));
    return x;
  }

  /// The permutation that interleaves two registers from lane `start` on.
  static __m512i zip_order(int start) {
    if constexpr (lanes == 8)
      return _mm512_add_epi64(_mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11),
                              _mm512_set1_epi64(start));
    else
      return _mm512_add_epi32(
          _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
          _mm512_set1_epi32(start));
  }
};

struct F32 : Common<float> {
  using Vector = __m512;
  static Vector broadcast(float x) { return _mm512_set1_ps(x); }
  static Vector multiply(Vector x, Vector y) { return _mm512_mul_ps(x, y); }
  static Vector multiply_add(Vector x, Vector y, Vector sum) { return _mm512_fmadd_ps(x, y, sum); }
  static Vector load(float const *from) { return _mm512_loadu_ps(from); }
  static Vector load(float const *from, Mask mask) { return load_masked<Vector>(from, mask); }
  static void stream(float *to, Vector x) { _mm512_stream_ps(to, x); }
  static void store(float *to, Vector x) { _mm512_storeu_ps(to, x); }
  static void store(float *to, Vector x, Mask mask) { _mm512_mask_storeu_ps(to, mask, x); }
  static Vector swap_pairs(Vector x) { return _mm512_shuffle_ps(x, x, _MM_SHUFFLE(2, 3, 0, 1)); }
  static void zip(Vector x, Vector y, Vector &low, Vector &high) {
    low = _mm512_permutex2var_ps(x, zip_order(0), y);
    high = _mm512_permutex2var_ps(x, zip_order(lanes / 2), y);
  }
};

struct F64 : Common<double> {
  using Vector = __m512d;
  static Vector broadcast(double x) { return _mm512_set1_pd(x); }
  static Vector multiply(Vector x, Vector y) { return _mm512_mul_pd(x, y); }
  static Vector multiply_add(Vector x, Vector y, Vector sum) { return _mm512_fmadd_pd(x, y, sum); }
  static Vector load(double const *from) { return _mm512_loadu_pd(from); }
  static Vector load(double const *from, Mask mask) { return load_masked<Vector>(from, mask); }
  static void stream(double *to, Vector x) { _mm512_stream_pd(to, x); }
  static void store(double *to, Vector x) { _mm512_storeu_pd(to, x); }
  static void store(double *to, Vector x, Mask mask) { _mm512_mask_storeu_pd(to, mask, x); }
  static Vector swap_pairs(Vector x) { return _mm512_shuffle_pd(x, x, 0b01010101); }
  static void zip(Vector x, Vector y, Vector &low, Vector &high) {
    low = _mm512_permutex2var_pd(x, zip_order(0), y);
    high = _mm512_permutex2var_pd(x, zip_order(lanes / 2), y);
  }
};

struct I32 : Common<std::uint32_t> {
  using Vector = __m512i;
  static Vector broadcast(Scalar x) { return _mm512_set1_epi32(static_cast<int>(x)); }
  static Vector multiply(Vector x, Vector y) { return _mm512_mullo_epi32(x, y); }
  static Vector multiply_add(Vector x, Vector y, Vector sum) {
    sum = _mm512_add_epi32(multiply(x, y), sum);
    asm volatile("" : "+v"(sum)); // else GCC forms all the products first, and spills them
    return sum;
  }
  static Vector load(Scalar const *from) { return _mm512_loadu_si512(from); }
  static Vector load(Scalar const *from, Mask mask) { return load_masked<Vector>(from, mask); }
  static void stream(Scalar *to, Vector x) {
    _mm512_stream_si512(reinterpret_cast<Vector *>(to), x);
  }
  static void store(Scalar *to, Vector x) { _mm512_storeu_si512(to, x); }
  static void store(Scalar *to, Vector x, Mask mask) { _mm512_mask_storeu_epi32(to, mask, x); }
  static void zip(Vector x, Vector y, Vector &low, Vector &high) {
    low = _mm512_permutex2var_epi32(x, zip_order(0), y);
    high = _mm512_permutex2var_epi32(x, zip_order(lanes / 2), y);
  }
};

} // namespace

constexpr MicrokernelSet avx512_microkernels = simd::microkernel_set<F32, F64, I32>();

} // namespace tilemul::detail::cpu
