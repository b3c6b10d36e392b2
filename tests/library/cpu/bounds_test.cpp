// Here every matrix ends where its pages do.

#include <library/cpu/fenced.hpp>
#include <library/cpu/support.hpp>

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/multiply.hpp>

#include <gtest/gtest.h>

namespace tilemul::test {
namespace {

using namespace detail::cpu;

/// A dense matrix of ones.
template <class T>
struct FencedMatrix {
  FencedMatrix(Index rows, Index cols, bool by_rows)
      : memory(rows * cols), matrix{memory.begin(), rows, cols, by_rows ? cols : 1,
                                    by_rows ? 1 : rows} {}

  Fenced<T> memory;
  detail::MatrixRef<T> matrix;
};

template <class T>
void multiply_within_fences(Machine const &machine, Random &random) {
  auto const up_to = [&](Index most) { return static_cast<Index>(random() % most) + 1; };
  bool const symmetric = up_to(3) == 1;
  Index const m = up_to(up_to(60));
  Index const n = symmetric ? m : up_to(up_to(60));
  Index const k = up_to(up_to(600));
  FencedMatrix<T> const a(m, k, up_to(2) == 1);
  FencedMatrix<T> const b(k, n, up_to(2) == 1);
  FencedMatrix<T> const c(m, n, true);
  Fill const fill = up_to(2) == 1 ? Fill::lower : Fill::upper;
  detail::Problem<T> const problem =
      symmetric ? detail::aat_problem<T>("N", 1, a.matrix.as_const(), 1, c.matrix, fill)
                : detail::gemm_problem<T>("N", "N", 1, a.matrix.as_const(), b.matrix.as_const(), 1,
                                          c.matrix);
  multiply(machine, ThreadTeam(1), problem);
  ASSERT_TRUE(multiply_packed({machine, ThreadTeam(1), 1}, problem));
  EXPECT_EQ(c.matrix(m - 1, n - 1), T(1 + 2 * k));
}

TEST(Bounds, NothingPastTheLastEntryIsTouched) {
  Random random(11);
  for (Isa const &isa : known_isas())
    for (int trial = 0; isa.microkernels != nullptr && trial < 500; ++trial) {
      multiply_within_fences<float>({isa, {32 << 10, 256 << 10}}, random);
      multiply_within_fences<double>({isa, {32 << 10, 256 << 10}}, random);
      multiply_within_fences<scalars::cf32>({isa, {32 << 10, 256 << 10}}, random);
      multiply_within_fences<scalars::cf64>({isa, {32 << 10, 256 << 10}}, random);
    }
}

template <class T>
void multiply_thin_within_fences(Machine const &machine, Random &random) {
  auto const up_to = [&](Index most) { return static_cast<Index>(random() % most) + 1; };
  Index sides[] = {up_to(up_to(40)), up_to(up_to(40)), up_to(up_to(40))};
  sides[random() % 3] = up_to(3000);
  auto const [m, n, k] = sides;
  FencedMatrix<T> const a(m, k, up_to(2) == 1);
  FencedMatrix<T> const b(k, n, up_to(2) == 1);
  FencedMatrix<T> const c(m, n, true);
  Index const beta = up_to(2) - 1;
  multiply(machine, ThreadTeam(1),
           detail::gemm_problem<T>("N", "N", 1, a.matrix.as_const(), b.matrix.as_const(), T(beta),
                                   c.matrix));
  EXPECT_EQ(std::count(c.memory.begin(), c.memory.end(), T(beta + k)), m * n)
      << m << "x" << n << "x" << k;
}

TEST(Bounds, ThinProductsTouchNothingPastTheLastEntry) {
  constexpr Caches caches{1 << 10, 2 << 10}; // so that they are staged, with streaming stores
  Random random(12);
  for (Isa const &isa : known_isas())
    for (int trial = 0; isa.microkernels != nullptr && trial < 300; ++trial) {
      multiply_thin_within_fences<float>({isa, caches}, random);
      multiply_thin_within_fences<double>({isa, caches}, random);
      multiply_thin_within_fences<scalars::cf32>({isa, caches}, random);
      multiply_thin_within_fences<scalars::cf64>({isa, caches}, random);
    }
}

} // namespace
} // namespace tilemul::test
