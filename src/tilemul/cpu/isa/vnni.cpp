// AVX-512 VNNI: one instruction adds four products of bytes to each lane.

#include <tilemul/cpu/isa/avx512_words.hpp>
#include <tilemul/cpu/isa/tile_kernels.hpp>

namespace tilemul::detail::cpu {
namespace {

struct Vnni : simd::Avx512Words<struct VnniTag> {
  static constexpr bool has_unsigned_a = true;

  /// Assembly, because with the intrinsic GCC copies the sums to another register and back.
  static Vector dot_bytes(Vector sums, Vector unsigned_bytes, Vector signed_bytes) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(unsigned_bytes), "v"(signed_bytes));
    return sums;
  }
};

} // namespace

constexpr Engine vnni_engine = simd::vnni_engine_of<Vnni>();

} // namespace tilemul::detail::cpu
