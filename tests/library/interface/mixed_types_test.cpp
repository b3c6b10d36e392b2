// A signature whose inputs are narrower than its output needs a row and nothing more, as far as
// the three Kokkos kernels go.

#include <library/interface/support.hpp>

#include <tilemul/portable/blocked/launch.hpp>
#include <tilemul/portable/naive.hpp>
#include <tilemul/portable/tiled.hpp>

template <>
struct tilemul::detail::SignatureOf<std::int16_t> {
  using Accumulator = double;
  using Output = double;
};

namespace tilemul::test {
namespace {

/// One tiling, because each takes long to compile for a GPU.
template <class Space, class T>
void launch_blocked(Space const &space, detail::Problem<T> const &problem) {
  if constexpr (detail::is_host_space<Space>)
    detail::blocked::HostKernel<Space, T>::template launch<4, 4>(space, problem, 64);
  else
    detail::blocked::launch_tiling<64, 4, 4>(space, problem);
}

TEST(MixedTypes, TheKokkosKernelsSumInTheAccumulator) {
  using Space = Kokkos::DefaultExecutionSpace;
  using Input = std::int16_t;
  constexpr Index k = 76;
  Space const space;
  Kokkos::View<Input **, Kokkos::LayoutRight> const a("a", 70, k);
  Kokkos::View<Input **, Kokkos::LayoutRight> const b("b", k, 68);
  Kokkos::View<double **, Kokkos::LayoutRight> const c("c", 70, 68);
  auto const problem = detail::gemm_problem<Input>("N", "N", 1, detail::matrix_ref<Input const>(a),
                                                   detail::matrix_ref<Input const>(b), 0,
                                                   detail::matrix_ref<double>(c));
  auto const expect_right = [&](auto const &multiply) {
    fill(space, a, Operand::left);
    fill(space, b, Operand::right);
    spoil(space, c);
    multiply();
    EXPECT_EQ(wrong_entries(space, c, k), 0);

    constexpr Input large = 30000;
    Kokkos::deep_copy(a, large);
    Kokkos::deep_copy(b, large);
    multiply();
    EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), c)(69, 67),
              double(large) * large * k);
  };
  expect_right([&] { launch(detail::KernelTag<Kernel::naive>{}, space, problem, {}); });
  expect_right([&] { launch(detail::KernelTag<Kernel::tiled>{}, space, problem, {}); });
  expect_right([&] { launch_blocked(space, problem); });
}

} // namespace
} // namespace tilemul::test
