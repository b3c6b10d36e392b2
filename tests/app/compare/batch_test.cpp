// Jobs that are killed, rerun, resumed, or started twice.

#include <app/compare/support.hpp>
#include <app/results/jsonl.hpp>

#include <chrono>
#include <csignal>
#include <thread>

namespace tilemul::test {
namespace {

class Batch : public testing::Test {
protected:
  std::vector<std::string> job(std::string const &flags) const {
    return arguments("--op gemm --kernel tuned --backend serial -o " + results + " " + flags);
  }

  void wait_for_cases(std::size_t count) const {
    for (int tries = 0; occurrences(read_file(results), R"("record":"case")") < count; ++tries) {
      ASSERT_LT(tries, 6000) << "the job makes no progress";
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  app::Cases saved() const { return app::read_runs({results}).front().cases; }

  TemporaryFolder folder;
  std::string const results = folder / "results.jsonl";
};

TEST_F(Batch, AKilledJobKeepsItsCasesAndResumesWithTheRest) {
  for (int const signal : {SIGTERM, SIGKILL}) {
    std::filesystem::remove(results);
    std::string const sweep = "--size 1:60:+1 -o " + folder / "t.csv" + " -o " + folder / "p.md";
    Process running(job(sweep + " --min-time 0.2"));
    wait_for_cases(3);
    running.signal(signal);
    EXPECT_EQ(running.wait().exit_code, 128 + signal);
    std::string const before = read_file(results);
    std::size_t const finished = saved().size();
    ASSERT_LT(finished, 60);
    EXPECT_GE(lines_of(read_file(folder / "t.csv")).size(), finished);
    EXPECT_THAT(read_file(folder / "p.md"), HasSubstr("gemm f32 2, row NN"));

    write_file(results, before + R"({"record":"case","op":"ge)");
    Outcome const resumed = run_tilemul(job(sweep + " --repeat 1 --resume"));
    EXPECT_EQ(resumed.exit_code, 0);
    EXPECT_THAT(resumed.err, HasSubstr("the last line is torn"));
    EXPECT_EQ(occurrences(resumed.err, "] gemm"), 60 - finished);
    EXPECT_EQ(lines_of(resumed.out).back(), "RESULT PASS ok=60 wrong=0 error=0 skipped=0");
    EXPECT_THAT(read_file(results), testing::StartsWith(before));
    EXPECT_EQ(occurrences(read_file(results), R"("record":"case")"), 60);
    EXPECT_EQ(saved().size(), 60);
    EXPECT_EQ(lines_of(read_file(folder / "t.csv")).size(), 61);
  }
}

TEST_F(Batch, ResumingAFinishedOrAbsentFileIsHarmless) {
  EXPECT_EQ(run_tilemul(job("--size 4,3000000 --repeat 1 --resume")).exit_code, 0);
  std::string const before = read_file(results);
  EXPECT_EQ(run_tilemul(job("--size 4,3000000 --repeat 1 --resume")).exit_code, 0);
  EXPECT_EQ(read_file(results), before);
}

TEST_F(Batch, ResumeTriesASkippedCaseAgainAndKeepsAWrongOne) {
  run_tilemul(job("--size 4,5 --repeat 1"));
  app::Run run = app::read_runs({results}).front();
  run.cases[0].status = Status::wrong;
  run.cases[1].status = Status::skipped;
  save(run, results);
  Outcome const resumed = run_tilemul(job("--size 4,5 --repeat 1 --resume"));
  EXPECT_EQ(resumed.exit_code, 1);
  ASSERT_EQ(saved().size(), 2);
  EXPECT_EQ(saved()[0].status, Status::wrong);
  EXPECT_EQ(saved()[1].status, Status::ok);
}

TEST_F(Batch, ResumeRefusesOtherInputsAndOtherFilesAndChangesNeither) {
  run_tilemul(job("--size 4 --repeat 1"));
  for (std::string const &content : {read_file(results), std::string("my notes\n")}) {
    write_file(results, content);
    EXPECT_EQ(run_tilemul(job("--size 4,5 --seed 2 --resume")).exit_code, 2);
    EXPECT_EQ(read_file(results), content);
  }
}

TEST_F(Batch, AnExistingFileIsKeptUnderAnotherName) {
  for (std::string const content : {"first", "second"}) {
    write_file(results, content);
    EXPECT_THAT(run_tilemul(job("--size 4 --repeat 1")).err, HasSubstr("are kept as " + results));
  }
  EXPECT_EQ(read_file(results + ".~1~"), "first");
  EXPECT_EQ(read_file(results + ".~2~"), "second");
  EXPECT_EQ(saved().size(), 1);
}

TEST_F(Batch, TwoJobsCannotShareAFile) {
  Process const first(job("--size 1:60:+1 --min-time 0.5"));
  wait_for_cases(1);
  Outcome const second = run_tilemul(job("--size 4"));
  EXPECT_EQ(second.exit_code, 3);
  EXPECT_THAT(second.err, HasSubstr("another run is writing it"));
  EXPECT_EQ(saved().at(0).what.input.shape.n, 1);
}

TEST_F(Batch, ACutFileIsIncompleteUntilItIsResumed) {
  auto const verdict = [&] { return lines_of(run_tilemul({"report", results}).out).at(0); };
  auto const drop_last_line = [&] {
    std::string const whole = read_file(results);
    write_file(results, whole.substr(0, whole.rfind('{')));
  };
  run_tilemul(job("--size 4,5 --repeat 1"));
  drop_last_line();
  EXPECT_THAT(verdict(), ContainsRegex("FAIL.*incomplete: 1 of 2"));
  run_tilemul(job("--size 5,6 --repeat 1 --resume"));
  EXPECT_THAT(verdict(), HasSubstr("PASS: 3 cases"));
  drop_last_line();
  EXPECT_THAT(verdict(), HasSubstr("incomplete: 2 of 3"));
  // A smaller plan, which leaves nothing to run.
  EXPECT_EQ(run_tilemul(job("--size 4 --repeat 1 --resume")).exit_code, 0);
  EXPECT_THAT(verdict(), HasSubstr("PASS: 2 cases"));
}

TEST_F(Batch, ResumeRefusesOtherSettingsButNotAnotherNode) {
  using R = app::RunRecord;
  run_tilemul(job("--size 4 --repeat 1 --label first"));
  app::Run const original = app::read_runs({results}).front();
  auto const resume_with = [&](auto field, auto const &value) {
    app::Run run = original;
    run.record.*field = value;
    save(run, results);
    return run_tilemul(job("--size 4,5 --repeat 1 --resume --label first")).exit_code;
  };
  for (auto const field : {&R::mode, &R::label, &R::blas_version, &R::blas_core, &R::binding,
                           &R::compiler, &R::kokkos, &R::cuda, &R::cublas})
    EXPECT_EQ(resume_with(field, "other"), 2);
  for (auto const field : {&R::cpus, &R::blas_threads})
    EXPECT_EQ(resume_with(field, 9999), 2);
  for (auto const field : {&R::host, &R::gpu_uuid, &R::slurm_job})
    EXPECT_EQ(resume_with(field, "other"), 0);
  EXPECT_EQ(run_tilemul(job("--size 4 --resume")).exit_code, 0) << "the file's label stays";
}

TEST_F(Batch, ResumeSaysWhatItTookAndJudgesTheWholeFile) {
  run_tilemul(job("--size 4,5 --repeat 1"));
  app::Run run = app::read_runs({results}).front();
  run.cases[0].status = Status::wrong;
  save(run, results);
  Outcome const resumed = run_tilemul(job("--size 5,6 --repeat 1 --resume -o " + folder / "p.md"));
  EXPECT_THAT(resumed.err,
              HasSubstr("2 cases taken from " + results + ", started " + run.record.started));
  EXPECT_THAT(resumed.err, HasSubstr("holds a wrong result: gemm f32 4,"));
  EXPECT_EQ(resumed.exit_code, 1);
  EXPECT_EQ(lines_of(resumed.out).back(), "RESULT FAIL ok=2 wrong=1 error=0 skipped=0");
  EXPECT_THAT(read_file(folder / "p.md"), HasSubstr("FAIL: 1 wrong"));
}

TEST_F(Batch, RewritingAPageTouchesNoOtherFile) {
  write_file(folder / "p.md.part", "mine");
  EXPECT_EQ(run_tilemul(job("--size 4 --repeat 1 -o " + folder / "p.md")).exit_code, 0);
  EXPECT_EQ(read_file(folder / "p.md.part"), "mine");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 3);
}

TEST_F(Batch, TextThatIsNotUtf8ResumesAndIsTheSameInEveryFile) {
  Launch const binding{"", "export KMP_AFFINITY='none\xff'"};
  std::string const flags = " --repeat 1 --resume -o " + folder / "t.csv" + " --label ";
  for (std::string const sizes : {"--size 4", "--size 4,5"}) {
    Outcome const outcome = run_tilemul(job(sizes + flags + "Z\xfcrich"), binding);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(occurrences(read_file(folder / "t.csv"), ",Z\uFFFDrich,"), saved().size());
  }
  EXPECT_EQ(saved().size(), 2);
  EXPECT_EQ(run_tilemul(job("--size 4" + flags + "Z\xfcrs"), binding).exit_code, 2);
}

} // namespace
} // namespace tilemul::test
