// compare --type f16,bf16,i8, as a user runs it.

#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

using testing::EndsWith;
using testing::MatchesRegex;

TEST(NarrowTypes, AreValidatedOnEveryBackendAndKernel) {
  for (std::string const flags :
       {"--size 40x40x72,33x33x17 --layout row,col,mixed,strided --trans NN,TT",
        "--size 32x32x48 --alpha -3 --beta 2 --init random,constant",
        "--size 5x5x3,16 --batch 37 --layout row,col,interleaved", "--size 48,35 --transfers"}) {
    Compared const result = compare("--type f16,bf16,i8 " + flags);
    EXPECT_THAT(result.last_line, MatchesRegex("RESULT PASS .* skipped=0")) << flags << result.out;
  }
}

TEST(NarrowTypes, WrapTheirIntegerSums) {
  Compared const result = compare("--type i8 --op aat --size 4x4x500000 --kernel tuned,kokkosblas");
  EXPECT_THAT(result.last_line, MatchesRegex("RESULT PASS .* skipped=0")) << result.out;
}

TEST(NarrowTypes, HaveAWidenedBaselineOnTheHost) {
  std::string const flags = "--type f16,i8 --op gemm --size 8 --backend serial ";
  Compared const single = compare(flags + "--kernel naive,kokkosblas");
  EXPECT_EQ(single.run.record.format, 1);
  EXPECT_THAT(single.run.cases.at(1).path, EndsWith(" widened"));
  EXPECT_EQ(single.run.cases.at(3).path, "native widened");
  EXPECT_THAT(single.out, ContainsRegex("naive .*[0-9]x native widened"));
  EXPECT_THAT(single.out, HasSubstr("converted to f32 or i32 beforehand"));
  EXPECT_EQ(compare(flags + "--kernel kokkosblas --batch 3").run.cases.at(1).path,
            "native widened loop");
}

TEST(NarrowTypes, GetNoCreditForAWidenedBaseline) {
  Compared const result = compare(
      "--type f16 --op gemm --size 8 --backend serial --kernel kokkosblas --require-gflops 1e-9");
  EXPECT_THAT(result.out, ContainsRegex("BEST .* widened=true"));
  EXPECT_EQ(result.exit_code, 1);
}

TEST(NarrowTypes, HaveCublasAsTheirBaselineOnCuda) {
  std::string const baseline = "--backend cuda --op gemm --kernel kokkosblas ";
  if (!has_backend("cuda") || compare(baseline + "--size 8").run.record.cublas.empty())
    GTEST_SKIP() << "it needs a GPU, and a Kokkos Kernels with cuBLAS";
  for (char const *const flags : {"--layout mixed", "--layout col --trans TN --batch 5"}) {
    Compared const result = compare(baseline + "--type f16,bf16,i8 --size 64x96x128 " + flags);
    ASSERT_EQ(result.exit_code, 0) << result.out;
    for (CaseRecord const &record : result.run.cases) {
      EXPECT_EQ(record.path, "cublas direct") << describe(record.what);
      EXPECT_THAT(record.ceiling_of,
                  HasSubstr(app::is_floating(record.what.input.type) ? "16" : "8"));
    }
  }
  for (CaseRecord const &record :
       compare(baseline + "--type f16,i8 --size 64 --layout strided").run.cases)
    EXPECT_EQ(record.path, "native widened");
}

TEST(NarrowTypes, CountTheBytesOfInputsAndOutputApart) {
  app::Input input{app::Op::gemm, app::ScalarType::bf16, app::Init::random, {3, 5, 7}};
  EXPECT_EQ(input.bytes(), (21 + 35) * 2 + 15 * 4);
  EXPECT_EQ(input.bytes(/*is_widened=*/true), (21 + 35 + 15) * 4);
  input.type = app::ScalarType::i8;
  EXPECT_EQ(input.bytes(), 21 + 35 + 15 * 4);
}

TEST(NarrowTypes, AreSetSideBySideByReportAndDiff) {
  TemporaryFolder const folder;
  std::string const file = save(compare("--type bf16 --size 8,16").run, folder / "r.jsonl");
  Outcome const report = run_tilemul({"report", file});
  EXPECT_EQ(report.exit_code, 0) << report.err;
  EXPECT_THAT(report.out, HasSubstr("gemm bf16"));
  EXPECT_THAT(report.out, HasSubstr("converted to f32 or i32 beforehand"));
  EXPECT_EQ(run_tilemul({"diff", file, file}).exit_code, 0);
}

TEST(Acceptance, HoldsMatrixUnitsToThePeakOfTheVectorUnits) {
  TemporaryFolder const folder;
  CaseRecord record = timed("serial", "tuned", 100, 1);
  record.path = "amx";
  record.peak_gflops = *record.gflops * 2;
  app::Run run = run_of({record});
  for (auto const &[percent, verdict] : {std::pair{40, "# PASS"}, {60, "# FAIL"}}) {
    run.record.required.percent_of_ceiling = percent;
    EXPECT_THAT(run_tilemul({"report", save(run, folder / std::to_string(percent) + ".jsonl")}).out,
                testing::StartsWith(verdict));
  }
}

} // namespace
} // namespace tilemul::test
