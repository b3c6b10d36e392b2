// The program beside a BLAS that is wrong, slow or our own.

#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

std::string const one_baseline = "--op gemm --size 40x50x60 --kernel kokkosblas --backend serial";

std::string preload(std::filesystem::path const &library) {
  return "export LD_PRELOAD='" + library.string() +
         "' ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\"";
}

std::string mock_blas(std::string const &settings = "") {
  return preload(build_tree() / "lib/libmock_blas.so") + " " + settings;
}

class WithMockBlas : public testing::Test {
protected:
  void SetUp() override {
    static Compared const sound = compare(one_baseline, mock_blas());
    ASSERT_EQ(sound.exit_code, 0) << sound.err;
    if (sound.err.find("mock sgemm") == std::string::npos)
      GTEST_SKIP() << "KokkosBlas calls no shared BLAS in this build";
  }
};

TEST_F(WithMockBlas, EachFaultIsWrongAndExits1) {
  for (std::string const fault : {"corrupt", "drop", "tf32", "unwritten", "stale"}) {
    SCOPED_TRACE(fault);
    Compared const result =
        compare(one_baseline + " --kernel tuned", mock_blas("MOCK_FAULT=" + fault));
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_EQ(result.last_line, "RESULT FAIL ok=1 wrong=1 error=0 skipped=0");
    ASSERT_EQ(result.run.cases.size(), 2);
    EXPECT_EQ(result.run.cases[0].status, Status::wrong);
    EXPECT_THAT(result.out, HasSubstr("wrong: serial kokkosblas: entry ("));
    EXPECT_THAT(result.out, Not(HasSubstr("vs KokkosBlas"))) << "a ratio to a wrong result";
  }
}

TEST_F(WithMockBlas, AWrongReferenceClearsNobodyAndBlamesNobodyElse) {
  Compared const result =
      compare(one_baseline + " --kernel tuned", mock_blas("MOCK_FAULT=drop-everywhere"));
  EXPECT_EQ(result.exit_code, 1);
  ASSERT_EQ(result.run.cases.size(), 2);
  EXPECT_EQ(result.run.cases[0].status, Status::wrong); // though it agrees with the reference
  EXPECT_EQ(result.run.cases[1].status, Status::error);
  EXPECT_THAT(result.run.cases[1].reason, HasSubstr("reference is itself wrong"));
}

TEST_F(WithMockBlas, TheBaselineGetsTheThreadsOfItsBackend) {
  Compared const serial = compare(one_baseline, mock_blas("OMP_NUM_THREADS=3"));
  EXPECT_EQ(occurrences(serial.err, "sgemm with 1 threads"), occurrences(serial.err, "sgemm"));
  if (!has_backend("openmp"))
    GTEST_SKIP() << "the build has no OpenMP";
  Compared const threaded = compare("--op gemm --size 40 --kernel kokkosblas --backend openmp "
                                    "--threads 2",
                                    mock_blas("OMP_NUM_THREADS=3"));
  EXPECT_THAT(threaded.err, HasSubstr("sgemm with 2 threads"));
  EXPECT_EQ(occurrences(threaded.err, "sgemm with 2 threads"), occurrences(threaded.err, "sgemm"));
  EXPECT_EQ(threaded.run.record.blas_threads, 3);
}

TEST_F(WithMockBlas, WarnsOfOutdatedKernels) {
  Compared const result = compare(one_baseline, mock_blas("MOCK_CORE=Prescott"));
  EXPECT_EQ(result.run.record.blas_core, "Prescott");
  if (result.run.record.isa.rfind("avx", 0) != 0)
    GTEST_SKIP() << "this CPU has no AVX2";
  EXPECT_THAT(result.err, HasSubstr("warning: openblas chose its Prescott kernels"));
  EXPECT_THAT(result.run.record.warnings, testing::Contains(HasSubstr("Prescott")));
  EXPECT_THAT(compare(one_baseline, mock_blas()).err, Not(HasSubstr("chose its")));
}

TEST_F(WithMockBlas, WarnsOfABaselineThatCannotUseItsThreads) {
  if (!has_backend("openmp"))
    GTEST_SKIP() << "the build has no OpenMP";
  std::string const flags = "--op gemm --size 8 --kernel kokkosblas --backend openmp --threads 2";
  Compared const pinned = compare(flags, mock_blas("MOCK_PARALLEL=1 OMP_PROC_BIND=spread"));
  EXPECT_THAT(pinned.err, HasSubstr("pins the pthreads of openblas"));
  EXPECT_THAT(pinned.run.record.binding, HasSubstr("OMP_PROC_BIND=spread"));
  EXPECT_THAT(compare(flags, mock_blas("MOCK_PARALLEL=1 OMP_PROC_BIND=false")).err,
              Not(HasSubstr("pins")));
  EXPECT_THAT(compare(flags, mock_blas("MOCK_PARALLEL=0")).err, HasSubstr("has no threads"));
  EXPECT_THAT(compare(flags + ",5", mock_blas()).err, HasSubstr("has at most 4 threads"));
}

TEST(Fairness, ALongSumOfSquaresPassesAndSaysWhenItProvesLittle) {
  std::string const flags = "--op aat --kernel naive --backend serial --size ";
  Compared const plain = compare(flags + "3x3x1000000");
  EXPECT_EQ(plain.last_line, "RESULT PASS ok=1 wrong=0 error=0 skipped=0");
  EXPECT_THAT(plain.out, Not(HasSubstr("inconclusive")));

  Compared const diagonal = compare(flags + "1x1x1000000");
  EXPECT_EQ(diagonal.last_line, plain.last_line);
  EXPECT_THAT(diagonal.out, HasSubstr("inconclusive: serial naive: its error is within the limit"));
  ASSERT_EQ(diagonal.run.cases.size(), 1);
  EXPECT_TRUE(diagonal.run.cases[0].is_inconclusive());
}

TEST(Fairness, RefusesOurOwnBlasUnderAnyName) {
  std::filesystem::path const ours = build_tree() / "lib/libtilemul_blas.so";
  if (!std::filesystem::exists(ours))
    GTEST_SKIP() << "libtilemul_blas is not built";
  TemporaryFolder const folder;
  std::filesystem::copy_file(ours, folder / "libblas.so.3");
  for (std::string const &library : {ours.string(), folder / "libblas.so.3"}) {
    Compared const result = compare("--size 8 --kernel tuned --backend serial", preload(library));
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_THAT(result.err, HasSubstr("never validates or times against itself"));
    EXPECT_EQ(result.out, "");
  }
}

TEST(Fairness, SaysWhenKokkosBlasLeavesTheVendorPath) {
  Compared const result =
      compare("--op gemm --size 48 --kernel tuned,kokkosblas --type f64,i32 --layout row,mixed");
  ASSERT_EQ(result.exit_code, 0) << result.err;
  app::RunRecord const &run = result.run.record;
  for (CaseRecord const &record : result.run.cases) {
    if (!record.what.is_baseline())
      continue;
    bool const can_be_vendor = record.what.input.type == app::ScalarType::f64 &&
                               record.what.storage.layout == app::Layout::row;
    std::string const vendor = record.what.backend != "cuda" ? run.blas
                               : run.cublas.empty()          ? ""
                                                             : "cublas";
    EXPECT_EQ(record.path, can_be_vendor && !vendor.empty() ? vendor : "native")
        << describe(record.what);
  }
  EXPECT_THAT(result.out, ContainsRegex("tuned .*[0-9]x native"));
}

TEST(Fairness, WarnsOfMoreThreadsThanCpus) {
  if (!has_backend("openmp"))
    GTEST_SKIP() << "the build has no OpenMP";
  std::string const flags = "--op gemm --size 8 --kernel naive --backend openmp --threads ";
  Compared const bound = compare(flags + "1", "export OMP_PROC_BIND=spread");
  int const cpus = compare(flags + "1").run.record.cpus;
  EXPECT_EQ(bound.run.record.cpus, cpus) << "binding hid the affinity mask";
  EXPECT_THAT(bound.err, Not(HasSubstr("affinity mask")));
  EXPECT_THAT(compare(flags + std::to_string(cpus + 1), "export OMP_WAIT_POLICY=passive").err,
              HasSubstr("of the affinity mask"));
}

TEST(Fairness, InputsAreRandomAndFollowTheRecordedSeed) {
  std::string const flags = "--op gemm --size 50 --kernel naive --backend serial";
  auto const error = [](Compared const &result) { return result.run.cases.at(0).max_abs_error; };
  Compared const usual = compare(flags);
  Compared const other = compare(flags + " --seed 18446744073709551615");
  EXPECT_EQ(usual.run.cases.at(0).what.input.init, app::Init::random);
  EXPECT_EQ(other.run.record.seed, 18446744073709551615U);
  EXPECT_NE(error(usual), error(other));
  EXPECT_EQ(error(usual),
            error(compare(flags + " --seed " + std::to_string(usual.run.record.seed))));
}

} // namespace
} // namespace tilemul::test
