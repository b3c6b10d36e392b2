// The public functions on Views of Kokkos::complex and std::complex.

#include <library/interface/support.hpp>

#include <gmock/gmock.h>

#include <complex>

namespace tilemul::test {
namespace {

template <class Value>
class ComplexViews : public testing::Test {
protected:
  using Matrix = Kokkos::View<Value **, Kokkos::HostSpace>;

  ComplexViews() {
    a_(0, 0) = Value(1, 2);
    a_(1, 0) = Value(3, -1);
  }

  void expect_c(std::initializer_list<Value> by_rows) const {
    for (int entry = 0; entry < 4; ++entry)
      EXPECT_TRUE(c_(entry / 2, entry % 2) == by_rows.begin()[entry]) << "entry " << entry;
  }

  Matrix const a_{"a", 2, 1};
  Matrix const c_{"c", 2, 2};
};

using ComplexTypes = testing::Types<Kokkos::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(ComplexViews, ComplexTypes, );

TYPED_TEST(ComplexViews, GemmConjugatesOnlyForModeC) {
  gemm("N", "T", 1, this->a_, this->a_, 0, this->c_);
  this->expect_c({{-3, 4}, {5, 5}, {5, 5}, {8, -6}});
  gemm("N", "C", {0, 1}, this->a_, this->a_, {2, 0}, this->c_);
  this->expect_c({{-6, 13}, {3, 11}, {17, 11}, {16, -2}});
}

TYPED_TEST(ComplexViews, AatIsSymmetricAndAahHermitian) {
  aat("N", 1, this->a_, 0, this->c_);
  this->expect_c({{-3, 4}, {5, 5}, {5, 5}, {8, -6}});
  aah("N", 2, this->a_, 0, this->c_);
  this->expect_c({{10, 0}, {2, 14}, {2, -14}, {20, 0}});
  offload_aah("N", 1, this->a_, -1, this->c_);
  this->expect_c({{-5, 0}, {-1, -7}, {-1, 7}, {-10, 0}});
}

TYPED_TEST(ComplexViews, AahRefusesAPlainTranspose) {
  EXPECT_THAT([&] { aah("T", 1, this->c_, 0, typename TestFixture::Matrix("d", 2, 2)); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("call aat")));
}

TEST(RealViews, AahIsAat) {
  Kokkos::DefaultExecutionSpace const space;
  Kokkos::View<std::int32_t **> const a("a", 9, 5);
  Kokkos::View<std::int32_t **> const c("c", 9, 9);
  fill(space, a, Operand::left);
  aah(space, "N", 1, a, 0, c);
  EXPECT_EQ(wrong_entries(space, c, 5, Product::aat), 0);
}

} // namespace
} // namespace tilemul::test
