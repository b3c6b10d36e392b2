// What the Netlib testers do not notice: sizes above 65, and reads that must not happen.

#include <blas/interface.hpp>

#include <gtest/gtest.h>

namespace tilemul::test {
namespace {

/// gemm and both triangles of syrk, plain and transposed, through both interfaces.
template <class Body>
void for_each_call(Index m, Index n, Index k, Body const &body) {
  Random random(5);
  for (bool const rows : {true, false})
    for (bool const transposed : {false, true})
      for (Fill const fill : {Fill::full, Fill::lower, Fill::upper}) {
        Layout const padded{rows, 1, 3, 1};
        bool const is_gemm = fill == Fill::full;
        Call<double> call = make_call<double>({is_gemm ? Op::gemm : Op::aat, m, is_gemm ? n : m, k,
                                               transposed, !transposed, padded, padded, padded},
                                              random);
        call.fill = fill;
        body(call);
      }
}

TEST(Routines, LargeProductsAreRightAndNeverReadCAtBetaZero) {
  auto const check = [](Call<double> &call) { EXPECT_EQ(find_fault(call, blas_result(call)), ""); };
  for_each_call(411, 397, 45, check);
  for_each_call(19, 23, 5000, check);
}

TEST(Routines, AlphaZeroNeverReadsAOrB) {
  for (double const beta : {0.0, 1.0, 2.0})
    for_each_call(9, 7, 5, [&](Call<double> &call) {
      call.alpha = 0;
      call.beta = beta;
      if (beta != 0)
        call.c.fill(3);
      Call<double> poisoned = call;
      poisoned.a.fill(poison<double>());
      poisoned.b.fill(poison<double>());
      EXPECT_EQ(find_fault(call, blas_result(poisoned)), "");
    });
}

TEST(Routines, WithNoHandlerABadArgumentIsPrintedAndCIsKept) {
  double const a[6] = {};
  double c = 7;
  int const one = 1;
  int const negative = -1;
  testing::internal::CaptureStderr();
  cblas_dgemm(cblas::row_major, cblas::no_transpose, cblas::no_transpose, 1, 1, 6, 1, a, 5, a, 1, 0,
              &c, 1);
  dsyrk_("L", "N", &one, &negative, a, a, &one, a, &c, &one);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "tilemul: argument 9 of cblas_dgemm has an illegal value; C is unchanged\n"
            "tilemul: argument 4 of dsyrk has an illegal value; C is unchanged\n");
  EXPECT_EQ(c, 7);
}

} // namespace
} // namespace tilemul::test
