// Views of rank 3 and of rank 1.

#include <library/interface/support.hpp>

#include <gmock/gmock.h>

#include <array>

namespace tilemul::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr auto all = Kokkos::ALL;

template <class Space, class Data, class Layout = Kokkos::LayoutRight>
using View = Kokkos::View<Data, Layout, typename Space::memory_space>;

template <class Space>
class Batched : public testing::Test {};
TYPED_TEST_SUITE(Batched, EverySpace);

template <class Space, class Layout>
void expect_every_matrix_right(BatchIndex index) {
  constexpr int count = 5;
  constexpr int m = 7;
  constexpr int k = 4;
  Space const space;
  auto const batch_of = [&](int rows, int cols) {
    using Batch = View<Space, float ***, Layout>;
    return index == BatchIndex::first ? Batch("x", count, rows, cols)
                                      : Batch("x", rows, cols, count);
  };
  auto const matrix = [&](auto const &batch, int number) {
    using One = View<Space, float **, Kokkos::LayoutStride>;
    return index == BatchIndex::first ? One(Kokkos::subview(batch, number, all, all))
                                      : One(Kokkos::subview(batch, all, all, number));
  };
  auto const a = batch_of(m, k);
  auto const c = batch_of(m, m);
  View<Space, float **> const shared("shared", k, m);
  fill(space, shared, Operand::right);
  for (int number = 0; number < count; ++number)
    fill(space, matrix(a, number), Operand::left);

  Options options;
  options.batch_index = index;
  batched_gemm(space, "N", "N", 1, a, shared, 0, c, options);
  for (int number = 0; number < count; ++number)
    EXPECT_EQ(wrong_entries(space, matrix(c, number), k), 0);
  batched_aat(space, "N", 3, a, 0, c, options);
  batched_aah(space, "N", -2, a, 1, c, options);
  for (int number = 0; number < count; ++number)
    EXPECT_EQ(wrong_entries(space, matrix(c, number), k, Product::aat), 0);
}

TYPED_TEST(Batched, TheBatchIndexMayBeFirstOrLastInEitherLayout) {
  for (BatchIndex const index : {BatchIndex::first, BatchIndex::last}) {
    expect_every_matrix_right<TypeParam, Kokkos::LayoutRight>(index);
    expect_every_matrix_right<TypeParam, Kokkos::LayoutLeft>(index);
  }
}

TYPED_TEST(Batched, AnEmptyBatchDoesNothing) {
  View<TypeParam, float ***> const a("a", 0, 3, 3);
  View<TypeParam, float ***> const c("c", 0, 3, 3);
  Plan plan;
  Options options;
  options.plan = &plan;
  batched_gemm(TypeParam(), "N", "N", 1, a, a, 0, c, options);
  EXPECT_EQ(plan.path, "empty");
}

TYPED_TEST(Batched, MistakesAreRefusedByName) {
  TypeParam const space;
  View<TypeParam, float ***> const a("a", 4, 3, 3);
  View<TypeParam, float ***> const c("c", 5, 3, 3);
  EXPECT_THAT([&] { batched_aat(space, "N", 1, a, 0, c); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("A has 4 matrices and C has 5")));

  View<TypeParam, float ***, Kokkos::LayoutStride> const overlapping(
      c.data(), Kokkos::LayoutStride(4, 8, 3, 3, 3, 1));
  EXPECT_THAT([&] { batched_aat(space, "N", 1, a, 0, overlapping); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("overlaps itself across the batch")));

  auto const early = Kokkos::subview(c, std::pair(0, 3), all, all);
  auto const late = Kokkos::subview(c, std::pair(2, 5), all, all);
  EXPECT_THAT([&] { batched_aat(space, "N", 1, early, 0, late); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("overlaps op(A)")));
}

TYPED_TEST(Batched, AViewOfRankOneIsAVector) {
  constexpr int m = 9;
  constexpr int k = 70;
  TypeParam const space;
  View<TypeParam, float **> const a("a", m, k);
  View<TypeParam, float **> const b("b", k, m);
  View<TypeParam, float **> const c("c", m, m);
  fill(space, a, Operand::left);
  fill(space, b, Operand::right);
  auto const row = [](auto const &x, int i) { return Kokkos::subview(x, i, all); };
  auto const col = [](auto const &x, int j) { return Kokkos::subview(x, all, j); };
  auto const expect_product = [&](int count, auto const &multiply) {
    spoil(space, c);
    for (int index = 0; index < count; ++index)
      multiply(index);
    EXPECT_EQ(wrong_entries(space, c, k), 0);
  };

  expect_product(m, [&](int j) { gemm(space, "N", "N", 1, a, col(b, j), 0, col(c, j)); });
  expect_product(m, [&](int i) { gemm(space, "T", "N", 1, row(a, i), b, 0, row(c, i)); });
  expect_product(m * m, [&](int entry) {
    auto const dot = Kokkos::subview(c, entry / m, std::pair(entry % m, entry % m + 1));
    gemm(space, "T", "N", 1, row(a, entry / m), col(b, entry % m), 0, dot);
  });
  expect_product(k, [&](int p) { gemm(space, "N", "T", 1, col(a, p), row(b, p), p > 0, c); });
}

} // namespace
} // namespace tilemul::test
