// `tilemul soak` in one process, and what else needs no launcher.

#include <app/cluster/support.hpp>

#include <csignal>
#include <thread>

namespace tilemul::test {
namespace {

using Soak = InFolder;

std::string const short_soak = "soak --duration 0.3s --interval 0.1 -o r.jsonl" + small_product;

std::uint64_t corrupt_products(app::Run const &run) {
  std::uint64_t count = 0;
  for (app::Sample const &sample : run.samples)
    count += sample.corrupt;
  return count;
}

TEST_F(Soak, PassesOnEveryBackendAndType) {
  for (std::string const &backend : built_backends())
    for (char const *type : {"f32", "f64", "i32", "cf64", "f16", "bf16", "i8"}) {
      std::string const flags = " --backend " + backend + " --type " + type;
      Outcome const outcome = run("soak --duration 0.2 --size 129x67x300 -o r.jsonl" + flags);
      EXPECT_EQ(outcome.exit_code, 0) << flags << outcome.err;
      EXPECT_EQ(last_line(outcome), "RESULT PASS ok=1 wrong=0 error=0 skipped=0");
      EXPECT_EQ(saved().cases.at(0).gpu_uuid.empty(), backend != "cuda");
    }
}

TEST_F(Soak, SamplesAddUpToItsCase) {
  ASSERT_EQ(run(short_soak + " -o r.html").exit_code, 0);
  app::Run const soak = saved();
  EXPECT_EQ(soak.record.mode, "soak");
  EXPECT_EQ(soak.record.planned, 1U);
  std::uint64_t products = 0;
  double elapsed = 0;
  for (app::Sample const &sample : soak.samples) {
    EXPECT_GT(sample.elapsed, elapsed);
    EXPECT_GT(sample.gflops, 0);
    EXPECT_EQ(sample.host, soak.record.host);
    elapsed = *sample.elapsed;
    products += sample.products;
  }
  EXPECT_GE(elapsed, 0.29);
  EXPECT_LE(soak.samples.size(), 3U);
  EXPECT_EQ(soak.cases.at(0).repeats, products);
  EXPECT_LE(soak.cases.at(0).error_ratio, 1);
  EXPECT_THAT(read_file(folder_ / "r.html"), HasSubstr("Each rank over time"));
}

TEST_F(Soak, CountsIntegerOperationsAsSuch) {
  Outcome const outcome =
      run("soak --duration 0.1 --backend serial --size 24 --type i32 -o r.html");
  for (std::string const &text : {outcome.out, read_file(folder_ / "r.html")})
    EXPECT_THAT(text, HasSubstr("rates in GOP/s"));
}

TEST_F(Soak, FindsTheLastBitOfOneProduct) {
  Outcome const outcome =
      run(short_soak, faulty("FAULT=flip FAULT_BIT=1344 FAULT_FROM=5 FAULT_TO=5"));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("product 5: entry (1, 2) has the bits"));
  EXPECT_EQ(corrupt_products(saved()), 1U);
  EXPECT_EQ(saved().cases.at(0).status, Status::wrong);
}

TEST_F(Soak, FindsTheLowWordOfADouble) {
  Outcome const outcome = run("soak --duration 0.3 --backend serial --size 24x40x32",
                              faulty("FAULT=flip FAULT_BIT=192 FAULT_FROM=3 FAULT_TO=3"));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("product 3: entry (0, 3) has the bits"));
}

TEST_F(Soak, DoesNotTakeAWrongFirstProductForItsStandard) {
  // The same fault every time: all products are equal, and none is right.
  Outcome const outcome =
      run(short_soak + " --wide", faulty("FAULT=flip FAULT_BIT=31 FAULT_SKIP=1"));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, ContainsRegex("product 1: entry .0, 0. is .* away from the reference"));
  EXPECT_EQ(corrupt_products(saved()), saved().cases.at(0).repeats);
}

TEST_F(Soak, KeepsItsSamplesWhenKilled) {
  Process soak(
      arguments("soak --duration 1h --interval 0.05 -o " + folder_ / "r.jsonl" + small_product));
  for (int tries = 0; tries < 3000 && lines_of(read_file(folder_ / "r.jsonl")).size() < 4; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  soak.signal(SIGKILL);
  soak.wait();
  EXPECT_GE(saved().samples.size(), 2U);
  EXPECT_THAT(run("report r.jsonl").out, HasSubstr("Each rank over time"));
}

TEST_F(Soak, NamesWhatItRefuses) {
  for (auto const &[flags, code, text] :
       {std::tuple("--duration 10min", 2, "--duration: '10min' is not a time"),
        {"--duration 0", 2, "--duration"},
        {"--duration nan", 2, "--duration"},
        {"--interval=-1s", 2, "--interval"},
        {"--rank-timeout 1e30h", 2, "--rank-timeout"},
        {"--size 64:256:x2", 2, "one size"},
        {"--size 3000000", 3, "are available"},
        {"-o no/such/r.jsonl", 3, "cannot write"}}) {
    Outcome const outcome = run(std::string("soak ") + flags);
    EXPECT_EQ(outcome.exit_code, code) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(text));
  }
}

TEST_F(Soak, NeedsNoMpiInABatchScript) {
  Outcome const outcome = run(short_soak, "export SLURM_NTASKS=8 SLURM_PROCID=0 LD_DEBUG=files");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("file=libc.so"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("libmpi")));
}

TEST_F(Soak, SaysWhenALauncherLeavesRanksOnTheirOwn) {
  for (char const *setup :
       {"export SLURM_STEP_NUM_TASKS=8 SLURM_PROCID=0",
        "export FLUX_JOB_SIZE=8 FLUX_TASK_RANK=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1"}) {
    Outcome const outcome = run(short_soak, setup);
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_THAT(outcome.err, HasSubstr("each of the 8 ranks runs on its own")) << setup;
  }
}

} // namespace
} // namespace tilemul::test
