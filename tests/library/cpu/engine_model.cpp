// The instructions follow the pseudocode in Intel's manual.

#include <library/cpu/engine_model.hpp>

#include <tilemul/cpu/isa/tile_kernels.hpp>

#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <optional>

namespace tilemul::test {
namespace {

using namespace detail::cpu;
using detail::bit_cast;
using detail::Index;
using simd::Words;

struct PlainWords {
  using Vector = Words;
  static constexpr int lanes = tile_side;

  static Words load(Word const *from) { return load_bytes(aligned(from), sizeof(Words)); }
  static void store(Word *to, Words x) { store_bytes(aligned(to), x, sizeof(Words)); }
  static void store_bytes(void *to, Words x, Index bytes) { std::memcpy(to, &x, bytes); }

  static Words load_bytes(void const *from, Index bytes) {
    Words x{};
    std::memcpy(&x, from, bytes);
    return x;
  }

  template <class T>
  static Words load_extended(T const *from, Index count) {
    Word words[lanes] = {};
    for (Index lane = 0; lane < count; ++lane)
      std::memcpy(&words[lane], from + lane, sizeof(T));
    return load_bytes(words, sizeof words);
  }

  __attribute__((noinline)) static void zip(Words x, Words y, Words &low, Words &high) {
    for (int lane = 0; lane < lanes; ++lane) {
      Words const &from = lane % 2 == 0 ? x : y;
      low[lane] = from[lane / 2];
      high[lane] = from[(lanes + lane) / 2];
    }
  }

  /// A vector's load or store faults at any other address.
  template <class T>
  static T *aligned(T *address) {
    if (reinterpret_cast<std::uintptr_t>(address) % sizeof(Words) != 0)
      std::abort();
    return address;
  }
};

/// The dot product of two words of bytes. Those of b are signed.
template <class ByteOfA>
Word dot_of_bytes(Word a, Word b) {
  int sum = 0;
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<ByteOfA>(a >> shift) * static_cast<std::int8_t>(b >> shift);
  return sum;
}

struct Vnni : PlainWords {
  static constexpr bool has_unsigned_a = true;

  __attribute__((noinline)) static Words dot_bytes(Words sums, Words a, Words b) {
    for (int lane = 0; lane < lanes; ++lane)
      sums[lane] += dot_of_bytes<std::uint8_t>(a[lane], b[lane]);
    return sums;
  }
};

float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? 0 : x; }

using Tile = std::array<std::array<Word, tile_side>, tile_side>;

/// Empty in a thread that has not configured its tiles, where using one throws.
thread_local std::optional<std::array<Tile, 8>> tiles;

struct Amx : PlainWords {
  static constexpr bool has_unsigned_a = false;

  static bool request_tiles() { return true; }
  static void configure_tiles() { tiles.emplace(); }
  static void release_tiles() { tiles.reset(); }

  template <int... Register>
  static void zero_tiles() {
    ((tiles.value()[Register] = {}), ...);
  }

  template <int Register>
  static void load_tile(Word const *from) {
    std::memcpy(&tiles.value()[Register], from, sizeof(Tile));
  }

  template <int Register>
  static void stream_tile(Word const *from) {
    load_tile<Register>(from);
  }

  template <int Register>
  static void store_tile(Word *to, Index row_stride) {
    for (Index i = 0; i < tile_side; ++i)
      std::memcpy(to + i * row_stride, &tiles.value()[Register][i], sizeof(Words));
  }

  template <class T, int C, int A, int B>
  static void dot_tiles() {
    auto &all = tiles.value();
    (std::is_same_v<T, bfloat16> ? tdpbf16ps : tdpbssd)(all[C], all[A], all[B]);
  }

  static void tdpbssd(Tile &c, Tile const &a, Tile const &b) {
    for (Index i = 0; i < tile_side; ++i)
      for (Index p = 0; p < tile_side; ++p)
        for (Index j = 0; a[i][p] != 0 && j < tile_side; ++j)
          c[i][j] += dot_of_bytes<std::int8_t>(a[i][p], b[p][j]);
  }

  /// The even and the odd terms are summed apart. Every subnormal counts as zero.
  static void tdpbf16ps(Tile &c, Tile const &a, Tile const &b) {
    auto const entry = [](Word pair, int odd) {
      return double{flushed(bit_cast<float>(pair >> 16 * odd << 16))};
    };
    for (Index i = 0; i < tile_side; ++i)
      for (Index j = 0; j < tile_side; ++j) {
        float sums[2] = {};
        for (Index p = 0; p < tile_side; ++p)
          for (int odd = 0; odd < 2; ++odd)
            sums[odd] =
                flushed(static_cast<float>(sums[odd] + entry(a[i][p], odd) * entry(b[p][j], odd)));
        c[i][j] = bit_cast<Word>(flushed(bit_cast<float>(c[i][j]) + flushed(sums[0] + sums[1])));
      }
  }
};

} // namespace

constexpr Engine modelled_amx = simd::amx_engine_of<Amx>();
constexpr Engine modelled_vnni = simd::vnni_engine_of<Vnni>();

} // namespace tilemul::test
