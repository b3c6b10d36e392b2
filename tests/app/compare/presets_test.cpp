#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

TEST(Presets, ThreeWayChargesTransfersToTheGpuAlone) {
  Compared const result = compare("--preset three-way --size 10,100");
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(result.run.record.preset, "three-way");
  EXPECT_EQ(result.run.cases.size(), built_backends().size() * 4);
  for (CaseRecord const &record : result.run.cases) {
    EXPECT_EQ(record.what.input.type, app::ScalarType::i32);
    EXPECT_EQ(record.what.transfers, record.what.backend == "cuda");
  }
  EXPECT_THAT(result.out, ContainsRegex("three-way: gemm i32.*\nsize +kernel .*vs serial naive"));
}

TEST(Presets, CpuVsGpuGivesTheSpeedUpAndTheError) {
  Compared const result = compare("--preset CPU-vs-GPU --size 64");
  EXPECT_THAT(result.out, ContainsRegex("fastest +vs serial naive +its largest error"));
  EXPECT_THAT(result.out, ContainsRegex("64 +tuned .*[0-9]x +[0-9.]+e-0[67]\n"));
}

TEST(Presets, AatTilingCountsAccessesPerWorkItem) {
  Compared const result = compare("--preset aat-tiling --size 32x32x2048");
  EXPECT_THAT(result.out, ContainsRegex("naive +1024 +4097 +4096 "));
  EXPECT_THAT(result.out, ContainsRegex("tiled 16 +768 +257 +4096 "));
}

TEST(Presets, CacheBlocksRunsEveryCompiledShapeAndNamesTheBest) {
  Compared const result = compare("--preset cache-blocks --size 128x256x64 --backend serial");
  EXPECT_THAT(result.last_line, HasSubstr("wrong=0 error=0 skipped=0"));
  EXPECT_THAT(result.out, ContainsRegex("blocked 16 1x1 +262144 +2.00 "));
  EXPECT_THAT(result.out, ContainsRegex("blocked 128 8x8 +32768 +0.250 "));
  app::Cases const &cases = result.run.cases;
  auto const best = std::min_element(cases.begin(), cases.end(), [](auto &one, auto &other) {
    return one.seconds < other.seconds;
  });
  EXPECT_EQ(occurrences(result.out, "Best on serial at 128x256x64: " + best->plan),
            best->is_noisy() ? 0 : 1);
  EXPECT_EQ(compare("--preset cache-blocks --size 64 --tile 128 --backend serial").last_line,
            "RESULT PASS ok=2 wrong=0 error=0 skipped=0");
}

TEST(Presets, DoublingFindsSixNInEveryEntry) {
  Compared const result = compare("--preset doubling --size 64,128");
  EXPECT_THAT(result.out, ContainsRegex("\n +64 +naive [^\n]* 384\n"));
  EXPECT_THAT(result.out, ContainsRegex("\n +128 +tuned [^\n]* 768\n"));
  EXPECT_THAT(compare("--preset doubling --size 64 --init random").out,
              Not(HasSubstr("every entry is")));
}

} // namespace
} // namespace tilemul::test
