#pragma once

// Small helpers. All are templates on V, even where they do not use it, so that the linker cannot
// merge copies that were compiled for different instruction sets. That also rules out std::min.

#include <tilemul/cpu/isa/registers.hpp>
#include <tilemul/cpu/microkernels.hpp>

namespace tilemul::detail::cpu::simd {

template <class V>
constexpr Index at_most(Index limit, Index count) {
  return count < limit ? count : limit;
}

template <class V>
constexpr Index at_least(Index limit, Index count) {
  return count > limit ? count : limit;
}

/// The vectors that hold `count` entries.
template <class V>
constexpr Index vectors_for(Index count) {
  return static_cast<Index>(static_cast<std::uint64_t>(count + V::lanes - 1) / V::lanes);
}

template <class V, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE typename V::Vector load_first(T const *from, Index count) {
  return count == V::lanes ? V::load(from) : V::load(from, V::first(count));
}

template <class V, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE void store_first(T *to, typename V::Vector x, Index count) {
  if (count == V::lanes)
    V::store(to, x);
  else
    V::store(to, x, V::first(count));
}

/// Interleaves the entries of the first half of the vectors with those of the second.
template <class V, int Count>
TILEMUL_ALWAYS_INLINE void perfect_shuffle(typename V::Vector (&vectors)[Count]) {
  typename V::Vector zipped[Count];
  TILEMUL_IN_REGISTERS
  for (int i = 0; i < Count / 2; ++i)
    V::zip(vectors[i], vectors[i + Count / 2], zipped[2 * i], zipped[2 * i + 1]);
  TILEMUL_IN_REGISTERS
  for (int i = 0; i < Count; ++i)
    vectors[i] = zipped[i];
}

/// c = alpha·sums + beta·c, for `count` contiguous entries.
template <class V, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE void add_row(Index count, T alpha, T const *sums, T beta, T *c) {
  for (Index j = 0; j < count; j += V::lanes) {
    Index const lanes = at_most<V>(V::lanes, count - j);
    auto const sum = load_first<V>(sums + j, lanes);
    if (beta == T(0)) {
      store_first<V>(c + j, V::multiply(V::broadcast(alpha), sum), lanes);
    } else {
      auto const kept = V::multiply(V::broadcast(beta), load_first<V>(c + j, lanes));
      store_first<V>(c + j, V::multiply_add(V::broadcast(alpha), sum, kept), lanes);
    }
  }
}

/// Issues the plan's next burst. It must be inlined, because a call would spill the micro-tile.
template <class V>
TILEMUL_ALWAYS_INLINE void prefetch_burst(PrefetchPlan &plan) {
  if (plan.count == 0)
    return;
  PrefetchPlan::Region &region = plan.regions[plan.count - 1];
  Index offset = plan.offset;
  for (Index lines = plan.burst_lines; lines > 0; --lines) {
    __builtin_prefetch(region.first + offset, 0, into_l2);
    offset += cache_line_bytes;
    if (offset < region.run_bytes)
      continue;
    offset = 0;
    region.first += region.stride;
    if (--region.runs == 0) {
      --plan.count;
      break;
    }
  }
  plan.offset = offset;
}

/// Issues one micro-tile's part of a StridedPrefetch, and advances the sequence to the next tile.
template <class V>
class StepPrefetcher {
public:
  TILEMUL_ALWAYS_INLINE explicit StepPrefetcher(StridedPrefetch &sequence)
      : next_(sequence.first), per_step_(sequence.per_step) {
    sequence.first += sequence.per_tile;
  }

  /// Prefetches for one step, and advances by `steps`.
  TILEMUL_ALWAYS_INLINE void prefetch(int steps = 1) {
    __builtin_prefetch(next_, 0, into_l2);
    next_ += steps * per_step_;
  }

private:
  char const *next_;
  Index per_step_;
};

} // namespace tilemul::detail::cpu::simd
