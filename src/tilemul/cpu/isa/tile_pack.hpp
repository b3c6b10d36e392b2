#pragma once

// Packs a matrix with any strides into the tiles of engine.hpp. V supplies a few operations on
// vectors of 16 words: see avx512_words.hpp.

#include <tilemul/cpu/engine.hpp>
#include <tilemul/cpu/isa/pack.hpp>
#include <tilemul/half.hpp>

namespace tilemul::detail::cpu::simd {

using Words __attribute__((vector_size(64))) = Word;

inline constexpr Word top_bit_of_bytes = 0x8080'8080;

template <class V, class T>
class TilePacker {
public:
  TilePacker(Operand operand, Index rows, Index depth, Strided<T const> from, TilePanels to)
      : operand_(operand), rows_(rows), padded_rows_((rows + engine_mr - 1) & -engine_mr),
        depth_(depth), from_(from), to_(to) {}

  /// Returns the summary.
  Word run() {
    if (from_.col_stride == 1)
      pack_along_k();
    else
      pack_across_k();
    Word summary = 0;
    for (int lane = 0; lane < V::lanes; ++lane)
      summary |= seen_[lane];
    return summary;
  }

private:
  static constexpr int limbs = limbs_of<T>;
  static constexpr int per_word = step_depth<T> / tile_side;

  /// A vector holds one step of one row, which is A's format.
  TILEMUL_ALWAYS_INLINE void pack_along_k() {
    constexpr Index rows_ahead = 2;
    for (Index top = 0; top < padded_rows_; top += tile_side) {
      for (Index i = top; i < top + tile_side; ++i)
        for (Index step = 0; step < to_.steps; ++step) {
          Words parts[limbs];
          TILEMUL_IN_REGISTERS
          for (int part = 0; part < limbs; ++part) {
            constexpr Index per_vector = step_depth<T> / limbs;
            Index const p = step * step_depth<T> + part * per_vector;
            Index const count = i < rows_ ? at_most<V>(per_vector, depth_ - p) : 0;
            parts[part] = count > 0 ? V::load_bytes(entry(i, p), count * sizeof(T)) : Words{};
            if (i + rows_ahead < rows_)
              __builtin_prefetch(entry(i + rows_ahead, p), 0, into_l2);
          }
          store(parts, tile(top, step) + (i - top) * tile_side);
        }
      for (Index step = 0; operand_ == Operand::b && step < to_.steps; ++step)
        transpose_limbs(tile(top, step));
    }
  }

  /// A vector holds one word of 16 rows, which is B's format.
  TILEMUL_ALWAYS_INLINE void pack_across_k() {
    for (Index step = 0; step < to_.steps; ++step) {
      for (Index word = 0; word < tile_side; ++word)
        for (Index top = 0; top < padded_rows_; top += tile_side) {
          Words parts[limbs] = {};
          TILEMUL_IN_REGISTERS
          for (int place = 0; place < per_word; ++place) {
            if constexpr (limbs > 1) // in the order that pack_along_k gives
              parts[place] = column(top, step * step_depth<T> + place * tile_side + word);
            else
              parts[0] |= column(top, step * step_depth<T> + word * per_word + place)
                          << 8 * sizeof(T) * place;
          }
          store(parts, tile(top, step) + word * tile_side);
        }
      for (Index top = 0; operand_ == Operand::a && top < padded_rows_; top += tile_side)
        transpose_limbs(tile(top, step));
    }
  }

  /// The bits of 16 entries of column p, each in a word of its own.
  TILEMUL_ALWAYS_INLINE Words column(Index top, Index p) const {
    constexpr Index columns_ahead = 8;
    Index const count = at_most<V>(tile_side, rows_ - top);
    if (p >= depth_ || count <= 0)
      return Words{};
    if (from_.row_stride != 1)
      return gather_column(entry(top, p), from_.row_stride, count);
    T const *const first = from_.data + top + p * from_.col_stride;
    if (top * sizeof(T) % cache_line_bytes == 0)
      __builtin_prefetch(first + columns_ahead * from_.col_stride, 0, into_l2);
    return V::load_extended(first, count);
  }

  __attribute__((noinline)) static Words gather_column(T const *first, Index stride, Index count) {
    T entries[tile_side] = {};
    for (Index i = 0; i < count; ++i)
      entries[i] = first[i * stride];
    return V::load_extended(entries, tile_side);
  }

  /// Writes one row of each limb's tile.
  TILEMUL_ALWAYS_INLINE void store(Words (&parts)[limbs], Word *to) {
    if constexpr (limbs > 1)
      split_into_limbs(parts);
    else if constexpr (sizeof(T) == sizeof(bfloat16))
      seen_ |= tiny_entries(parts[0]);
    else if (V::has_unsigned_a && operand_ == Operand::a)
      parts[0] ^= top_bit_of_bytes; // adds 128
    TILEMUL_IN_REGISTERS
    for (int limb = 0; limb < limbs; ++limb)
      V::store(to + limb * to_.steps * step_words, parts[limb]);
  }

  /// Makes byte p of vector l the limb l of vector p. Limbs are signed digits in base 256, so the
  /// upper ones are zero in a small number of either sign.
  TILEMUL_ALWAYS_INLINE void split_into_limbs(Words (&x)[limbs]) {
    TILEMUL_IN_REGISTERS
    for (Words &digits : x) {
      digits = (digits + top_bit_of_bytes) ^ top_bit_of_bytes;
      seen_ |= digits;
    }
    auto const exchange = [](Words &p, Words &q, int shift, Word mask) {
      Words const difference = (p >> shift ^ q) & mask;
      p ^= difference << shift;
      q ^= difference;
    };
    exchange(x[0], x[1], 8, 0x00FF'00FF);
    exchange(x[2], x[3], 8, 0x00FF'00FF);
    exchange(x[0], x[2], 16, 0x0000'FFFF);
    exchange(x[1], x[3], 16, 0x0000'FFFF);
  }

  /// Marks each bf16 that is below 2⁻⁵⁶ in magnitude, but not zero. All others are multiples of
  /// 2⁻⁶³, so sums of their products are multiples of 2⁻¹²⁶, and never subnormal.
  TILEMUL_ALWAYS_INLINE static Words tiny_entries(Words pairs) {
    constexpr Word both = 0x0001'0001;
    constexpr Word sign = 0x8000;
    constexpr Word smallest_safe = (127 - 56) << 7;
    Words const magnitudes = pairs & (sign - 1) * both;
    Words const nonzero = magnitudes + (sign - 1) * both; // these carry into the sign bits
    Words const safe = magnitudes + (sign - smallest_safe) * both;
    return nonzero & ~safe & sign * both;
  }

  TILEMUL_ALWAYS_INLINE void transpose_limbs(Word *first) const {
    for (int limb = 0; limb < limbs; ++limb)
      transpose_tile(first + limb * to_.steps * step_words);
  }

  __attribute__((noinline)) static void transpose_tile(Word *words) {
    Words square[tile_side];
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < tile_side; ++i)
      square[i] = V::load(words + i * tile_side);
    transpose<V>(square);
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < tile_side; ++i)
      V::store(words + i * tile_side, square[i]);
  }

  TILEMUL_ALWAYS_INLINE T const *entry(Index i, Index p) const {
    return from_.data + i * from_.row_stride + p * from_.col_stride;
  }

  /// The first limb's tile for 16 rows from `top` on.
  TILEMUL_ALWAYS_INLINE Word *tile(std::uint64_t top, Index step) const {
    return to_.data + top / engine_mr * to_.panel_stride + step * step_words +
           top % engine_mr * tile_side;
  }

  Words seen_{};
  Operand operand_;
  Index rows_;
  Index padded_rows_;
  Index depth_;
  Strided<T const> from_;
  TilePanels to_;
};

/// Flattened, so that the packer's fields are registers, which no store can alias.
template <class V, class T>
__attribute__((flatten)) void pack_tiles(Operand operand, Index rows, Index depth,
                                         Strided<T const> const &from, TilePanels &to) {
  to.summary = TilePacker<V, T>(operand, rows, depth, from, to).run();
}

} // namespace tilemul::detail::cpu::simd
