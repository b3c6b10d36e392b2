// The BLAS in a program that starts and ends Kokkos itself.

#include <blas/interface.hpp>

#include <tilemul/cpu/team.hpp>

#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

#include <atomic>

namespace tilemul::test {
namespace {

TEST(WithKokkos, BeforeDuringAndAfterIt) {
  ExactProduct const product({Op::gemm, 1024, 1024, 1024}); // would go to a GPU
  EXPECT_TRUE(product.comes_out_right());
  ASSERT_FALSE(Kokkos::is_initialized());

  Kokkos::initialize();
  EXPECT_TRUE(product.comes_out_right());
  std::atomic<int> right{0};
  auto const multiply = [&](Index /*item*/) { right += product.comes_out_right(); };
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 4),
                       detail::cpu::Task(multiply));
  EXPECT_EQ(right, 4);
  Kokkos::finalize();

  EXPECT_TRUE(product.comes_out_right());
}

} // namespace
} // namespace tilemul::test
