// How much compare prints, and the shorthands of its flags.

#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

std::string output_of(std::string const &flags) {
  Outcome const outcome = run_tilemul(arguments(flags + " --repeat 1"));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

TEST(Terminal, FitsAHundredColumnsUnlessWide) {
  for (std::string const flags :
       {"--transfers --layout strided", "--preset three-way", "--preset aat-tiling",
        "--preset cache-blocks", "--preset acceptance --alpha 0.125"})
    for (std::string const &line : lines_of(output_of("--size 40x40x300 " + flags))) {
      auto const width =
          std::count_if(line.begin(), line.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
      EXPECT_TRUE(width <= 100 || line.rfind("BEST ", 0) == 0) << line;
    }
  EXPECT_THAT(output_of("--size 8"), Not(HasSubstr("of limit")));
  EXPECT_THAT(output_of("--size 8 --wide"), HasSubstr("of limit"));
}

TEST(Terminal, QuietLeavesTheLinesForAHarness) {
  Compared const result = compare("--quiet --op aat --size 8 --backend serial");
  EXPECT_THAT(lines_of(result.out),
              ElementsAre(StartsWith("BEST op=aat type=f32 m=8 n=8 k=8 backend=serial kernel="),
                          StartsWith("RESULT PASS")));
  EXPECT_THAT(result.err, Not(HasSubstr("] aat")));
}

TEST(Terminal, HelpIsACommandToo) {
  EXPECT_EQ(run_tilemul({"help"}).out, run_tilemul({"--help"}).out);
  EXPECT_THAT(run_tilemul({"help", "compare"}).out, ContainsRegex("\n  acceptance +validate"));
  EXPECT_EQ(run_tilemul({"help", "nothing"}).exit_code, 2);
}

TEST(Terminal, OneDimensionMayBeARange) {
  auto const shapes = [](std::string const &size) {
    std::vector<std::string> all;
    for (CaseRecord const &record :
         compare("--op gemm --kernel naive --backend serial --size " + size).run.cases)
      all.push_back(to_string(record.what.input.shape));
    return all;
  };
  EXPECT_THAT(shapes("2:8:x2x3x5"), ElementsAre("2x3x5", "4x3x5", "8x3x5"));
  EXPECT_THAT(shapes("3X1:4:+3X5"), ElementsAre("3x1x5", "3x4x5"));
  EXPECT_THAT(shapes("3x5x2:9:X3"), ElementsAre("3x5x2", "3x5x6"));
  for (char const *const size : {"2:4:x2x2:4:x2x5", "2:4x2:4x5", "2x2:4:x2", "3x3x1:4", "3x3x1:4:"})
    EXPECT_EQ(run_tilemul({"--size", size}).exit_code, 2) << size;
}

TEST(Terminal, ThreadsMayBeRanges) {
  if (!has_backend("openmp"))
    GTEST_SKIP() << "the build has no OpenMP";
  Compared const result =
      compare("--op gemm --size 8 --kernel naive --backend openmp --threads 1:2,2:4:x2");
  std::vector<int> threads;
  for (CaseRecord const &record : result.run.cases)
    threads.push_back(record.what.threads);
  EXPECT_THAT(threads, ElementsAre(1, 2, 4));
  EXPECT_THAT(result.out, ContainsRegex("BEST .* threads=[124]"));
}

} // namespace
} // namespace tilemul::test
