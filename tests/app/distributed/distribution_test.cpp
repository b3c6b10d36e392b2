// What needs no MPI.

#include <app/distributed/distribution.hpp>
#include <app/machine/gpus.hpp>
#include <app/support/process.hpp>

#include <gmock/gmock.h>

namespace tilemul::app::distributed {
namespace {

TEST(Distribution, EveryIndexHasOneOwnerAndOnePlace) {
  for (Index const extent : {1, 5, 12, 13, 29})
    for (int const owners : {1, 2, 3, 6})
      for (int me = 0; me < owners; ++me) {
        BlockCyclic const mine{extent, 4, owners, me};
        Index found = 0;
        for (Index global = 0; global < extent; ++global)
          if (mine.is_mine(global)) {
            EXPECT_EQ(mine.local(global), found);
            EXPECT_EQ(mine.global(found++), global);
          }
        EXPECT_EQ(mine.count(), found);
      }
}

TEST(Distribution, TheGridFollowsTheShapeOfTheProduct) {
  auto const grid = [](int ranks, Index m, Index n) {
    return std::pair(choose_grid(ranks, m, n).rows, choose_grid(ranks, m, n).cols);
  };
  EXPECT_EQ(grid(16, 1000, 1000), std::pair(4, 4));
  EXPECT_EQ(grid(6, 1000, 1000), std::pair(2, 3));
  EXPECT_EQ(grid(7, 1000, 1000), std::pair(1, 7));
  EXPECT_EQ(grid(16, 1'000'000, 32), std::pair(16, 1));
}

TEST(Distribution, ANarrowMatrixIsSpreadToo) {
  BlockCyclic const columns{32, choose_block({1, 2}, 32), 2, 0};
  EXPECT_EQ(columns.count(), 16);
}

TEST(Distribution, RanksTakeTheVisibleGpusInTurn) {
  EXPECT_EQ(gpu_for("4,GPU-ab,6", 1), "GPU-ab");
  EXPECT_EQ(gpu_for("4,GPU-ab,6", 3), "4");
  EXPECT_EQ(gpu_for("2", 5), "2");
}

TEST(Distribution, EachLaunchersLocalRankPicksAGpu) {
  for (char const *name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",
                           "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    auto const exit_with_gpu = [&] {
      clearenv();
      setenv("CUDA_VISIBLE_DEVICES", "4,5,6", 1);
      setenv("SLURM_LOCALID", "0", 1); // of the job that the launcher runs in
      setenv(name, "2", 1);
      take_own_gpu();
      std::_Exit(std::atoi(std::getenv("CUDA_VISIBLE_DEVICES")));
    };
    EXPECT_EXIT(exit_with_gpu(), testing::ExitedWithCode(6), "") << name;
  }
}

TEST(Distribution, WithoutItsExecutableTheCommandSaysHowToBuildIt) {
  test::TemporaryFolder const folder;
  for (char const *const program : {"bin/tilemul", "bin/tilemul-cuda"})
    if (exists(test::build_tree() / program))
      std::filesystem::copy(test::build_tree() / program, folder.path());
  test::Outcome const outcome = test::run_tilemul(
      {"distributed"},
      {"", "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:" + (test::build_tree() / "lib").string() +
               "; exec " + folder / "tilemul" + " \"$@\""});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, testing::HasSubstr("TILEMUL_ENABLE_SCALAPACK"));
}

} // namespace
} // namespace tilemul::app::distributed
