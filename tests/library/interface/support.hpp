#pragma once

// Small whole numbers in Views, whose products are exact in every type.

#include <tilemul/core/kernels.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/tilemul.hpp>

#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace tilemul::test {

using detail::Index;

using EverySpace = testing::Types<TILEMUL_BUILT_SPACES>;

/// The kernels that have no limits on types and devices.
inline std::vector<Kernel> const everywhere_kernels = [] {
  std::vector<Kernel> kernels;
  for (detail::KernelRow const &row : detail::kernel_table)
    if (std::all_of(detail::signatures.begin(), detail::signatures.end(),
                    [&](auto const &signature) { return row.serves(signature.type, 0); }))
      kernels.push_back(row.kernel);
  return kernels;
}();

KOKKOS_INLINE_FUNCTION int left_entry(Index i, Index p) {
  return static_cast<int>((3 * i + 5 * p) % 7) - 3;
}

KOKKOS_INLINE_FUNCTION int right_entry(Index p, Index j) {
  return static_cast<int>((p + 7 * j) % 5) - 2;
}

enum class Operand { left, right };
enum class Product { gemm, aat };

template <class View>
struct FillEntries {
  View view;
  Operand operand;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    Index const i = entry / Index(view.extent(1));
    Index const j = entry % Index(view.extent(1));
    view(i, j) = operand == Operand::left ? left_entry(i, j) : right_entry(i, j);
  }
};

template <class View>
struct CountWrong {
  View c;
  Index k;
  Product product;

  KOKKOS_FUNCTION void operator()(Index entry, Index &wrong) const {
    Index const i = entry / Index(c.extent(1));
    Index const j = entry % Index(c.extent(1));
    int sum = 0;
    for (Index p = 0; p < k; ++p)
      sum += left_entry(i, p) * (product == Product::aat ? left_entry(j, p) : right_entry(p, j));
    wrong += c(i, j) != typename View::value_type(sum) ? 1 : 0;
  }
};

template <class Space, class View>
auto entries_of(Space const &space, View const &view) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0,
                                                              view.extent(0) * view.extent(1));
}

template <class Space, class View>
void fill(Space const &space, View const &view, Operand operand) {
  Kokkos::parallel_for("fill", entries_of(space, view), FillEntries<View>{view, operand});
}

/// Fills C with something other than the product.
template <class Space, class View>
void spoil(Space const &space, View const &c) {
  fill(space, c, Operand::right);
}

template <class Space, class View>
Index wrong_entries(Space const &space, View const &c, Index k, Product product = Product::gemm) {
  Index wrong = 0;
  Kokkos::parallel_reduce("check", entries_of(space, c), CountWrong<View>{c, k, product}, wrong);
  return wrong;
}

} // namespace tilemul::test
