#pragma once

// The micro-kernels and macro-kernels of the matrix engines. V supplies the instructions, so the
// tests can run all this on a model of them.

#include <tilemul/cpu/isa/tile_pack.hpp>

#include <type_traits>

namespace tilemul::detail::cpu::simd {

using Floats __attribute__((vector_size(64))) = float;

/// Adds a finished micro-tile to C a few rows at a time, while the engine sums the next one.
template <class V, class Output>
class TileWriter {
public:
  /// Micro-tile w of the sums is scaled by 256^w, and `weights` is how many there are.
  TILEMUL_ALWAYS_INLINE TileWriter(EngineArgs<Output> const &args, int weights)
      : alpha_(args.alpha - Vector{}), beta_(args.beta - Vector{}), reads_c_(args.beta != 0),
        weights_(weights), c_row_stride_(args.c_row_stride), first_(args.sums),
        end_(args.sums + args.rows * engine_mr), sums_(end_) {}

  /// The sums now hold the micro-tile that starts at c.
  TILEMUL_ALWAYS_INLINE void start(Output *c) {
    c_ = c;
    sums_ = first_;
  }

  /// Writes up to `count` more rows, of a micro-tile that is NR wide, and prefetches the same rows
  /// of the next micro-tile.
  TILEMUL_ALWAYS_INLINE void write_rows(Index count) {
    for (; count > 0 && sums_ != end_; --count, next_row()) {
      write(0, tile_side);
      write(tile_side, tile_side);
      __builtin_prefetch(c_ + engine_mr + tile_side - 1, 0, into_l2);
      __builtin_prefetch(c_ + 2 * engine_mr - 1, 0, into_l2);
    }
  }

  /// Writes all the rows that are left, as far as C has columns.
  TILEMUL_ALWAYS_INLINE void finish(Index cols) {
    if (cols >= engine_mr)
      return write_rows(engine_mr);
    for (; sums_ != end_; next_row())
      for (Index j = 0; j < cols; j += tile_side)
        write(j, at_most<V>(tile_side, cols - j));
  }

private:
  using Vector = std::conditional_t<std::is_same_v<Output, float>, Floats, Words>;

  TILEMUL_ALWAYS_INLINE void next_row() {
    sums_ += engine_mr;
    c_ += c_row_stride_;
  }

  TILEMUL_ALWAYS_INLINE void write(Index j, Index count) const {
    Words total = V::load(sums_ + j);
    for (int weight = 1; weight < weights_; ++weight)
      total += V::load(sums_ + j + weight * microtile_words) << 8 * weight;
    Vector result = alpha_ * Vector(total);
    if (reads_c_)
      result += beta_ * Vector(V::load_bytes(c_ + j, count * sizeof(Output)));
    V::store_bytes(c_ + j, Words(result), count * sizeof(Output));
  }

  Vector alpha_;
  Vector beta_;
  bool reads_c_;
  int weights_;
  Index c_row_stride_;
  Word const *first_;
  Word const *end_;
  Word const *sums_;
  Output *c_ = nullptr;
};

/// Sums a micro-tile in vector registers, eight rows at a time. Every row starts from `initial`.
/// add(sums, a, b) adds the dot product of the words a and b in each lane.
template <class V, class Output, class Add>
TILEMUL_ALWAYS_INLINE void sum_in_vectors(EngineArgs<Output> const &args, Word const *b,
                                          Words const (&initial)[2], Add const &add) {
  constexpr int mr = 8;
  for (Index top = 0; top < args.rows; top += mr) {
    Words sums[mr][2];
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < 2 * mr; ++i)
      sums[i / 2][i % 2] = initial[i % 2];
    for (Index step = 0; step < args.a.steps; ++step) {
      if (top == 0)
        prefetch_burst<V>(*args.prefetch);
      Word const *const left = args.a.data + step * step_words + top * tile_side;
      for (Index word = 0; word < tile_side; ++word) {
        Word const *const right = b + step * step_words + word * tile_side;
        Words const row[2] = {V::load(right), V::load(right + tile_words)};
        TILEMUL_IN_REGISTERS
        for (int i = 0; i < mr; ++i) {
          Words const factor = Words{} + left[i * tile_side + word];
          sums[i][0] = add(sums[i][0], factor, row[0]);
          sums[i][1] = add(sums[i][1], factor, row[1]);
        }
      }
    }
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < 2 * mr; ++i)
      V::store(args.sums + top * engine_mr + i * tile_side, sums[i / 2][i % 2]);
  }
}

/// Calls sum(b) for each micro-panel of B, and adds the sums that it leaves to C.
template <class V, class Output, class Sum>
TILEMUL_ALWAYS_INLINE void for_each_micropanel(EngineArgs<Output> const &args, Sum const &sum) {
  TileWriter<V, Output> writer(args, 1);
  for (Index j = 0; j < args.cols; j += engine_mr) {
    sum(args.b.data + j / engine_mr * args.b.panel_stride);
    writer.start(args.c + j);
    writer.finish(args.cols - j);
  }
}

/// VNNI multiplies unsigned by signed bytes. So A was packed as A + 128, and the sums start from
/// −128 times the sums of B's columns.
template <class V>
void vnni_macrokernel(EngineArgs<Word> const &args) {
  for_each_micropanel<V>(args, [&](Word const *b) {
    constexpr int chains = 4; // hide the instruction's latency
    Words excess[2][chains] = {};
    for (Index step = 0; step < args.b.steps; ++step) {
      TILEMUL_IN_REGISTERS
      for (int row = 0; row < 2 * tile_side; ++row) {
        Words &sum = excess[row / tile_side][row % chains];
        sum = V::dot_bytes(sum, Words{} + top_bit_of_bytes,
                           V::load(b + step * step_words + row * tile_side));
      }
    }
    Words initial[2] = {};
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < 2 * chains; ++i)
      initial[i / chains] -= excess[i / chains][i % chains];
    sum_in_vectors<V>(args, b, initial,
                      [](Words sums, Words x, Words y) { return V::dot_bytes(sums, x, y); });
  });
}

/// For bf16 that AMX might flush to zero: the same tiles, in f32 arithmetic.
template <class V>
void widening_macrokernel(EngineArgs<float> const &args) {
  for_each_micropanel<V>(args, [&](Word const *b) {
    sum_in_vectors<V>(args, b, {}, [](Words sums, Words x, Words y) {
      constexpr Word upper = 0xFFFF'0000;
      return Words(Floats(sums) + Floats(x << 16) * Floats(y << 16) +
                   Floats(x & upper) * Floats(y & upper));
    });
  });
}

/// AMX's eight tile registers.
enum TileRegister { c00, c01, c10, c11, a0, a1, b0, b1 };

/// One step of k. Loading a tile from L2 is slow, so B's later tiles are prefetched into L1.
template <class V, class T>
TILEMUL_ALWAYS_INLINE void amx_step(Word const *a, Word const *b) {
  constexpr Index prefetched_rows = 2 * tile_side;
  constexpr Index steps_ahead = 2;
  V::template load_tile<a0>(a);
  V::template stream_tile<b0>(b);
  V::template dot_tiles<T, c00, a0, b0>();
  V::template stream_tile<b1>(b + tile_words);
  V::template dot_tiles<T, c01, a0, b1>();
  V::template load_tile<a1>(a + tile_words);
  V::template dot_tiles<T, c10, a1, b0>();
  V::template dot_tiles<T, c11, a1, b1>();
  TILEMUL_IN_REGISTERS
  for (Index row = 0; row < prefetched_rows; ++row)
    __builtin_prefetch(b + steps_ahead * step_words + row * tile_side, 0, into_l1);
}

/// How many limbs of a packed block are not all zeros, counting at least one.
template <class V, class T>
int used_limbs(TilePanels const &panels) {
  int used = 1;
  while (used < limbs_of<T> && panels.summary >> 8 * used != 0)
    ++used;
  return used;
}

/// The product of limbs p and q has the weight 256^(p + q), which is 0 modulo 2³² from p + q = 4
/// on. That leaves ten products for i32, and those of equal weight are summed together.
template <class V, class T, class Output>
void amx_macrokernel(EngineArgs<Output> const &args) {
  if constexpr (std::is_same_v<T, bfloat16>)
    if (args.a.summary != 0 || args.b.summary != 0)
      return widening_macrokernel<V>(args);
  int const a_limbs = used_limbs<V, T>(args.a);
  int const b_limbs = used_limbs<V, T>(args.b);
  int const weights = static_cast<int>(at_most<V>(limbs_of<T>, a_limbs + b_limbs - 1));
  Index const steps = args.a.steps;
  Index const limb_stride = steps * step_words;
  // The writer must have read all its sums before the first new ones are stored.
  Index const rows_per_step = (engine_mr + steps - 1) / steps;
  PrefetchPlan &plan = *args.prefetch;
  TileWriter<V, Output> writer(args, weights);
  for (Index j = 0; j < args.cols; j += engine_mr) {
    Word const *const b = args.b.data + j / engine_mr * args.b.panel_stride;
    for (int weight = weights - 1; weight >= 0; --weight) {
      V::template zero_tiles<c00, c01, c10, c11>();
      for (Index p = at_least<V>(0, weight - b_limbs + 1); p <= weight && p < a_limbs; ++p) {
        Word const *left = args.a.data + p * limb_stride;
        Word const *right = b + (weight - p) * limb_stride;
        for (Index step = steps; step > 0; --step, left += step_words, right += step_words) {
          amx_step<V, T>(left, right);
          writer.write_rows(rows_per_step);
          prefetch_burst<V>(plan);
        }
      }
      Word *const sums = args.sums + weight * microtile_words;
      V::template store_tile<c00>(sums, engine_mr);
      V::template store_tile<c01>(sums + tile_side, engine_mr);
      V::template store_tile<c10>(sums + tile_side * engine_mr, engine_mr);
      V::template store_tile<c11>(sums + tile_side * engine_mr + tile_side, engine_mr);
    }
    writer.start(args.c + j);
    if (j + engine_mr >= args.cols)
      writer.finish(args.cols - j);
  }
}

template <class V>
constexpr Engine amx_engine_of() {
  return {"amx",
          V::request_tiles,
          V::configure_tiles,
          V::release_tiles,
          {pack_tiles<V, std::int8_t>, amx_macrokernel<V, std::int8_t, Word>},
          {pack_tiles<V, bfloat16>, amx_macrokernel<V, bfloat16, float>},
          {pack_tiles<V, Word>, amx_macrokernel<V, Word, Word>}};
}

template <class V>
constexpr Engine vnni_engine_of() {
  return {"vnni",
          [] { return true; },
          [] {},
          [] {},
          {pack_tiles<V, std::int8_t>, vnni_macrokernel<V>},
          {},
          {}};
}

} // namespace tilemul::detail::cpu::simd
