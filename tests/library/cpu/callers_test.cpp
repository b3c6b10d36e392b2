// `tuned` on the host's default space, from wherever a program may call it.

#include <library/cpu/support.hpp>
#include <library/support/oracle.hpp>

#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/workspace.hpp>
#include <tilemul/detail/multiply.hpp>

#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

namespace tilemul::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

/// One product that is large enough to pack, with a C for each caller.
struct Products {
  static constexpr int callers = 4;
  Random random{7};
  Call<float> call = make_call<float>({Op::gemm, 700, 690, 90}, random);
  std::vector<Matrix<float>> results{callers, call.c};

  Plan run(Index caller) {
    return detail::multiply(Host(), problem_of(call, results[caller]), Options{});
  }

  void expect_right() const {
    EXPECT_EQ(find_fault(call, results.front()), "");
    for (Matrix<float> const &result : results)
      EXPECT_TRUE(same_bits(result, results.front()));
  }
};

TEST(Callers, ThePathIsTheInstructionSet) {
  EXPECT_EQ(Products().run(0).path, detail::cpu::this_machine().isa.name);
}

TEST(Callers, SeveralThreadsAtOnce) {
  Products products;
  ThreadTeam(Products::callers).launch(Products::callers, [&](Index caller) {
    for (int repeat = 0; repeat < 3; ++repeat)
      products.run(caller);
  });
  products.expect_right();
}

TEST(Callers, InsideAKokkosKernel) {
  Products products;
  auto const run = [&](Index caller) { products.run(caller); };
  Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, Products::callers), detail::cpu::Task(run));
  products.expect_right();
}

/// Hooks run last in, first out, so this one sees what the library's has left.
void multiply_and_finalize() {
  Kokkos::push_finalize_hook([] { std::_Exit(detail::cpu::Workspace::release_idle() != 0); });
  Products().run(0);
  Kokkos::finalize();
}

TEST(CallersDeathTest, FinalizeFreesTheWorkspace) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(multiply_and_finalize(), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace tilemul::test
