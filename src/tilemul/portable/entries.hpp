#pragma once

#include <tilemul/core/index.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail::portable {

/// The first index of the policy below runs fastest, and should follow a row-major C.
template <class Body>
struct ColumnFirst {
  Body body;

  KOKKOS_FUNCTION void operator()(Index j, Index i) const { body(i, j); }
};

/// Queues body(i, j) for each entry of an m × n matrix, a work item each.
template <class Space, class Body>
void for_each_entry(char const *label, Space const &space, Index m, Index n, Body const &body) {
  using Order = Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
  // On a GPU a patch is a thread block, and a row of it a warp.
  constexpr Index patch_rows = 16;
  constexpr Index patch_cols = 32;
  using Bounds = Kokkos::LaunchBounds<patch_rows * patch_cols, 1>;
  using Policy = Kokkos::MDRangePolicy<Space, Order, Kokkos::IndexType<Index>, Bounds>;
  // A Cuda grid has no more rows of blocks, and older Kokkos silently skips a taller one.
  constexpr Index rows_per_launch = 65535 * patch_rows;
  for (Index first = 0; first < m; first += rows_per_launch)
    Kokkos::parallel_for(label,
                         Policy(space, {Index{0}, first}, {n, lesser(m, first + rows_per_launch)},
                                {patch_cols, patch_rows}),
                         ColumnFirst<Body>{body});
}

} // namespace tilemul::detail::portable
