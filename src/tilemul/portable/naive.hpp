#pragma once

// Lesson 1, the naive kernel: one work item for each entry of C.
//
// A work item reads a whole row of A and a whole column of B from memory, which is two reads
// for each multiply-add. The later kernels exist to lower that ratio.

#include <tilemul/core/kernels.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/view_of.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail {

template <class Space, class T>
struct NaiveKernel {
  using Sum = AccumulatorOf<T>;
  using Output = OutputOf<T>;

  // The Views. They are unmanaged because the memory is the caller's. The first index counts
  // the matrices of a batch, and a single product is a batch of one.
  template <class Value>
  using Matrices = Kokkos::View<Value ***, Kokkos::LayoutStride, typename Space::memory_space,
                                Kokkos::MemoryUnmanaged>;
  Matrices<T const> a; // each m × k
  Matrices<T const> b; // each k × n
  Matrices<Output> c;  // each m × n
  Output alpha;
  Output beta;
  Coverage coverage;       // all of C, unless aat was asked for one triangle
  Conjugation conjugation; // of complex factors; for real ones, conjugate_if does nothing

  // The body, which Kokkos calls once for each entry of C. The column comes first because the
  // policy's first index runs fastest: neighbouring GPU threads then touch neighbouring
  // addresses of B and C, and the hardware coalesces their accesses into one.
  KOKKOS_FUNCTION void operator()(Index column, Index i) const {
    // The policy sees the matrices of a batch side by side, as one wide matrix.
    Index const matrix = column / Index(c.extent(2));
    Index const j = column % Index(c.extent(2));
    if (!coverage.includes(i, j))
      return;
    // For A·Aᵀ, B is Aᵀ. Neighbouring threads then read addresses that lie a whole row of A
    // apart, and nothing coalesces.
    Index const k = a.extent(2);
    Sum sum = 0;
    for (Index p = 0; p < k; ++p)
      sum += Sum(conjugate_if(conjugation.a, a(matrix, i, p))) *
             Sum(conjugate_if(conjugation.b, b(matrix, p, j)));
    // With beta = 0 the old entry must not be read: it may be NaN.
    Output &entry = c(matrix, i, j);
    entry = beta == Output(0) ? alpha * sum : alpha * sum + beta * entry;
  }
};

template <class Space, class T>
Plan launch(KernelTag<Kernel::naive> /*kernel*/, Space const &space, Problem<T> const &problem,
            Options const & /*options*/) {
  Batch const &batch = problem.batch;
  NaiveKernel<Space, T> const kernel{view_of<Space>(problem.a, batch.count, batch.a_stride),
                                     view_of<Space>(problem.b, batch.count, batch.b_stride),
                                     view_of<Space>(problem.c, batch.count, batch.c_stride),
                                     problem.alpha,
                                     problem.beta,
                                     problem.coverage,
                                     problem.conjugation};

  // The policy: a range of two dimensions, cut into tiles. On a GPU a tile is a thread block,
  // and the bounds tell the compiler to leave registers for two of them on a multiprocessor.
  constexpr Index tile_rows = 16;
  constexpr Index tile_cols = 32;
  using FirstIndexFastest = Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
  using Policy = Kokkos::MDRangePolicy<Space, FirstIndexFastest, Kokkos::IndexType<Index>,
                                       Kokkos::LaunchBounds<tile_rows * tile_cols, 2>>;

  // The launch. A GPU limits the height of its grid, so a C of over a million rows takes several.
  constexpr Index rows_per_launch = tile_rows * SpaceTraits<Space>::max_mdrange_tiles;
  for (Index top = 0; top < problem.m(); top += rows_per_launch) {
    Index const bottom = lesser(problem.m(), top + rows_per_launch);
    Policy const policy(space, {Index{0}, top}, {batch.count * problem.n(), bottom},
                        {tile_cols, tile_rows});
    Kokkos::parallel_for("tilemul::naive", policy, kernel);
  }
  return {"naive"};
}

} // namespace tilemul::detail
