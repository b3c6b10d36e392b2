#pragma once

// The streaming kernel's engine for the FP64 tensor cores. On the wider of the thin products, the
// portable engine spends too many instructions on each byte. Here copies bypass the registers,
// and a warp multiplies fragments that it reads from scratch at any strides.

#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/plan/geometry.hpp>
#include <tilemul/cuda/ptx/async_copy.cuh>
#include <tilemul/cuda/ptx/mma.cuh>
#include <tilemul/thin/streaming/box.hpp>

namespace tilemul::detail::cuda {

namespace axis = streaming::axis;
using streaming::Box, streaming::Copy, streaming::Layout, streaming::PerAxis;

template <class T>
class AsyncLoader {
public:
  __device__ AsyncLoader(int thread, Copy const &copy) : run_(thread, copy) {}

  __device__ void load(int thread, Copy const &copy, Box const &box, T const *start,
                       T *stage) const {
    T const *from = start + run_.first().memory;
    ptx::SharedAddress to = ptx::shared_address(stage + run_.first().scratch);
#pragma unroll 4
    for (int left = run_.count(thread, copy, box); left > 0; --left) {
      ptx::copy_async<sizeof(T), /*ThroughL1=*/true>(to, from, sizeof(T));
      from += copy.step.memory;
      to += copy.step.scratch * sizeof(T);
    }
  }

  __device__ void publish(Copy const & /*copy*/, T * /*stage*/) const {}

private:
  streaming::Run run_;
};

/// With KeepsSums, a warp has at most one task, and keeps its sums in registers from one box to
/// the next. That spares long sums the trips through scratch.
template <class T, streaming::Geometry const &Constants, bool KeepsSums>
class MmaEngine {
  static constexpr int depth = Constants.depth;
  static constexpr int line = 8; // the columns of a fragment, which has twice as many rows
  static constexpr int most_down = Constants.rows / (2 * line); // fragments
  static constexpr int most_across = Constants.cols / line;
  static constexpr int warps = Constants.threads / warp_size;
  using Sums = double[most_down][most_across][4];

public:
  using ALoader = AsyncLoader<T>;
  using BLoader = AsyncLoader<T>;
  static constexpr int stages = Constants.stages;

  __device__ static void wait() {
    ptx::commit_copies();
    ptx::wait_for_copies<stages - 1>();
  }

  __device__ __forceinline__ void multiply(Layout const &layout, int thread, Box const &box,
                                           Conjugation /*conjugation*/, T const *stage,
                                           T *scratch) {
    // The first tasks of a matrix are the largest, so the warps take turns at going first.
    constexpr int turn = KeepsSums ? 0 : warps - 1;
    for (int first = 0; first < layout.tasks.count; first += warps, order_ ^= turn)
      if (int const task = first + (thread / warp_size ^ order_); task < layout.tasks.count)
        run_task(layout, layout.tasks[task], box, stage, scratch);
  }

private:
  /// Finds the fewest fragments that cover the task's part of the box.
  template <int Down = most_down, int Across = most_across>
  __device__ __forceinline__ void run_task(Layout const &layout, PerAxis<int> const &task,
                                           Box const &box, T const *stage, T *scratch) {
    int const top = task[axis::i] * most_down * 2 * line;
    int const left = task[axis::j] * layout.task_cols;
    if constexpr (Down > 1 && Across == most_across)
      if (layout.box[axis::i] - top <= (Down - 1) * 2 * line)
        return run_task<Down - 1, Across>(layout, task, box, stage, scratch);
    if constexpr (Across > 1)
      if (min(layout.box[axis::j] - left, layout.task_cols) <= (Across - 1) * line)
        return run_task<Down, Across - 1>(layout, task, box, stage, scratch);

    // ptx/mma.cuh says which entries of a fragment a lane holds.
    int const group = threadIdx.x % warp_size / depth;
    int const in_group = threadIdx.x % depth;
    int const i = top + group;
    int const j = left + 2 * in_group;
    auto const for_each_sum = [&](Sums const &sums, auto const &visit) {
      int const down = layout.c.scratch_strides[axis::i];
      int const across = layout.c.scratch_strides[axis::j];
      T *const corner =
          scratch + layout.c.start(task[axis::batch], task[axis::p]) + i * down + j * across;
#pragma unroll
      for (int r = 0; r < 2 * Down; ++r)
#pragma unroll
        for (int c = 0; c < 2 * Across; ++c) {
          // Only the last fragment in each direction can reach beyond the box.
          int const col = c / 2 * line + c % 2;
          if ((r / 2 < Down - 1 || i + r * line < layout.box[axis::i]) &&
              (c / 2 < Across - 1 || j + col < layout.box[axis::j]))
            visit(corner[r * line * down + col * across], sums[r / 2][c / 2][r % 2 * 2 + c % 2]);
        }
    };

    Sums own = {};
    Sums &sums = KeepsSums ? kept_ : own;
    add_products<Down, Across>(layout, task, i, left + group, in_group, box.depth, stage, sums);
    if (KeepsSums ? box.ends_item : box.starts_item) {
      for_each_sum(sums, [](T &entry, double sum) { entry = static_cast<T>(sum); });
      // Clearing them at the start of an item instead is miscompiled by CUDA 13.0.
#pragma unroll
      for (int sum = 0; sum < Down * Across * 4; ++sum)
        sums[sum / 4 / Across][sum / 4 % Across][sum % 4] = 0;
    } else if (!KeepsSums) {
      for_each_sum(sums, [](T &entry, double sum) { entry += static_cast<T>(sum); });
    }
  }

  /// A lane reads A from row i on and B from column j on, at the place `in_group` of each step.
  template <int Down, int Across>
  __device__ __forceinline__ void add_products(Layout const &layout, PerAxis<int> const &task,
                                               int i, int j, int in_group, int box_depth,
                                               T const *stage, Sums &sums) {
    int p = task[axis::p] * depth;
    // A fragment that reaches beyond the box repeats the last row or column.
    auto const first_of = [&](Copy const &copy, int axis, int index) {
      return stage + copy.start(task[axis::batch], p + in_group) +
             min(index, layout.box[axis] - 1) * copy.scratch_strides[axis];
    };
    T const *from_a[2 * Down];
    T const *from_b[Across];
#pragma unroll
    for (int r = 0; r < 2 * Down; ++r)
      from_a[r] = first_of(layout.a, axis::i, i + r * line);
#pragma unroll
    for (int c = 0; c < Across; ++c)
      from_b[c] = first_of(layout.b, axis::j, j + c * line);

    int const step = layout.shares() * depth;
    auto const add_step = [&](bool is_inside) {
      auto const next = [&](T const *&from, Copy const &copy) {
        double const value = is_inside ? *from : T(0);
        from += step * copy.scratch_strides[axis::p];
        return value;
      };
      double a[Down][2];
#pragma unroll
      for (int r = 0; r < 2 * Down; ++r)
        a[r / 2][r % 2] = next(from_a[r], layout.a);
#pragma unroll
      for (int c = 0; c < Across; ++c) {
        double const b = next(from_b[c], layout.b);
#pragma unroll
        for (int r = 0; r < Down; ++r)
          ptx::mma(sums[r][c], a[r], b);
      }
    };
#pragma unroll 2
    for (; p + depth <= box_depth; p += step)
      add_step(true);
    if (p < box_depth)
      add_step(p + in_group < box_depth);
  }

  Sums kept_ = {};
  int order_ = 0;
};

} // namespace tilemul::detail::cuda
