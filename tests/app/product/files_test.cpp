// What the program reads and writes, and that no failure costs a file.

#include <app/product/fixture.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace tilemul::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using testing::AllOf;
using testing::HasSubstr;

class Files : public InFolder {
protected:
  Files() { put("a.csv", "1,2\n3,4\n"); }

  Rows const square{{7, 10}, {15, 22}};
  std::string const square_text = "7.0 10.0\n15.0 22.0\n";
};

TEST_F(Files, EveryFormatInAndOut) {
  for (std::string const name : {"c.npy", "c.mtx", "c.CSV", "c.tsv", "c.txt"}) {
    Outcome const outcome = run("multiply a.csv a.csv -o " + name);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    put("misnamed.dat", gzipped(bytes_in(name)));
    EXPECT_EQ(result_of("multiply misnamed.dat " + name).rows, product(square, square)) << name;
  }
}

TEST_F(Files, StandardInputAndOutput) {
  for (std::string const &input : {bytes_in("a.csv"), gzipped(npy_file({{1, 2}, {3, 4}}))})
    for (std::string const output : {"", " -o -", " -o /dev/stdout"})
      EXPECT_EQ(run("multiply - a.csv" + output, {input, ""}).out, square_text) << output;
}

TEST_F(Files, Pipes) {
  put_rows("a.npy", {{1, 2}, {3, 4}});
  ASSERT_EQ(mkfifo(path_of("in").c_str(), 0600), 0);
  ASSERT_EQ(mkfifo(path_of("out.npy").c_str(), 0600), 0);
  Process program({"multiply", "in", "a.csv", "-o", "out.npy"}, here({"", "cat a.npy > in &"}));
  EXPECT_EQ(bytes_in("out.npy"), npy_file(square));
  EXPECT_EQ(program.wait().exit_code, 0);
  EXPECT_TRUE(fs::is_fifo(path_of("out.npy")));
}

TEST_F(Files, ALogThatIsStandardOutputIsAppendedTo) {
  put("log", "earlier\n");
  EXPECT_EQ(run("multiply a.csv a.csv -o /dev/stdout", {"", "exec >> log"}).exit_code, 0);
  EXPECT_EQ(bytes_in("log"), "earlier\n" + square_text);
}

TEST_F(Files, FlagsApplyToAllInputsOrToEach) {
  put("counts.csv", "0,1\n1,2\n3,4\n");
  put("german.csv", "7;1.000;2\n9;3;4\n");
  EXPECT_THAT(failure_of("multiply counts.csv a.csv"), HasSubstr("counts.csv, line 1"));
  Read const c = result_of("multiply counts.csv a.csv --header yes,no --delimiter ,");
  EXPECT_EQ(c.rows, square);
  EXPECT_THAT(c.notes, HasSubstr("note: counts.csv: skipped line 1 as a header: '0,1'"));
  EXPECT_EQ(result_of("multiply a.csv german.csv --decimal auto --decimal comma --index-column "
                      "no,yes --delimiter comma,semicolon")
                .rows,
            (Rows{{1006, 10}, {3012, 22}}));
}

TEST_F(Files, TheOutputMayBeAnInput) {
  put_rows("a.npy", {{1, 2}, {3, 4}});
  EXPECT_EQ(run("multiply a.npy a.npy --add a.npy -o a.npy").exit_code, 0);
  EXPECT_EQ(bytes_in("a.npy"), npy_file({{8, 12}, {18, 26}}));
}

TEST_F(Files, LinksAndPermissionsSurvive) {
  put("data/c.txt", "old");
  fs::permissions(path_of("data/c.txt"), fs::perms(0640));
  fs::create_symlink("data/c.txt", path_of("link.txt"));
  EXPECT_EQ(run("multiply a.csv a.csv -o link.txt").exit_code, 0);
  EXPECT_TRUE(fs::is_symlink(path_of("link.txt")));
  EXPECT_EQ(bytes_in("data/c.txt"), square_text);
  EXPECT_EQ(fs::status(path_of("data/c.txt")).permissions(), fs::perms(0640));
}

TEST_F(Files, AnUnwritableTargetIsReportedBeforeTheInputsAreRead) {
  fs::create_directory(path_of("folder.npy"));
  fs::create_symlink("loop.npy", path_of("loop.npy"));
  for (std::string const target : {"nowhere/c.npy", "a.csv/c.npy", "folder.npy", "loop.npy"})
    EXPECT_THAT(failure_of("aat missing -o " + target, 3), HasSubstr("cannot write " + target));
}

TEST_F(Files, AReadOnlyFileIsNotReplaced) {
  if (geteuid() == 0)
    GTEST_SKIP() << "root may write to any file";
  fs::permissions(path_of("a.csv"), fs::perms::owner_read);
  EXPECT_THAT(failure_of("aat a.csv -o a.csv", 3), HasSubstr("Permission denied"));
}

TEST_F(Files, AFailureLeavesTheOldFileAndNoOther) {
  put_rows("tall", random_rows(300, 2, 1));
  for (std::string const name : {"c.npy", "c.csv"}) {
    put(name, "old");
    EXPECT_THAT(failure_of("aat tall -o " + name, 3, {"", "ulimit -f 8"}),
                AllOf(HasSubstr("cannot write " + name), HasSubstr("too large")));
    failure_of("multiply tall tall -o " + name);
    EXPECT_EQ(bytes_in(name), "old");
  }
  EXPECT_EQ(files(), (Names{"a.csv", "c.csv", "c.npy", "tall"}));
  EXPECT_THAT(failure_of("aat a.csv", 3, {"", "exec > /dev/full"}), HasSubstr("No space left"));
}

TEST_F(Files, AKillWhileWritingLeavesTheOldFile) {
  put_rows("tall", random_rows(4000, 1, 1));
  put("c.csv", "old");
  auto const is_writing = [&] {
    std::error_code gone;
    std::string const first = files().front();
    return first[0] == '.' && fs::file_size(path_of(first), gone) > 0 && !gone;
  };
  for (int const signal : {SIGTERM, SIGKILL}) {
    Process program({"aat", "tall", "--alpha", "0.1", "-o", "c.csv"}, here());
    for (int waited = 0; !is_writing(); ++waited) {
      ASSERT_LT(waited, 60'000);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    program.signal(signal);
    EXPECT_EQ(program.wait().exit_code, 128 + signal);
    EXPECT_EQ(bytes_in("c.csv"), "old");
    EXPECT_EQ(files().size(), signal == SIGKILL ? 4 : 3);
  }
}

TEST_F(Files, AnInputThatShrinksWhileInUse) {
  put_rows("a.npy", random_rows(3000, 2, 1));
  ASSERT_EQ(mkfifo(path_of("late").c_str(), 0600), 0);
  // The pipe opens only when the program has finished with the first input.
  EXPECT_THAT(failure_of("multiply a.npy late --backend serial", 3,
                         {"", "{ : > a.npy; cat a.csv; } > late &"}),
              HasSubstr("an input file shrank"));
}

TEST_F(Files, ASlowStepShowsProgress) {
  ASSERT_EQ(mkfifo(path_of("slow").c_str(), 0600), 0);
  Outcome const outcome = run("multiply slow a.csv", {"", "{ sleep 2.5; cat a.csv; } > slow &"});
  EXPECT_EQ(outcome.out, square_text);
  EXPECT_THAT(outcome.err, HasSubstr("tilemul: reading slow: "));
}

using Memory = InFolder;

TEST_F(Memory, WhatCannotFitIsRefusedWithWhatItNeeds) {
  put("sparse", "%%MatrixMarket matrix coordinate real general\n10000000 10000000 0\n");
  put("tall", "%%MatrixMarket matrix coordinate real general\n10000000 0 0\n");
  EXPECT_THAT(failure_of("aat sparse", 3),
              HasSubstr("sparse (10000000x10000000 f64) needs 728 TiB"));
  EXPECT_THAT(failure_of("aat tall", 3), HasSubstr("the result (10000000x10000000 f64) needs"));
}

TEST_F(Memory, UlimitIsRespected) {
  Launch const limited{"", "ulimit -v 1500000; export OMP_NUM_THREADS=2"};
  put("small", "1 2\n");
  if (run("aat small", limited).exit_code != 0)
    GTEST_SKIP() << "CUDA and AddressSanitizer cannot start under ulimit -v";
  put("tall", "%%MatrixMarket matrix coordinate real general\n15000 1 0\n");
  EXPECT_THAT(failure_of("aat tall -o c.npy", 3, limited), HasSubstr("ulimit -v leaves"));

  // Whether this is enough depends on the BLAS, but it must end, and say why if it fails.
  for (char const *kib : {"200000", "400000"}) {
    Outcome const tight =
        run("aat small --verify",
            {"", std::string("ulimit -t 60; export OMP_NUM_THREADS=2; ulimit -v ") + kib});
    bool const cannot_load = tight.exit_code == 127;
    if (tight.exit_code != 0 && !cannot_load) {
      EXPECT_EQ(tight.exit_code, 3);
      EXPECT_THAT(tight.err, HasSubstr("ulimit -v"));
    }
  }
}

} // namespace
} // namespace tilemul::test
