// Standard streams that are closed, or are terminals.

#include <app/compare/support.hpp>
#include <app/results/jsonl.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace tilemul::test {
namespace {

using testing::StartsWith;

class ClosedStreams : public testing::TestWithParam<std::string> {
protected:
  Outcome run(std::string const &line) const {
    return run_tilemul(arguments(line),
                       {"", "cd " + folder.path().string() + "; exec " + GetParam()});
  }

  bool closes(char const *redirection) const {
    return GetParam().find(redirection) != std::string::npos;
  }

  TemporaryFolder folder;
};

TEST_P(ClosedStreams, LeaveResultsFilesClean) {
  for (std::string const command :
       {"compare --op gemm --kernel tuned --repeat 1", "soak --duration 0.01"}) {
    Outcome const outcome = run(command + " --backend serial --size 8 -o r.jsonl -o r.csv -o r.md");
    EXPECT_EQ(outcome.exit_code, closes("1>") ? 3 : 0) << outcome.err;
    EXPECT_THAT(lines_of(read_file(folder / "r.jsonl")), testing::Each(StartsWith("{\"record\"")));
    EXPECT_EQ(app::read_runs({folder / "r.jsonl"}).at(0).cases.size(), 1);
    EXPECT_THAT(lines_of(read_file(folder / "r.csv")),
                testing::ElementsAre(StartsWith("op,"), StartsWith("gemm,")));
    std::string const page = read_file(folder / "r.md");
    EXPECT_EQ(run("report r.jsonl -o r.md").exit_code, 0); // it warns of the old page
    EXPECT_EQ(read_file(folder / "r.md"), page);
  }
}

TEST_P(ClosedStreams, LeaveAProductClean) {
  write_file(folder / "a.txt", "1 2\n3 4\n");
  EXPECT_EQ(run("aat a.txt -o c.txt").exit_code, 0);
  EXPECT_EQ(read_file(folder / "c.txt"), "5.0 11.0\n11.0 25.0\n");
  EXPECT_EQ(run("aat a.txt").exit_code, closes("1>") ? 3 : 0);
  EXPECT_EQ(run("multiply a.txt - -o d.txt").exit_code, closes("0<") ? 3 : 2);
  EXPECT_FALSE(std::filesystem::exists(folder / "d.txt"));
}

INSTANTIATE_TEST_SUITE_P(Each, ClosedStreams,
                         testing::Values("0<&-", "1>&-", "2>&-", "0<&- 1>&- 2>&-"));

/// Standard error is a pseudo-terminal.
class Terminal : public testing::Test {
protected:
  void SetUp() override {
    if (screen_ < 0 || grantpt(screen_) != 0 || unlockpt(screen_) != 0)
      GTEST_SKIP() << "there is no pseudo-terminal";
  }
  ~Terminal() override { close(screen_); }

  Launch launch(std::string const &setup) const {
    return {"", setup + "; exec 2>" + ptsname(screen_)};
  }

  /// What is printed until `end` appears or the program has ended.
  std::string read_until(std::string const &end) const {
    std::string text;
    pollfd ready{screen_, POLLIN, 0};
    char letter = 0;
    while (text.find(end) == std::string::npos && poll(&ready, 1, 60'000) == 1 &&
           read(screen_, &letter, 1) == 1)
      text += letter;
    return text;
  }

private:
  int screen_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
};

TEST_F(Terminal, StepsAreRedrawnOnlyOnACapableOne) {
  for (std::string const setup : {"export TERM=xterm", "export TERM=dumb", "unset TERM"}) {
    run_tilemul(arguments("--size 4 --backend serial --kernel tuned --repeat 1"), launch(setup));
    std::string const shown = read_until("the end");
    EXPECT_THAT(shown, HasSubstr("aat f32 4"));
    EXPECT_EQ(occurrences(shown, "\033") > 0, setup == "export TERM=xterm") << setup;
  }
}

TEST_F(Terminal, ADumbOneGetsPlainLinesDuringALongRead) {
  TemporaryFolder const folder;
  ASSERT_EQ(mkfifo((folder / "a.txt").c_str(), 0600), 0);
  Process process({"aat", folder / "a.txt"}, launch("export TERM=dumb"));
  std::string shown = read_until("reading");
  ASSERT_THAT(shown, HasSubstr("reading"));
  write_file(folder / "a.txt", "1 2\n");
  EXPECT_EQ(process.wait().exit_code, 0);
  shown += read_until("the end");
  EXPECT_THAT(shown, testing::AllOf(HasSubstr("gives"), Not(HasSubstr("\033"))));
}

} // namespace
} // namespace tilemul::test
