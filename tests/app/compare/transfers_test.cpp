// The host-to-host trip, on the GPU if there is one.

#include <app/compare/support.hpp>

#include <cstdlib>

namespace tilemul::test {
namespace {

std::string on_fastest(std::string const &flags) {
  return "--backend " + built_backends().front() + " " + flags;
}

TEST(Transfers, RecordsEachPhaseForEveryKindOfInput) {
  Compared const result =
      compare(on_fastest("--transfers --size 70x70x45 --type f32,i32 --layout row,col,strided "
                         "--trans NN,TT --kernel tuned,kokkosblas"));
  EXPECT_EQ(result.last_line, "RESULT PASS ok=48 wrong=0 error=0 skipped=0") << result.out;
  for (CaseRecord const &record : result.run.cases) {
    EXPECT_TRUE(record.what.transfers);
    EXPECT_TRUE(record.allocate_seconds >= 0 && record.upload_seconds > 0 &&
                record.kernel_seconds > 0 && record.download_seconds > 0)
        << describe(record.what);
  }
}

TEST(Transfers, WritesTheGraphThatRanWithinItsBudget) {
  TemporaryFolder const folder;
  std::string const file = folder / "trip.dot";
  Compared const result = compare(on_fastest("--op gemm --kernel tuned --size 256,16 "
                                             "--device-memory 0.25MiB --label a\"];x\\N --graph ") +
                                  file);
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(result.run.cases.at(0).what.device_memory, 256 * 1024);
  std::string const graph = read_file(file);
  EXPECT_THAT(graph, HasSubstr("gemm f32 256"));
  EXPECT_THAT(graph, HasSubstr("a&quot;];x\\\\N"));
  EXPECT_THAT(graph, ContainsRegex("cluster_device.*allocate C.*upload A.*download C.*free C"));
  EXPECT_THAT(graph, ContainsRegex("upload B[^\n]* [mun]?s from [0-9]"));
  EXPECT_GT(occurrences(graph, "download C"), 1) << "C cannot have fitted";
  if (!is_installed("dot"))
    GTEST_SKIP() << "Graphviz is not installed";
  EXPECT_EQ(std::system(("dot -Tcanon -O " + file).c_str()), 0);
}

TEST(Transfers, ATinyBudgetIsRefusedWithOneThatWouldDo) {
  Compared const result =
      compare(on_fastest("--op gemm --kernel tuned --size 99 --device-memory 8"));
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, ContainsRegex("too small for a 99x99x99 product"));
}

} // namespace
} // namespace tilemul::test
