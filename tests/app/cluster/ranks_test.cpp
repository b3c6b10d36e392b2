// compare and soak under an MPI launcher.

#include <app/cluster/support.hpp>
#include <app/machine/topology.hpp>

#include <cstdlib>

namespace tilemul::test {
namespace {

using testing::ElementsAre;

std::string const one_case = "compare --op gemm --kernel tuned --repeat 3" + small_product;

class Ranks : public InFolder {
protected:
  void SetUp() override {
    if (std::getenv("TILEMUL_MPIEXEC") == nullptr)
      GTEST_SKIP() << "run this through private_mpi.sh, or set TILEMUL_MPIEXEC to a launcher";
  }

  /// Rank `odd_rank` runs `setup` first. With `own_hosts`, rank N is on the host nodeN.
  Outcome launch(int ranks, std::string const &line, int odd_rank = 0,
                 std::string const &setup = ":", bool own_hosts = true) const {
    write_file(folder_ / "rank.sh", "rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}\n" +
                                        std::string(own_hosts ? "hostname node$rank\n" : "") +
                                        "if [ $rank = " + std::to_string(odd_rank) + " ]; then " +
                                        setup + "; fi\nexec \"$@\"\n");
    return run(line, "unset OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES\n"
                     "exec $TILEMUL_MPIEXEC --bind-to none -n " +
                         std::to_string(ranks) + R"( unshare --uts sh rank.sh "$0" "$@")");
  }
};

TEST_F(Ranks, WriteOneFileAndOneSummary) {
  Outcome const outcome = launch(3, "compare --kernel naive,tuned --size 40,50 --backend serial "
                                    "--repeat 1 -o r.jsonl -o r.csv");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(last_line(outcome), "RESULT PASS ok=24 wrong=0 error=0 skipped=0");
  EXPECT_EQ(occurrences(outcome.out, "RESULT"), 1U);
  EXPECT_EQ(occurrences(outcome.out, " 3/3 "), 8U);
  EXPECT_THAT(saved().record.hosts, ElementsAre("node0", "node1", "node2"));
  for (CaseRecord const &record : saved().cases)
    EXPECT_EQ(record.host, "node" + std::to_string(record.rank));
  EXPECT_EQ(lines_of(read_file(folder_ / "r.csv")).size(), 25U);
}

TEST_F(Ranks, AskMpiForASizeThatTheLauncherDoesNotTell) {
  Outcome const outcome =
      launch(3, one_case + " -o r.jsonl", 1, "unset OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.out, "RESULT"), 1U);
  EXPECT_THAT(saved().record.hosts, ElementsAre("node0", "node1", "node2"));
}

TEST_F(Ranks, WriteAFileEachIfNobodyKnowsTheSize) {
  for (std::string const rank : {"0", "1"}) {
    Outcome const outcome = run(one_case + " -o r.jsonl", "export PALS_RANKID=" + rank);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(occurrences(outcome.err, "each rank runs on its own"), rank == "1" ? 1U : 0U);
  }
  EXPECT_THAT(read_file(folder_ / "r.jsonl"), HasSubstr(R"("rank":0)"));
  EXPECT_THAT(read_file(folder_ / "r.rank1.jsonl"), HasSubstr(R"("rank":1)"));
}

TEST_F(Ranks, NameTheWrongOne) {
  Outcome const outcome = launch(3, one_case, 2, faulty("FAULT=flip FAULT_BIT=31"));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("wrong: rank 2 on node2: serial tuned: entry (0, 0)"));
  EXPECT_EQ(last_line(outcome), "RESULT FAIL ok=2 wrong=1 error=0 skipped=0");
}

TEST_F(Ranks, EachMustMeetTheRequirement) {
  // The slow rank cannot pass 0.0025 GFLOP/s.
  Outcome const outcome = launch(3, one_case + " --require-gflops 0.003", 1, faulty("FAULT=slow"));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("short: rank 1 on node1: gemm"));
  EXPECT_EQ(occurrences(outcome.out, "\nBEST "), 1U);
  EXPECT_EQ(last_line(outcome), "RESULT FAIL ok=3 wrong=0 error=0 skipped=0");
}

TEST_F(Ranks, NameTheSlowOne) {
  Outcome const outcome = launch(3, one_case, 1, faulty("FAULT=slow"));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("slow: rank 1 on node1"));
}

TEST_F(Ranks, NameTheOneThatCorruptsASoak) {
  Outcome const outcome = launch(3, "soak --duration 0.6 --interval 0.2 -o r.jsonl" + small_product,
                                 1, faulty("FAULT=flip FAULT_FROM=4 FAULT_TO=4"));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("corrupt: rank 1 on node1: 1 of "));
  EXPECT_EQ(last_line(outcome), "RESULT FAIL ok=2 wrong=1 error=0 skipped=0");
  for (CaseRecord const &record : saved().cases)
    EXPECT_EQ(record.status == Status::wrong, record.rank == 1);
}

TEST_F(Ranks, DivideTheCoresOfAHost) {
  int const cores = static_cast<int>(app::topology().own_cores().size());
  if (cores < 2 || !has_backend("openmp"))
    GTEST_SKIP() << "this takes two cores and OpenMP";
  Outcome const outcome = launch(
      2, "compare --backend openmp --kernel tuned --size 40 --repeat 1 -o r.jsonl", 0, ":", false);
  EXPECT_THAT(outcome.err, Not(HasSubstr("share a core")));
  for (CaseRecord const &record : saved().cases)
    EXPECT_EQ(record.what.threads, cores / 2 * app::topology().own_cores().begin()->second.size());
}

TEST_F(Ranks, WarnOfASharedCore) {
  std::string const cpu = std::to_string(app::topology().own_cores().begin()->second.front());
  Outcome const outcome = launch(2, one_case, 1, "set -- taskset -c " + cpu + " \"$@\"", false);
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, ContainsRegex("rank 0 on .*, rank 1 on .* share a core"));
}

TEST_F(Ranks, ResumeWhatEachLacks) {
  std::string const line = one_case + " --size 20 --resume -o r.jsonl";
  ASSERT_EQ(launch(2, line).exit_code, 0);
  std::string const whole = read_file(folder_ / "r.jsonl");
  std::string const but_last = whole.substr(0, whole.rfind('{'));
  write_file(folder_ / "r.jsonl", but_last);
  EXPECT_THAT(run("report r.jsonl").out, HasSubstr("incomplete: 3 of 4"));

  EXPECT_EQ(last_line(launch(2, line)), "RESULT PASS ok=4 wrong=0 error=0 skipped=0");
  EXPECT_THAT(read_file(folder_ / "r.jsonl"), testing::StartsWith(but_last));
  EXPECT_EQ(lines_of(read_file(folder_ / "r.jsonl")).size(), 6U); // with the resumption's own line
  EXPECT_EQ(saved().cases.size(), 4U);
  EXPECT_EQ(saved().planned(), 4U);

  Outcome const elsewhere = launch(2, line, 1, "hostname other");
  EXPECT_EQ(elsewhere.exit_code, 2);
  EXPECT_THAT(elsewhere.err, HasSubstr("ranks on 'node0 node1', and this run has 'node0 other'"));
}

TEST_F(Ranks, SayACommonFailureOnce) {
  Outcome const outcome = launch(3, "compare --type f8");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_EQ(occurrences(outcome.err, "tilemul: --type: 'f8'"), 1U) << outcome.err;
}

TEST_F(Ranks, StopWhenOneFails) {
  Outcome const first = launch(2, one_case + " -o no/such/r.jsonl");
  EXPECT_EQ(first.exit_code, 3);
  EXPECT_THAT(first.err, HasSubstr("rank 0 on node0: cannot write"));

  Outcome const other = launch(3, one_case, 2, R"(set -- "$@" --size 7)");
  EXPECT_EQ(other.exit_code, 2);
  EXPECT_THAT(other.err, HasSubstr("rank 2 on node2: its cases are not those of rank 0"));
}

TEST_F(Ranks, StopWhenOneDies) {
  Outcome const outcome = launch(2, "soak --duration 1h" + small_product, 1, faulty("FAULT=crash"));
  EXPECT_NE(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out + outcome.err,
              testing::AnyOf(HasSubstr("rank 1"), HasSubstr("signal 9")));
}

TEST_F(Ranks, NameTheOneThatHangs) {
  for (int const rank : {0, 1}) {
    Outcome const outcome = launch(2, one_case + " --rank-timeout 4s", rank, faulty("FAULT=hang"));
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_THAT(outcome.err, HasSubstr("no answer from rank " + std::to_string(rank)));
  }
}

} // namespace
} // namespace tilemul::test
