#pragma once

// Batches whose batch index runs fastest. Neighbouring threads take neighbouring matrices, so
// every access coalesces without a detour through scratch.

#include <tilemul/core/divisor.hpp>
#include <tilemul/thin/reduction.hpp>

namespace tilemul::detail::thin {

/// A thread computes one register block of one matrix. The block has Edge rows and columns.
template <class T, int Edge>
class InterleavedKernel {
  using Sum = AccumulatorOf<T>;
  /// The blocks of `lanes` matrices run together, and share their reads in the L1 cache.
  static constexpr int lanes = 32;

public:
  explicit InterleavedKernel(Problem<T> const &problem)
      : problem_(problem), blocks_across_(static_cast<int>(ceil_div(problem.n(), Edge))),
        blocks_(static_cast<int>(ceil_div(problem.m(), Edge)) * blocks_across_.value()) {}

  Index threads() const { return round_up(problem_.batch.count, lanes) * blocks_.value(); }

  TILEMUL_FORCEINLINE_FUNCTION void operator()(Index thread) const {
    auto const warp = static_cast<int>(thread / lanes);
    Index const matrix = Index{warp / blocks_} * lanes + thread % lanes;
    int const top = warp % blocks_ / blocks_across_ * Edge;
    int const left = warp % blocks_across_ * Edge;
    Coverage const coverage = problem_.coverage;
    if (matrix >= problem_.batch.count || (coverage.has_symmetry() && top < left))
      return;
    Problem<T> const one = problem_[matrix];
    int const rows = static_cast<int>(one.m()) - top;
    int const cols = static_cast<int>(one.n()) - left;

    Sum sums[Edge][Edge] = {};
    T const *a = &one.a(top, 0);
    T const *b = &one.b(0, left);
    TILEMUL_UNROLL_BY_2_ON_GPU
    for (Index p = 0; p < one.k(); ++p, a += one.a.col_stride, b += one.b.row_stride) {
      Sum from_a[Edge];
      Sum from_b[Edge];
      TILEMUL_UNROLL_ON_GPU
      for (int x = 0; x < Edge; ++x) {
        from_a[x] =
            x < rows ? conjugate_if(one.conjugation.a, Sum(a[x * one.a.row_stride])) : Sum(0);
        from_b[x] =
            x < cols ? conjugate_if(one.conjugation.b, Sum(b[x * one.b.col_stride])) : Sum(0);
      }
      TILEMUL_UNROLL_ON_GPU
      for (int entry = 0; entry < Edge * Edge; ++entry)
        add_product(sums[entry / Edge][entry % Edge], from_a[entry / Edge], from_b[entry % Edge]);
    }

    auto const for_each_sum = [&](auto const &visit) {
      TILEMUL_UNROLL_ON_GPU
      for (int entry = 0; entry < Edge * Edge; ++entry)
        if (int const r = entry / Edge, c = entry % Edge; r < rows && c < cols)
          visit(r, c, sums[r][c]);
    };
    MatrixRef<OutputOf<T>> const block = one.c.block(top, left, rows, cols);
    if (!coverage.has_symmetry())
      return for_each_sum([&](int r, int c, Sum sum) { update(one, block(r, c), sum); });
    for_each_sum([&](int r, int c, Sum sum) {
      if (coverage.stores(top + r, left + c))
        update(one, block(r, c), sum);
      if (coverage.mirrors(top + r, left + c))
        update(one, one.c(left + c, top + r), coverage.mirrored(sum));
    });
  }

private:
  Problem<T> problem_;
  Divisor blocks_across_;
  Divisor blocks_; // in a matrix
};

} // namespace tilemul::detail::thin
