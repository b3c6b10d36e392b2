#pragma once

// A batch of products by KokkosBlas::gemm, which takes one at a time. A call for each small matrix
// would take minutes on a GPU, so one call multiplies a group of them:
//
//   | A0  0   0  |   | B0 |   | A0·B0 |
//   | 0   A1  0  | · | B1 | = | A1·B1 |
//   | 0   0   A2 |   | B2 |   | A2·B2 |
//
// The zeros change no sum, as long as the entries of B are finite.

#include <app/compute/backend.hpp>
#include <app/results/case.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace tilemul::app {

/// The factors of a batch are held a panel at a time. Unless one matrix is larger, each panel has
/// about this many entries at most.
inline constexpr Index batch_panel_entries = Index{1} << 22;

inline Index largest_matrix(Shape const &shape) {
  return std::max({shape.m * shape.k, shape.k * shape.n, shape.m * shape.n});
}

/// The matrices in one call: as many as make the work on zeros cost about what the call does.
inline Index group_size(Backend const &backend, Shape const &shape, Index count) {
  constexpr Index narrowest = 8; // below this n, the time goes into reading A
  double const multiply_adds = backend.on_host() ? 0x1p15 : 0x1p25;
  double const size = std::sqrt(multiply_adds / shape.m / shape.k / std::max(shape.n, narrowest));
  Index const most = std::min(count, batch_panel_entries / largest_matrix(shape));
  return std::max<Index>(1, std::min(static_cast<Index>(size), most));
}

/// C = alpha·A·B + beta·C for each matrix of `c`, which must be a row_major_batch.
/// set_factors(a, b, first) writes the factors, from matrix `first` on, into two BatchRefs.
template <class W, class SetFactors>
void multiply_in_groups(Backend &backend, Index k, Index group, W alpha, W beta,
                        BatchRef<W> const &c, SetFactors const &set_factors) {
  Index const m = c.first.rows;
  Index const n = c.first.cols;
  Index const width = group * k;
  Index const a_stride = m * width + k; // down by one block, and right by one
  Index const groups = std::clamp<Index>(batch_panel_entries / (group * std::max(a_stride, k * n)),
                                         1, detail::ceil_div(c.count, group));
  Index const panel = groups * group;
  auto const zeros = [&](Index entries) {
    Buffer<W> buffer(backend, entries);
    backend.upload(buffer.data(), std::vector<W>(entries).data(), entries * sizeof(W));
    return buffer;
  };
  Buffer<W> const a = zeros(panel * a_stride);
  // Zeroed, because a short last group also multiplies the unused matrices after it.
  Buffer<W> const b = zeros(panel * k * n);

  for (Index first = 0; first < c.count; first += panel) {
    Index const count = std::min(panel, c.count - first);
    set_factors(BatchRef<W>({a.data(), m, k, width, 1}, count, a_stride),
                row_major_batch(b.data(), count, k, n), first);
    for (Index at = 0; at < count; at += group) {
      Index const rows = std::min(group, count - at) * m;
      backend.on<W>().kokkosblas({alpha, row_major<W const>(a.data() + at * a_stride, rows, width),
                                  row_major<W const>(b.data() + at * k * n, width, n), beta,
                                  row_major(&c(first + at, 0, 0), rows, n)},
                                 Layout::row);
    }
  }
}

} // namespace tilemul::app
