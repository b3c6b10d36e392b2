// The limbs path drops products when the values are small.

#include <library/cuda/forced.hpp>

namespace tilemul::test {
namespace {

struct Interval {
  std::int64_t low;
  std::int64_t high;
};

class Limbs : public SubjectTest {
protected:
  void fill(Matrix<std::uint32_t> &matrix, Interval values) {
    matrix.generate([&] { return values.low + random_() % (values.high - values.low + 1); });
    matrix(0, 0) = values.low;
    matrix(matrix.rows() - 1, matrix.cols() - 1) = values.high;
  }
};

TEST_P(Limbs, EveryWidthAndSignIsExact) {
  std::vector<Interval> const intervals{{0, 0},          {-1, 0},         {-128, 127},
                                        {0, 255},        {-129, 0},       {-1, 128},
                                        {0, 256},        {-32768, 32767}, {0, 65535},
                                        {-(1 << 23), 5}, {0, 1 << 24},    {INT32_MIN, INT32_MAX}};
  auto call = make_call<std::uint32_t>({Op::gemm, 9, 11, 300}, random_);
  for (Interval const a : intervals)
    for (Interval const b : intervals) {
      fill(call.a, a);
      fill(call.b, b);
      expect_right(call);
    }
}

TEST_P(Limbs, OneLargeValueAmongSmallOnesCounts) {
  auto call = make_call<std::uint32_t>({Op::aat, 300, 300, 200}, random_);
  fill(call.a, {0, 3});
  call.a(299, 199) = 0x81234567;
  expect_right(call);
}

TEST_P(Limbs, SumsWrap) {
  auto call = make_call<std::uint32_t>({Op::gemm, 2, 3, 300'000}, random_);
  call.a.fill(255);
  call.b.fill(255);
  expect_right(call);
}

INSTANTIATE_TEST_SUITE_P(Wgmma, Limbs,
                         testing::ValuesIn(forced_subjects_of("limbs", ScalarType::i32)),
                         subject_name);
INSTANTIATE_TEST_SUITE_P(Mma, Limbs, testing::ValuesIn(forced_subjects_of("imma", ScalarType::i32)),
                         subject_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Limbs);

} // namespace
} // namespace tilemul::test
