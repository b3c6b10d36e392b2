// Inputs of 16 and 8 bits, through the public functions.

#include <library/interface/support.hpp>

namespace tilemul::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

/// Stands in for a type that this Kokkos lacks.
template <class Candidate, class Otherwise>
using Or = std::conditional_t<sizeof(Candidate) == 2, Candidate, Otherwise>;

template <class Input>
class Narrow : public testing::Test {
protected:
  using Output = std::conditional_t<std::is_integral_v<Input>, std::int32_t, float>;
  static constexpr Index k = 76;

  Narrow() {
    fill(space_, a_, Operand::left);
    fill(space_, b_, Operand::right);
  }

  Space space_;
  Kokkos::View<Input **, Kokkos::LayoutRight> a_{"a", 70, k};
  Kokkos::View<Input **, Kokkos::LayoutLeft> b_{"b", k, 70};
  Kokkos::View<Output **, Kokkos::LayoutRight> c_{"c", 70, 70};
};

using Inputs = testing::Types<half, bfloat16, std::int8_t, Or<detail::KokkosHalf, half>,
                              Or<detail::KokkosBfloat16, bfloat16>>;
TYPED_TEST_SUITE(Narrow, Inputs, );

TYPED_TEST(Narrow, EveryKernelSumsInTheWiderType) {
  for (Kernel const kernel : everywhere_kernels) {
    spoil(this->space_, this->c_);
    gemm("N", "N", 1, this->a_, this->b_, 0, this->c_, {kernel});
    EXPECT_EQ(wrong_entries(this->space_, this->c_, this->k), 0);
    aat("N", 1, this->a_, 0, this->c_, {kernel});
    EXPECT_EQ(wrong_entries(this->space_, this->c_, this->k, Product::aat), 0);
  }
  Kokkos::deep_copy(this->a_, TypeParam(-127));
  for (Kernel const kernel : everywhere_kernels) {
    aat("N", 1, this->a_, 0, this->c_, {kernel});
    EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), this->c_)(69, 3),
              127 * 127 * this->k);
  }
}

TYPED_TEST(Narrow, ProductsMayBeOffloaded) {
  auto const a = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), this->a_);
  auto const b = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), this->b_);
  auto const c = Kokkos::create_mirror(this->c_);
  offload_gemm("N", "N", 1, a, b, 0, c);
  Kokkos::deep_copy(this->c_, c);
  EXPECT_EQ(wrong_entries(this->space_, this->c_, this->k), 0);
}

TYPED_TEST(Narrow, ProductsMayBeBatched) {
  // Two halves of A, each times the same B.
  Kokkos::View<TypeParam ***, Kokkos::LayoutRight> const a(this->a_.data(), 2, 35, this->k);
  Kokkos::View<typename TestFixture::Output ***, Kokkos::LayoutRight> const c(this->c_.data(), 2,
                                                                              35, 70);
  batched_gemm("N", "N", 1, a, this->b_, 0, c);
  EXPECT_EQ(wrong_entries(this->space_, this->c_, this->k), 0);
}

} // namespace
} // namespace tilemul::test
