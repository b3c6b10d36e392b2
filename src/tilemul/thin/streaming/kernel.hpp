#pragma once

// The kernel for thin products and for batches of small ones, which memory limits.
//
// Square tiles would be mostly padding here. Instead a team streams boxes (layout.hpp) through
// its scratch. It reads and writes them in storage order, whatever the strides are, and it reads
// the next box while it multiplies this one.
//
// An Engine says how:
//   stages             as in its Geometry
//   ALoader, BLoader   bring a factor to scratch. load() starts on a box, which has arrived after
//                      the next round's publish(), load() and Engine::wait()
//   multiply()         does a thread's part of the tasks of a box

#include <tilemul/core/problem.hpp>
#include <tilemul/thin/reduction.hpp>
#include <tilemul/thin/streaming/box.hpp>
#include <tilemul/thin/streaming/layout.hpp>

namespace tilemul::detail::streaming {

template <class T, class Engine>
struct StreamingKernel {
  using Sum = AccumulatorOf<T>;
  using Output = OutputOf<T>;

  Layout layout;
  T const *a;
  T const *b;
  Output *c;
  Output alpha;
  Output beta;
  Coverage coverage;
  Conjugation conjugation;

  template <class Team>
  TILEMUL_FORCEINLINE_FUNCTION void operator()(Team const &team, Sum *scratch) const {
    int const thread = team.team_rank();
    typename Engine::ALoader a_loader(thread, layout.a);
    typename Engine::BLoader b_loader(thread, layout.b);
    Engine engine;
    Run const of_c(thread, layout.c);

    // Each round starts to load a box, and multiplies the one that the round before has loaded.
    int item = team.league_rank();
    int step = 0;
    Box current;
    for (int round = 0;; ++round) {
      bool const has_next = item < layout.items.count;
      Box const next = Box::of(layout, item, step);
      step = next.ends_item ? 0 : step + 1;
      item += next.ends_item ? team.league_size() : 0;

      auto const stage = [&](int number) {
        return scratch + number % Engine::stages * layout.stage_entries;
      };
      auto const advance = [&](auto &loader, Copy const &copy, T const *start) {
        // A factor that is the same in all boxes is loaded once for each stage.
        if (round > 0 && (copy.changes || round <= Engine::stages))
          loader.publish(copy, stage(round - 1));
        if (has_next && (copy.changes || round < Engine::stages))
          loader.load(thread, copy, next, start, stage(round));
      };
      advance(a_loader, layout.a, a + next.start_of_a);
      advance(b_loader, layout.b, b + next.start_of_b);
      Engine::wait();

      if (round > 0) {
        team.team_barrier();
        engine.multiply(layout, thread, current, conjugation, stage(round - 1), scratch);
        team.team_barrier();
      }
      if (current.ends_item) {
        Sum *const sums = scratch + layout.c.scratch_start;
        thin::fold(team, sums, layout.shares(), layout.c.scratch_strides[axis::p]);
        if (is_complex<T> && coverage.has_symmetry())
          mirror(team, sums);
        write(of_c.first(), of_c.count(thread, layout.c, current), scratch, c + current.start_of_c);
      }
      if (!has_next)
        return;
      current = next;
    }
  }

private:
  /// Real sums are symmetric by themselves, but complex ones round differently in each triangle.
  template <class Team>
  TILEMUL_FORCEINLINE_FUNCTION void mirror(Team const &team, Sum *sums) const {
    int const n = layout.box[axis::i];
    int const pitch = layout.c.scratch_strides[axis::i];
    for (int row = team.team_rank(); row < layout.box[axis::batch] * n; row += team.team_size()) {
      Sum *const matrix = sums + row / n * layout.c.scratch_strides[axis::batch];
      for (int i = row % n, j = 0; j < i; ++j)
        matrix[j * pitch + i] = coverage.mirrored(matrix[i * pitch + j]);
    }
    team.team_barrier();
  }

  TILEMUL_FORCEINLINE_FUNCTION void write(Offset at, int count, Sum const *scratch,
                                          Output *corner) const {
    Offset const &step = layout.c.step;
    if (beta == Output(0) && coverage.fill == Fill::full) {
      Output *to = corner + at.memory;
      Sum const *from = scratch + at.scratch;
      TILEMUL_UNROLL_BY_4_ON_GPU
      for (; count > 0; --count, to += step.memory, from += step.scratch)
        *to = alpha * *from;
      return;
    }
    // The compiler may not move a read of C before a write to it, so the reads are grouped by hand.
    constexpr int group = 4;
    TILEMUL_NO_UNROLL_ON_GPU
    for (; count > 0; count -= group, at += step * group) {
      auto const is_wanted = [&](int slot) {
        return slot < count && at.triangle + slot * step.triangle >= 0;
      };
      Output *const first = corner + at.memory;
      Output old[group];
      // With beta = 0 the old entry must not be read: it may be NaN.
      TILEMUL_UNROLL_ON_GPU
      for (int slot = 0; slot < group; ++slot)
        old[slot] = is_wanted(slot) && beta != Output(0) ? first[slot * step.memory] : Output(0);
      TILEMUL_UNROLL_ON_GPU
      for (int slot = 0; slot < group; ++slot)
        if (is_wanted(slot))
          first[slot * step.memory] =
              thin::updated(alpha, scratch[at.scratch + slot * step.scratch], beta, old[slot]);
    }
  }
};

} // namespace tilemul::detail::streaming
