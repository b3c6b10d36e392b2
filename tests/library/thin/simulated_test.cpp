// The GPU's kernels for thin and batched products, on a team of the host's threads. This checks
// their planners and their index arithmetic without a GPU, and under the sanitizers.

#include <library/support/batch.hpp>

#include <tilemul/core/constants.hpp>
#include <tilemul/core/prologue.hpp>
#include <tilemul/thin/axpy.hpp>
#include <tilemul/thin/gemv.hpp>
#include <tilemul/thin/interleaved.hpp>
#include <tilemul/thin/streaming/planner.hpp>
#include <tilemul/thin/streaming/portable_engine.hpp>
#include <tilemul/thin/streaming/run.hpp>

#include <gtest/gtest.h>

#include <pthread.h>

#include <thread>

namespace tilemul::test {
namespace {

namespace thin = detail::thin;
namespace streaming = detail::streaming;

struct SimulatedTeam {
  int rank;
  int size;
  int number;
  int teams;
  pthread_barrier_t *barrier;

  int team_rank() const { return rank; }
  int team_size() const { return size; }
  int league_rank() const { return number; }
  int league_size() const { return teams; }
  void team_barrier() const { pthread_barrier_wait(barrier); }
};

/// Runs the teams one after another. Each finds poison in its scratch.
template <class T>
auto launcher(int team_size) {
  return [team_size](auto const &kernel, int teams, int scratch_entries) {
    std::vector scratch(teams, std::vector<T>(scratch_entries, poison<T>()));
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, team_size);
    std::vector<std::thread> threads;
    threads.reserve(team_size);
    for (int rank = 0; rank < team_size; ++rank)
      threads.emplace_back([&, rank] {
        for (int number = 0; number < teams; ++number)
          kernel(SimulatedTeam{rank, team_size, number, teams, &barrier}, scratch[number].data());
      });
    for (std::thread &thread : threads)
      thread.join();
    pthread_barrier_destroy(&barrier);
  };
}

/// Small teams with little scratch, so that small problems have many boxes.
template <class T>
constexpr streaming::Geometry geometry = [] {
  streaming::Geometry small = streaming::portable_geometry(sizeof(T), 6 << 10);
  small.threads = 32;
  return small;
}();

template <class T>
class Simulated : public testing::Test {
protected:
  template <class Multiply>
  void expect_right(BatchedCall<T> const &batch, Multiply const &multiply) {
    Packed<T> c = batch.c;
    detail::with_prologue(
        batch.problem(batch.a.storage.data(), batch.b.storage.data(), c.storage.data()),
        [](auto const &diagonals) { // no call has alpha = 0, so these are all that is scaled
          for (Index matrix = 0; matrix < diagonals.batch.count; ++matrix)
            for (Index i = 0; i < diagonals.m(); ++i)
              diagonals[matrix].c(i, 0) = 0;
        },
        [&](detail::Problem<T> const &problem) {
          multiply(problem);
          return Plan{};
        });
    EXPECT_EQ(batch.find_fault(c), "");
  }

  BatchedCall<T> with_long_sums(Op op, Index m, Index n) {
    auto const coin = [&] { return random_() % 2 == 0; };
    Call<T> call = make_call<T>({op, m, n, between(500, 5000), coin(), coin()}, random_);
    call.alpha = 3;
    call.beta = coin() ? 2 : 0;
    return batch_like(call, between(1, 2), random_);
  }

  Index between(Index low, Index high) { return low + Index(random_() % (high - low + 1)); }

  Random random_{7};
};

using Scalars = testing::Types<scalars::f32, scalars::cf64>;
TYPED_TEST_SUITE(Simulated, Scalars);

TYPED_TEST(Simulated, Streaming) {
  using T = TypeParam;
  int split = 0;
  auto const multiply = [&](detail::Problem<T> const &problem) {
    streaming::Layout const layout =
        streaming::choose_layout(streaming::request_for(problem, SIZE_MAX), geometry<T>,
                                 {1, 64 << 10})
            .value();
    EXPECT_LE(layout.scratch_entries * sizeof(T), geometry<T>.scratch_bytes);
    split += layout.splits() > 1 ? 1 : 0;
    std::vector<T> workspace(thin::workspace_bytes(problem, layout.splits()) / sizeof(T));
    streaming::run<streaming::PortableEngine<T, geometry<T>>>(problem, layout, workspace.data(),
                                                              launcher<T>(layout.team_size));
  };
  auto const check = [&](BatchedCall<T> const &batch) {
    constexpr Index largest_symmetric = 12; // that fits the scratch of such a small team
    if (batch.calls[0].op == Op::gemm || batch.calls[0].c.rows() <= largest_symmetric)
      this->expect_right(batch, multiply);
  };
  for (int trial = 0; trial < 20 && !this->HasFailure(); ++trial) {
    check(random_batch<T>(this->random_, 9, 60));
    check(random_batch<T>(this->random_, 40, 2));
    check(this->with_long_sums(trial % 2 == 0 ? Op::gemm : Op::aat, this->between(1, 4), 3));
  }
  EXPECT_GT(split, 0);
}

TYPED_TEST(Simulated, Gemv) {
  using T = TypeParam;
  int split = 0;
  for (int trial = 0; trial < 12; ++trial)
    this->expect_right(
        this->with_long_sums(Op::gemm, this->between(1, trial < 8 ? 5 : 70), 1),
        [&](detail::Problem<T> const &problem) {
          thin::GemvKernel<T> kernel(problem.n() == 1 ? problem : problem.transposed(), 1,
                                     SIZE_MAX);
          split += kernel.splits() > 1 ? 1 : 0;
          std::vector<T> workspace(thin::workspace_bytes(problem, kernel.splits()) / sizeof(T));
          kernel.run(workspace.data(), launcher<T>(kernel.team_size));
        });
  EXPECT_GT(split, 0);
}

TYPED_TEST(Simulated, TallGemv) {
  using T = TypeParam;
  this->expect_right(this->with_long_sums(Op::gemm, 37, 1), [](detail::Problem<T> const &problem) {
    for (Index matrix = 0; matrix < problem.batch.count; ++matrix) {
      thin::TallGemvKernel<T> const kernel{problem.n() == 1 ? problem[matrix]
                                                            : problem[matrix].transposed()};
      for (Index i = 0; i < kernel.problem.m(); ++i)
        kernel(i);
    }
  });
}

TEST(TallGemv, SuitsOnlyOneColumnMajorMatrixWithManyRows) {
  auto const suits = [](Index m, bool is_row_major, Index count) {
    constexpr Index k = 64;
    constexpr int processors = 200;
    detail::Problem<float> problem{1,
                                   {nullptr, m, k, is_row_major ? k : 1, is_row_major ? 1 : m},
                                   {nullptr, k, 1, 1, 1},
                                   0,
                                   {nullptr, m, 1, 1, 1}};
    problem.batch.count = count;
    return thin::TallGemvKernel<float>{problem}.suits(processors);
  };
  EXPECT_TRUE(suits(620'001, false, 1));
  EXPECT_FALSE(suits(620'001, true, 1));
  EXPECT_FALSE(suits(620'001, false, 2));
  EXPECT_FALSE(suits(100'000, false, 1));
}

using SimulatedAxpy = Simulated<scalars::f32>;

TEST_F(SimulatedAxpy, IsRightInBothOrdersOfItsTeams) {
  using T = scalars::f32;
  auto const check = [&](Index m, Index n, Index k, T beta) {
    Call<T> call = make_call<T>({Op::gemm, m, n, k, m % 2 == 0}, random_);
    call.alpha = 3;
    call.beta = beta;
    if (beta != 0)
      call.c.generate([&] { return random_value<T>(random_); });
    Matrix<T> result = call.c;
    detail::Problem<T> const problem = call.writing_to(result);
    ASSERT_TRUE(thin::fits_axpy(problem));
    detail::with_constant(beta != 0, [&](auto reads_c) {
      thin::AxpyKernel<T, decltype(reads_c)::value> const kernel(problem);
      kernel.run(launcher<T>(kernel.team_size));
    });
    EXPECT_EQ(find_fault(call, result), "");
  };
  for (int trial = 0; trial < 12; ++trial)
    check(between(1, 70), between(1, 600), between(1, thin::longest_axpy_sum), T(trial % 2));
  check(33, 33001, 32, 0); // B is too large for the cache
}

TYPED_TEST(Simulated, Interleaved) {
  using T = TypeParam;
  for (int trial = 0; trial < 40; ++trial)
    this->expect_right(random_batch<T>(this->random_, 11, 70), [](auto const &problem) {
      thin::InterleavedKernel<T, 4> const kernel(problem);
      for (Index thread = 0; thread < kernel.threads(); ++thread)
        kernel(thread);
    });
}

TEST(Divisor, AgreesWithDivision) {
  constexpr int largest = std::numeric_limits<int>::max();
  for (int const divisor : {1, 2, 3, 7, 128, 641, 65537, largest / 2 + 2, largest})
    for (int const dividend :
         {0, 1, divisor - 1, divisor, largest / divisor * divisor - 1, largest}) {
      EXPECT_EQ(dividend / detail::Divisor(divisor), dividend / divisor);
      EXPECT_EQ(dividend % detail::Divisor(divisor), dividend % divisor);
    }
}

} // namespace
} // namespace tilemul::test
