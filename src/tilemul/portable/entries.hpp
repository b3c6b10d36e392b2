#pragma once

#include <tilemul/core/index.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail::portable {

/// A policy with one work item per entry of an m × n matrix, called as
/// (column, row): the first index runs fastest, and should follow a row-major C.
template <class Space>
auto each_entry(Space const &space, Index m, Index n) {
  using Order = Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
  using Policy = Kokkos::MDRangePolicy<Space, Order, Kokkos::IndexType<Index>>;
  constexpr Index patch = 16; // on a GPU, a block of 16 × 16 threads
  return Policy(space, {Index{0}, Index{0}}, {n, m}, {patch, patch});
}

} // namespace tilemul::detail::portable
