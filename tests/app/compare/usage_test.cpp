#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

void expect_refusal(std::string const &line, int exit_code, std::string const &cause) {
  SCOPED_TRACE(line);
  Outcome const result = run_tilemul(arguments(line));
  EXPECT_EQ(result.exit_code, exit_code);
  EXPECT_EQ(result.out, "");
  auto lines = lines_of(result.err);
  // From version 4, Kokkos warns of an unknown flag itself.
  if (!lines.empty() && lines.front().find("Raised by Kokkos::initialize") != std::string::npos)
    lines.erase(lines.begin());
  EXPECT_THAT(lines, testing::ElementsAre(ContainsRegex("^tilemul: .*" + cause)));
}

TEST(Usage, HelpAndVersionNeedNoGpuAndSayNothingOfKokkosFlags) {
  for (char const *line : {"--help", "-h", "compare --help", "report --help", "diff --help"}) {
    Outcome const result = run_tilemul(arguments(line), {"", "export CUDA_VISIBLE_DEVICES="});
    EXPECT_EQ(result.exit_code, 0) << line;
    EXPECT_THAT(result.out, HasSubstr("Usage: tilemul"));
    EXPECT_THAT(result.out + result.err, Not(HasSubstr("--kokkos-device")));
  }
  EXPECT_THAT(run_tilemul({"--version"}, {"", "export CUDA_VISIBLE_DEVICES="}).out,
              ContainsRegex("^tilemul [0-9]+\\.[0-9]+\\.[0-9]+"));
}

TEST(Usage, HelpDescribesEveryKernelOfTheTable) {
  for (char const *command : {"compare", "multiply", "aat"}) {
    std::string const help = run_tilemul({command, "--help"}).out;
    for (app::KernelRow const &row : detail::kernel_table) {
      EXPECT_THAT(help, ContainsRegex("--kernel [^\n]*[{,]" + std::string(row.name) + "[,}]"));
      EXPECT_THAT(help, HasSubstr(std::string(row.summary)));
    }
  }
}

TEST(Usage, ABadFlagGetsOneLineAndExits2) {
  std::vector<std::pair<char const *, char const *>> const mistakes{
      {"comprae", "not one of the commands"},
      {"--sizes 8", "--sizes"},
      {"--op syrk", "--op: 'syrk' is not one of gemm, aat"},
      {"--backend hip", "--backend: 'hip' is not in this build"},
      {"--kernel fast", "--kernel: 'fast'"},
      {"--type f32,", "--type: ''"},
      {"--layout diagonal", "--layout"},
      {"--layout row,interleaved", "--layout interleaved .* give --batch"},
      {"--batch 0", "--batch: '0'"},
      {"--batch 8 --transfers", "--batch cannot be timed with --transfers"},
      {"--batch 8 --preset three-way", "--batch cannot be timed with --transfers"},
      {"--trans N", "--trans"},
      {"--init zero", "--init"},
      {"--size 0", "--size: '0'"},
      {"--size=-4", "--size: '-4'"},
      {"--size 1e3", "--size: '1e3'"},
      {"--size 4x5", "--size: '4x5' is not N, MxNxK"},
      {"--size 99999999999999999999", "--size"},
      {"--size 8:64", "--size: '8:64'"},
      {"--size 8:64:", "--size: '8:64:'"},
      {"--size 64:8:x2", "ends before it starts"},
      {"--size 8:64:x1", "never ends"},
      {"--size 8:64:+0", "--size: '0'"},
      {"--size 1:2000000000:+1", "more than 100000 sizes"},
      {"--op aat --size 4x5x6", "aat needs M = N"},
      {"--threads 0", "--threads"},
      {"--threads 100000", "--threads"},
      {"--block 4", "--block: '4' is not ROWSxCOLUMNS"},
      {"--block 3x3 --size 8", "blocked has no block 3x3; it is limited to"},
      {"--tile 4096 --kernel tiled --size 8", "tile 4096 needs .* the limit on"},
      {"--kernel split --type i32", "cf64 only"},
      {"--seed=-1", "--seed"},
      {"--repeat 0", "--repeat"},
      {"--min-time nan", "--min-time"},
      {"--min-time 2 --case-limit 1", "--min-time 2 does not fit in --case-limit 1"},
      {"--case-limit soon", "--case-limit"},
      {"--device-memory 4X", "--device-memory: '4X'"},
      {"--graph graph.png", "--graph"},
      {"--preset best", "--preset: 'best' is not one of three-way"},
      {"-o results.txt", "does not end in .jsonl"},
      {"-o same.csv -o ./same.csv", "named twice"},
      {"--resume", "--resume needs"},
      {"--size 8 --kokkos-nonsense", "has no flag --kokkos-nonsense"},
  };
  for (auto const &[line, cause] : mistakes)
    expect_refusal(line, 2, cause);
}

TEST(Usage, TooManyCasesAreRefusedWhicheverListsMakeThem) {
  std::string tiles = "1";
  std::string blocks = "1x1";
  for (int value = 2; value <= 1024; ++value) {
    tiles += "," + std::to_string(value);
    blocks += ",1x" + std::to_string(value);
  }
  std::string const serial = "--backend serial --type f64 ";
  expect_refusal(serial + "--op gemm --kernel blocked --tile " + tiles + " --block " + blocks, 2,
                 "the lists make 1048576 cases, which is more than 1000000");
  expect_refusal(serial + "--size 1:4000:+1,1:9:+1,2x3x4 --layout row,col,mixed,strided,row " +
                     "--trans NN,NT,TN,TT --init random,constant",
                 2, "the lists make 1280160 cases"); // 5 kernels, 32 ways, 4000 * 2 + 1 products
  std::string ranges = "--size 1";
  for (int count = 0; count < 5000; ++count)
    ranges += ",1:99999:+1";
  expect_refusal(ranges, 2, "--size: the list makes more than 1000000 sizes");
}

TEST(Usage, ALongMinTimeRaisesTheDefaultCaseLimit) {
  Outcome const result = run_tilemul(arguments(
      "--op gemm --backend serial --kernel naive --size 512 --repeat 10000000 --min-time 45"));
  EXPECT_THAT(result.out, HasSubstr("predicted to pass --case-limit 45"));
}

TEST(Usage, ASizeThatCannotFitIsRefusedAtOnce) {
  TemporaryFolder const folder;
  for (std::string const size : {"3000000", "2147483647", "3000000:3000999:+1"})
    expect_refusal("--size " + size + " -o " + folder / "results.jsonl", 3,
                   "needs [0-9.]+ [TE]iB of (host|GPU) memory, and [0-9.]+ [MGT]iB are available");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Usage, AFileThatCannotBeWrittenStopsTheRunBeforeItStarts) {
  TemporaryFolder const folder;
  expect_refusal("--size 8 -o " + folder / "a.csv" + " -o " + folder / "absent/b.html", 3,
                 "cannot write .*absent/b.html");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Usage, AFullDiskExits3) {
  TemporaryFolder const folder;
  Outcome const result = run_tilemul(
      arguments("--size 4,8 --repeat 1 -o " + folder / "results.jsonl"), {"", "ulimit -f 8"});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(lines_of(result.err).back(), HasSubstr("cannot write"));
}

TEST(Usage, ACudaBuildWithNoGpuNamesTheHostBuild) {
  if (!has_backend("cuda"))
    GTEST_SKIP() << "the build has no Cuda";
  Outcome const result = run_tilemul({"info"}, {"", "export CUDA_VISIBLE_DEVICES="});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, HasSubstr("host build"));
}

TEST(Usage, InfoNamesTheBuildAndEachBackend) {
  Outcome const result = run_tilemul({"info"});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.out, ContainsRegex("tilemul [0-9.]+, Kokkos [0-9.]+"));
  for (std::string const &backend : built_backends())
    EXPECT_THAT(result.out, ContainsRegex("\n" + backend + " .*naive, tiled, blocked, tuned"));
}

} // namespace
} // namespace tilemul::test
