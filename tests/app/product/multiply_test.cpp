#include <app/product/fixture.hpp>

#include <cmath>

namespace tilemul::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using Multiply = OnEachBackend;
TILEMUL_ON_EACH_BACKEND(Multiply);

Rows const a = random_rows(67, 129, 1);
Rows const b = random_rows(129, 35, 2);

Rows combination(double alpha, Rows x, double beta, Rows const &y) {
  for (std::size_t i = 0; i < x.size(); ++i)
    for (std::size_t j = 0; j < x[i].size(); ++j)
      x[i][j] = alpha * x[i][j] + beta * y[i][j];
  return x;
}

std::string in_fortran_order(Rows const &rows) {
  std::string data;
  for (std::vector<double> const &column : transposed(rows))
    data += bytes_of(column);
  return npy_file("<f8",
                  "(" + std::to_string(rows.size()) + ", " + std::to_string(rows[0].size()) + ")",
                  data, true);
}

TEST_P(Multiply, InEveryType) {
  put_rows("a", a);
  put_rows("b", b);
  for (std::string const type : {"f32", "f64", "i32"}) {
    Read const c = verified("multiply a b --type " + type);
    EXPECT_EQ(c.rows, product(a, b));
    EXPECT_EQ(name(c.array.element), type);
    EXPECT_EQ(lines_of(c.notes).size(), 1);
    EXPECT_THAT(c.notes, AllOf(HasSubstr("67x129 times 129x35 gives 67x35 in " + type),
                               HasSubstr("on " + GetParam() + ", path "), HasSubstr("passed")));
    EXPECT_EQ(verified("aat a --type " + type).rows, product(a, transposed(a)));
  }
}

TEST_P(Multiply, WithEveryPortableKernel) {
  put_rows("a", a);
  put_rows("b", b);
  for (std::string const kernel : {"naive", "tiled", "blocked"}) {
    Read const c = verified("multiply a b --kernel " + kernel);
    EXPECT_EQ(c.rows, product(a, b));
    EXPECT_THAT(c.notes, HasSubstr("path " + kernel));
  }
}

TEST_P(Multiply, TransposesAndOrders) {
  put("a", in_fortran_order(a));
  put_rows("at", transposed(a));
  put("bt", in_fortran_order(transposed(b)));
  EXPECT_EQ(verified("multiply a bt --transpose-b").rows, product(a, b));
  EXPECT_EQ(verified("multiply at bt --transpose-a --transpose-b").rows, product(a, b));
  EXPECT_EQ(verified("aat a --transpose").rows, product(transposed(a), a));
}

TEST_P(Multiply, ScalesAndAdds) {
  Rows const c = random_rows(67, 35, 3);
  Rows const lopsided = random_rows(67, 67, 4);
  put_rows("a", a);
  put_rows("b", b);
  put("c", in_fortran_order(c));
  put_rows("lopsided", lopsided);
  EXPECT_EQ(verified("multiply a b --add c --alpha -0.5 --beta 3").rows,
            combination(-0.5, product(a, b), 3, c));
  EXPECT_EQ(result_of("multiply a b --add c --backend " + GetParam()).rows,
            combination(1, product(a, b), 1, c));
  EXPECT_EQ(verified("aat a --add lopsided --alpha 2 --beta -1").rows,
            combination(2, product(a, transposed(a)), -1, lopsided));
}

TEST_P(Multiply, WithinADeviceMemorySmallerThanTheData) {
  Rows const large = random_rows(700, 600, 5);
  Rows const x = random_rows(600, 9, 6);
  put_rows("large", large);
  put_rows("x", x);
  Read const c = verified("multiply large x --device-memory 2M");
  EXPECT_EQ(c.rows, product(large, x));
  EXPECT_THAT(c.notes, HasSubstr("transfer and multiply"));
  Rows const gram = verified("aat large --device-memory 2M").rows;
  EXPECT_EQ(gram, transposed(gram));
  EXPECT_EQ(gram.back(), product({large.back()}, transposed(large)).front());
  EXPECT_THAT(failure_of("aat large --device-memory 8 --backend " + GetParam()), HasSubstr("8"));
}

TEST_P(Multiply, VectorsAsNumPyDoes) {
  put("x", npy_file("<f8", "(2,)", bytes_of<double>({1, 2})));
  put_rows("wide", {{1, 2, 3}, {4, 5, 6}});
  put_rows("row", {{1, 1, 1}});
  auto const expect = [&](std::string const &words, int rank, Rows const &rows) {
    Read const result = verified(words);
    EXPECT_EQ(result.array.extents.rank, rank) << words;
    EXPECT_EQ(result.rows, rows) << words;
  };
  expect("multiply x wide", 1, {{9}, {12}, {15}});
  expect("multiply wide x --transpose-a --add row", 1, {{10}, {13}, {16}});
  for (std::string const words : {"multiply x x", "aat x"}) {
    ASSERT_EQ(run(words + " -o dot.npy --backend " + GetParam()).exit_code, 0);
    EXPECT_EQ(bytes_in("dot.npy"), npy_file("<f8", "()", bytes_of<double>({5})));
  }
}

TEST_P(Multiply, EmptyMatrices) {
  put("none", npy_file("<f8", "(2, 0)", ""));
  EXPECT_EQ(verified("aat none").rows, (Rows{{0, 0}, {0, 0}}));
  EXPECT_EQ(to_string(verified("aat none --transpose").array.extents), "0x0");
}

TEST_P(Multiply, NanStaysInItsRowAndAFactorOfZeroHidesIt) {
  put_rows("a", {{NAN, 1}, {2, 3}});
  put_rows("b", {{1, 0}, {0, 1}});
  Rows const c = verified("multiply a b").rows;
  EXPECT_TRUE(std::isnan(c[0][0]) && std::isnan(c[0][1]));
  EXPECT_EQ(c[1], (std::vector<double>{2, 3}));
  EXPECT_EQ(verified("multiply b b --add a --beta 0").rows, (Rows{{1, 0}, {0, 1}}));
  EXPECT_EQ(verified("multiply a a --add b --alpha 0").rows, (Rows{{1, 0}, {0, 1}}));
}

TEST_P(Multiply, VerifyWarnsOfAnHonestOverflow) {
  put("a", npy_file("<f4", "(2, 2)", bytes_of<float>({2e30F, 1e30F, 1, 2})));
  Outcome const outcome = run("aat a --verify --backend " + GetParam());
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, testing::StartsWith("inf "));
  EXPECT_THAT(outcome.err, HasSubstr("warning: --verify: 1 of 4 entries are not finite"));
}

TEST_P(Multiply, VerifyAcceptsWhatOverflowsInAnotherOrderOfSumming) {
  // In sequence the first sum never leaves the range, and in strides of two the second.
  constexpr double huge = 0x1p1023;
  Rows terms(2, std::vector<double>(64));
  for (std::size_t p = 0; p < 64; ++p) {
    terms[0][p] = p % 2 == 0 ? huge : -huge;
    terms[1][p] = p % 4 < 2 ? huge : -huge;
  }
  put_rows("a", terms);
  put_rows("b", Rows(64, {1}));
  for (std::string const kernel : {"naive", "tiled", "blocked", "tuned"})
    for (char const *const alpha : {"1", "1e-10"}) {
      Outcome const outcome = run("multiply a b --verify --backend " + GetParam() + " --kernel " +
                                  kernel + " --alpha " + alpha);
      EXPECT_EQ(outcome.exit_code, 0) << kernel << ": " << outcome.err;
    }
}

using Verify = InFolder;

TEST_F(Verify, SaysWhenItsLimitIsTooWideToMeanMuch) {
  auto const put_row = [&](std::size_t length) {
    put("a", npy_file("<f4", "(1, " + std::to_string(length) + ")",
                      bytes_of(std::vector<float>(length, 0.3F))));
  };
  std::string const command =
      "aat a --verify --kernel naive --backend " + backends_in_build().back();
  put_row(2'000'000);
  Outcome const wide = run(command);
  EXPECT_EQ(wide.exit_code, 0);
  EXPECT_THAT(wide.err, HasSubstr("warning: --verify: the limit is too wide"));
  EXPECT_THAT(wide.err, HasSubstr("(inconclusive, error"));
  put_row(2'000);
  EXPECT_THAT(run(command).err, AllOf(HasSubstr("(passed, error"), Not(HasSubstr("warning"))));
}

using Usage = InFolder;

TEST_F(Usage, InnerDimensionsThatDiffer) {
  put_rows("a", random_rows(2, 3, 1));
  put_rows("b", random_rows(4, 3, 1));
  put_rows("c", random_rows(5, 7, 1));
  EXPECT_THAT(failure_of("multiply a b"),
              HasSubstr("a is 2x3 and b is 4x3; they would fit with --transpose-b"));
  EXPECT_THAT(failure_of("multiply a b --transpose-a --transpose-b"),
              HasSubstr("a transposed is 3x2 and b transposed is 3x4; they would fit without "
                        "--transpose-a"));
  EXPECT_THAT(failure_of("multiply a c"), HasSubstr("no transpose would fit"));
  EXPECT_THAT(failure_of("aat a --add c"), HasSubstr("c is 5x7, but the product is 2x2"));
}

TEST_F(Usage, BadFlagsAndFiles) {
  put_rows("a", {{1}});
  EXPECT_THAT(failure_of("aat missing"), HasSubstr("cannot read missing: No such file"));
  EXPECT_THAT(failure_of("aat ."), HasSubstr("Is a directory"));
  EXPECT_THAT(failure_of("multiply a"), HasSubstr("B is required"));
  EXPECT_THAT(failure_of("multiply - -"), HasSubstr("only one input"));
  EXPECT_THAT(failure_of("aat a --beta 2"), HasSubstr("--add"));
  EXPECT_THAT(failure_of("aat a --alpha two"), HasSubstr("--alpha: 'two'"));
  EXPECT_THAT(failure_of("aat a --type f16"), HasSubstr("f32, f64, i32"));
  EXPECT_THAT(failure_of("aat a --kernel split --type i32"), HasSubstr("cf64 only"));
  EXPECT_THAT(failure_of("aat a --header yes,no"), HasSubstr("one for each"));
  EXPECT_THAT(failure_of("aat a -o c.xlsx"), HasSubstr(".npy, .mtx, .csv"));
}

} // namespace
} // namespace tilemul::test
