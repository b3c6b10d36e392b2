// AVX2 with FMA: 4 × 3 of the 16 registers hold the micro-tile, three a row of B, and one
// an entry of A.

#include <tilemul/cpu/isa/simd.hpp>

#include <immintrin.h>

namespace tilemul::detail::cpu {
namespace {

// Unpacking works within 128-bit halves. These gather the halves that belong together.
constexpr int low_halves = 0x20;
constexpr int high_halves = 0x31;

template <class T, int NrVectors>
struct Common {
  using Scalar = T;
  using Mask = __m256i;
  static constexpr int lanes = 32 / sizeof(T);
  static constexpr int mr = 4;
  static constexpr int nr_vectors = NrVectors;
  static constexpr int dot_mr = NrVectors;
  static constexpr int dot_nr = 4;
  static constexpr bool nan_sum_is_quiet = true;
  static constexpr bool can_stream = true;

  static void store_fence() { _mm_sfence(); }
  static Mask first(Index count) {
    int const words = static_cast<int>(count) * (8 / lanes);
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(words), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
};

struct F32 : Common<float, 3> {
  using Vector = __m256;
  static Vector broadcast(float x) { return _mm256_set1_ps(x); }
  static Vector multiply(Vector x, Vector y) { return _mm256_mul_ps(x, y); }
  static Vector multiply_add(Vector x, Vector y, Vector sum) { return _mm256_fmadd_ps(x, y, sum); }
  static Vector load(float const *from) { return _mm256_loadu_ps(from); }
  static Vector load(float const *from, Mask mask) { return _mm256_maskload_ps(from, mask); }
  static void stream(float *to, Vector x) { _mm256_stream_ps(to, x); }
  static void store(float *to, Vector x) { _mm256_storeu_ps(to, x); }
  static void store(float *to, Vector x, Mask mask) { _mm256_maskstore_ps(to, mask, x); }
  static Vector swap_pairs(Vector x) { return _mm256_permute_ps(x, _MM_SHUFFLE(2, 3, 0, 1)); }
  static void zip(Vector x, Vector y, Vector &low, Vector &high) {
    Vector const even = _mm256_unpacklo_ps(x, y);
    Vector const odd = _mm256_unpackhi_ps(x, y);
    low = _mm256_permute2f128_ps(even, odd, low_halves);
    high = _mm256_permute2f128_ps(even, odd, high_halves);
  }
};

struct F64 : Common<double, 3> {
  using Vector = __m256d;
  static Vector broadcast(double x) { return _mm256_set1_pd(x); }
  static Vector multiply(Vector x, Vector y) { return _mm256_mul_pd(x, y); }
  static Vector multiply_add(Vector x, Vector y, Vector sum) { return _mm256_fmadd_pd(x, y, sum); }
  static Vector load(double const *from) { return _mm256_loadu_pd(from); }
  static Vector load(double const *from, Mask mask) { return _mm256_maskload_pd(from, mask); }
  static void stream(double *to, Vector x) { _mm256_stream_pd(to, x); }
  static void store(double *to, Vector x) { _mm256_storeu_pd(to, x); }
  static void store(double *to, Vector x, Mask mask) { _mm256_maskstore_pd(to, mask, x); }
  static Vector swap_pairs(Vector x) { return _mm256_permute_pd(x, 0b0101); }
  static void zip(Vector x, Vector y, Vector &low, Vector &high) {
    Vector const even = _mm256_unpacklo_pd(x, y);
    Vector const odd = _mm256_unpackhi_pd(x, y);
    low = _mm256_permute2f128_pd(even, odd, low_halves);
    high = _mm256_permute2f128_pd(even, odd, high_halves);
  }
};

// Integers have no FMA, so each product needs a register of its own and the micro-tile is narrower.
struct I32 : Common<std::uint32_t, 2> {
  using Vector = __m256i;
  static Vector broadcast(Scalar x) { return _mm256_set1_epi32(static_cast<int>(x)); }
  static Vector multiply(Vector x, Vector y) { return _mm256_mullo_epi32(x, y); }
  static Vector multiply_add(Vector x, Vector y, Vector sum) {
    sum = _mm256_add_epi32(multiply(x, y), sum);
    asm volatile("" : "+v"(sum)); // else GCC forms all the products first, and spills them
    return sum;
  }
  static Vector load(Scalar const *from) {
    return _mm256_loadu_si256(reinterpret_cast<Vector const *>(from));
  }
  static Vector load(Scalar const *from, Mask mask) {
    return _mm256_maskload_epi32(reinterpret_cast<int const *>(from), mask);
  }
  static void stream(Scalar *to, Vector x) {
    _mm256_stream_si256(reinterpret_cast<Vector *>(to), x);
  }
  static void store(Scalar *to, Vector x) {
    _mm256_storeu_si256(reinterpret_cast<Vector *>(to), x);
  }
  static void store(Scalar *to, Vector x, Mask mask) {
    _mm256_maskstore_epi32(reinterpret_cast<int *>(to), mask, x);
  }
  static void zip(Vector x, Vector y, Vector &low, Vector &high) {
    Vector const even = _mm256_unpacklo_epi32(x, y);
    Vector const odd = _mm256_unpackhi_epi32(x, y);
    low = _mm256_permute2x128_si256(even, odd, low_halves);
    high = _mm256_permute2x128_si256(even, odd, high_halves);
  }
};

} // namespace

constexpr MicrokernelSet avx2_microkernels = simd::microkernel_set<F32, F64, I32>();

} // namespace tilemul::detail::cpu
