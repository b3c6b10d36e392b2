// Threads and memory.

#include <library/cpu/engine_model.hpp>
#include <library/cpu/support.hpp>
#include <library/support/oracle.hpp>

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/multiply.hpp>
#include <tilemul/cpu/work_stealing.hpp>
#include <tilemul/cpu/workspace.hpp>

#include <gtest/gtest.h>

#include <atomic>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

namespace tilemul::test {
namespace {

using namespace detail::cpu;

/// Workers that run one after another, as Kokkos runs them inside a parallel region.
class SequentialTeam final : public Team {
public:
  int size() const override { return 4; }

  void launch(int workers, Task task) const override {
    ++launches;
    while (workers-- > 0)
      task(workers);
  }

  mutable int launches = 0;
};

void expect_each_item_once(Team const &team, int workers, Index count) {
  std::vector<std::atomic<int>> visits(count);
  parallel_for_each(team, workers, count, [&](Index item) { ++visits[item]; });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count) << workers << " workers";
}

TEST(ParallelForEach, RunsEachItemOnce) {
  for (int const workers : {1, 3, 16, 200})
    for (Index const count : {0, 1, 16, 1001}) {
      expect_each_item_once(ThreadTeam(workers), workers, count);
      expect_each_item_once(SequentialTeam(), workers, count);
    }
}

TEST(WorkStealingQueue, CoversEachIndexOnceOnALargeTeam) {
  constexpr int workers = 300;
  std::vector<std::atomic<int>> visits(100003);
  WorkStealingQueue queue(workers, static_cast<Index>(visits.size()), {6, 7, 21});
  ThreadTeam(workers).launch(workers, [&](Index worker) {
    queue.run(worker, [&](Range chunk) {
      for (Index i = chunk.begin; i < chunk.end; ++i)
        ++visits[i];
    });
  });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), visits.size());
}

TEST(WorkStealingQueue, AnEarlyWorkerStealsOnlyWhereEnoughIsLeft) {
  auto const taken_by_first = [](Index min_to_steal) {
    WorkStealingQueue queue(2, 200, {4, 1, min_to_steal});
    Index taken = 0;
    queue.run(0, [&](Range chunk) { taken += chunk.size(); });
    return taken;
  };
  EXPECT_EQ(taken_by_first(100), 200);
  EXPECT_EQ(taken_by_first(101), 100);
}

TEST(Workspace, IsReusedButNeverShared) {
  char const *const first = Workspace(1 << 20).data<char>();
  Workspace const again(1000);
  EXPECT_EQ(again.data<char>(), first);
  EXPECT_NE(Workspace(1000).data<char>(), first);
}

/// The bytes that a product leaves in the pool.
std::size_t workspace_for(Setup const &setup, Team const &team) {
  Random random(1);
  Call<double> call = make_call<double>(setup, random);
  Workspace::release_idle();
  multiply({choose_isa(""), {32 << 10, 1 << 20}}, team, problem_of(call, call.c));
  return Workspace::release_idle();
}

TEST(Workspace, SmallProductsTakeNeitherMemoryNorThreads) {
  SequentialTeam const team;
  EXPECT_EQ(workspace_for({Op::gemm, 24, 24, 24, true, true}, team), 0U);
  EXPECT_EQ(team.launches, 0);
  EXPECT_EQ(workspace_for({Op::gemm, 20000, 32, 32}, team), 0U);
  EXPECT_GT(team.launches, 0);
}

TEST(Workspace, StaysBoundedAsAProductGrows) {
  Random random(1);
  for (auto const &[m, n] : {std::pair{100000, 8}, {8, 100000}}) {
    Call<float> call = make_call<float>({Op::gemm, m, n, 30}, random);
    Workspace::release_idle();
    // Were they packed whole, the panels would not fit one huge page.
    EXPECT_TRUE(multiply_packed({{choose_isa(""), {1 << 10, 8 << 10}}, SequentialTeam(), 4},
                                problem_of(call, call.c)));
    EXPECT_EQ(Workspace::release_idle(), 2U << 20);
  }
}

/// Exits with 0 if the product is right although no workspace can be had.
void multiply_short_of_memory(Call<float> const &call) {
  Matrix<float> c = call.c;
  Machine const &machine = this_machine();
  Workspace::release_idle();
  rlimit old{};
  getrlimit(RLIMIT_AS, &old);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit const tight{pages * sysconf(_SC_PAGESIZE) + (1 << 20), old.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  bool const is_short = Workspace(1).data<char>() == nullptr;
  multiply(machine, SequentialTeam(), problem_of(call, c));
  setrlimit(RLIMIT_AS, &old);
  std::_Exit(is_short && find_fault(call, c).empty() ? 0 : 1);
}

/// Exits with 0 if a narrow product without a workspace gives up, and leaves C as it was.
void multiply_narrow_short_of_memory(Machine const &machine, Call<scalars::i8> const &call) {
  Matrix<scalars::i32> c = call.c;
  rlimit const none{0, 0};
  setrlimit(RLIMIT_AS, &none);
  bool const gives_up = !multiply_narrow(machine, SequentialTeam(), call.writing_to(c));
  std::_Exit(gives_up && same_bits(c, call.c) ? 0 : 1);
}

/// Exits with 0 if the product is right although the thread cannot even have its buffer.
void multiply_with_a_full_heap(Call<float> const &call) {
  Matrix<float> c = call.c;
  Machine const &machine = this_machine();
  rlimit old{};
  getrlimit(RLIMIT_AS, &old);
  rlimit const none{0, old.rlim_max};
  setrlimit(RLIMIT_AS, &none);
  for (void *volatile block = &c; block != nullptr;)
    block = std::malloc(1024); // NOLINT(clang-analyzer-unix.Malloc): the process ends below
  bool const is_short = thread_buffer() == nullptr;
  multiply(machine, SequentialTeam(), problem_of(call, c));
  setrlimit(RLIMIT_AS, &old);
  std::_Exit(is_short && find_fault(call, c).empty() ? 0 : 1);
}

TEST(WorkspaceDeathTest, AProductIsRightWithoutIt) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer aborts when memory is short";
#endif
  testing::GTEST_FLAG(death_test_style) = "threadsafe"; // a fresh heap has nothing to spare
  Random random(1);
  for (test::Setup const &setup : {test::Setup{Op::gemm, 700, 700, 90}, {Op::aat, 20, 20, 30000}})
    EXPECT_EXIT(multiply_short_of_memory(make_call<float>(setup, random)),
                testing::ExitedWithCode(0), "");
  for (Op const op : {Op::gemm, Op::aat})
    EXPECT_EXIT(
        multiply_with_a_full_heap(make_call<float>({op, 150, 150, 90, false, true}, random)),
        testing::ExitedWithCode(0), "");
}

TEST(WorkspaceDeathTest, ANarrowProductWritesNothingWithoutIt) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer aborts when memory is short";
#endif
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  Random random(1);
  auto const call = make_call<scalars::i8>({Op::gemm, 70, 70, 70}, random);
  for (Engine const *const engine : {&modelled_amx, static_cast<Engine const *>(nullptr)})
    EXPECT_EXIT(
        multiply_narrow_short_of_memory({choose_isa(""), detect_caches(), {{engine}}}, call),
        testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace tilemul::test
