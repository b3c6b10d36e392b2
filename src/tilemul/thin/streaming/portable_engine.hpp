#pragma once

// The streaming kernel's engine for any GPU. It prefetches into registers, and gives each thread
// a block of MR × NR sums, as the blocked kernel does.

#include <tilemul/core/problem.hpp>
#include <tilemul/portable/packet.hpp>
#include <tilemul/thin/streaming/box.hpp>

namespace tilemul::detail::streaming {

/// Moves a box from memory to registers, and a round later from there to scratch.
template <class T, int Steps>
class Prefetcher {
  /// A small operand skips the steps that it does not need, `group` at a time.
  static constexpr int group = Steps < 4 ? Steps : 4;

public:
  KOKKOS_FORCEINLINE_FUNCTION Prefetcher(int thread, Copy const &copy) : run_(thread, copy) {}

  KOKKOS_FORCEINLINE_FUNCTION void load(int thread, Copy const &copy, Box const &box,
                                        T const *start, AccumulatorOf<T> * /*stage*/) {
    count_ = run_.count(thread, copy, box);
    T const *from = start + run_.first().memory;
    TILEMUL_UNROLL_ON_GPU
    for (int step = 0; step < Steps; ++step, from += copy.step.memory) {
      if (step % group == 0 && step >= copy.steps)
        break;
      if (step < count_)
        held_[step] = *from;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void publish(Copy const &copy, AccumulatorOf<T> *stage) const {
    AccumulatorOf<T> *to = stage + run_.first().scratch;
    TILEMUL_UNROLL_ON_GPU
    for (int step = 0; step < Steps; ++step, to += copy.step.scratch) {
      if (step % group == 0 && step >= copy.steps)
        break;
      if (step < count_)
        *to = held_[step];
    }
  }

private:
  Run run_;
  T held_[Steps] = {};
  int count_ = 0;
};

template <class T, Geometry const &Constants>
struct PortableEngine {
  using Sum = AccumulatorOf<T>;
  using ALoader = Prefetcher<T, Constants.a_steps>;
  using BLoader = Prefetcher<T, Constants.b_steps>;
  static constexpr int stages = 1;
  static constexpr int MR = Constants.rows;
  static constexpr int NR = Constants.cols;
  static constexpr int width = Constants.packet;
  using Values = Packet<Sum, width>;

  KOKKOS_FORCEINLINE_FUNCTION static void wait() {}

  KOKKOS_FORCEINLINE_FUNCTION static void multiply(Layout const &layout, int thread, Box const &box,
                                                   Conjugation conjugation, Sum const *stage,
                                                   Sum *scratch) {
    for (int task = thread; task < layout.tasks.count; task += layout.team_size)
      run_task(layout, layout.tasks[task], box, conjugation, stage, scratch);
  }

private:
  KOKKOS_FORCEINLINE_FUNCTION static void run_task(Layout const &layout, PerAxis<int> const &task,
                                                   Box const &box, Conjugation conjugation,
                                                   Sum const *stage, Sum *scratch) {
    // Packets are dealt to the blocks in turn, so that neighbouring threads use neighbouring banks.
    auto const index = [&](int axis, int in_block) {
      return (task[axis] + in_block / width * layout.tasks.extent(axis)) * width + in_block % width;
    };

    Sum sums[MR][NR] = {};
    Sum const *from_a = stage + layout.a.start(task[axis::batch], task[axis::p]);
    Sum const *from_b = stage + layout.b.start(task[axis::batch], task[axis::p]);
    int const steps =
        (box.depth - task[axis::p] + layout.shares() - 1) / layout.tasks.extents[axis::p];
    TILEMUL_UNROLL_BY_4_ON_GPU
    for (int step = 0; step < steps; ++step) {
      Values rows[MR / width];
      Values cols[NR / width];
      TILEMUL_UNROLL_ON_GPU
      for (int r = 0; r < MR; r += width)
        rows[r / width] = Values::at(from_a[index(axis::i, r)]);
      TILEMUL_UNROLL_ON_GPU
      for (int c = 0; c < NR; c += width)
        cols[c / width] = Values::at(from_b[index(axis::j, c)]);
      TILEMUL_UNROLL_ON_GPU
      for (int entry = 0; entry < MR * NR; ++entry) {
        int const r = entry / NR;
        int const c = entry % NR;
        add_product(sums[r][c], conjugate_if(conjugation.a, rows[r / width].lane[r % width]),
                    conjugate_if(conjugation.b, cols[c / width].lane[c % width]));
      }
      from_a += layout.shares() * layout.a.scratch_strides[axis::p];
      from_b += layout.shares() * layout.b.scratch_strides[axis::p];
    }

    // Sums beyond the box come from padding. Such rows are dropped here, and such columns are
    // never written to memory.
    Sum *const corner = scratch + layout.c.start(task[axis::batch], task[axis::p]);
    TILEMUL_UNROLL_ON_GPU
    for (int r = 0; r < MR; ++r) {
      int const i = index(axis::i, r);
      TILEMUL_UNROLL_ON_GPU
      for (int c = 0; c < NR; c += width)
        if (i < layout.box[axis::i]) {
          Values &target =
              Values::at(corner[i * layout.c.scratch_strides[axis::i] + index(axis::j, c)]);
          Values const old = box.starts_item ? Values{} : target;
          target = Values::of([&](int lane) { return old.lane[lane] + sums[r][c + lane]; });
        }
    }
  }
};

} // namespace tilemul::detail::streaming
