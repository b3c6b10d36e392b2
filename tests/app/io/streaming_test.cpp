// Long runs of blank lines and comments change nothing, and are not held in memory.

#include <app/io/memory_source.hpp>
#include <app/io/mtx_header.hpp>
#include <app/io/support.hpp>
#include <app/io/table/sample.hpp>

namespace tilemul::test {
namespace {

using testing::HasSubstr;

constexpr int run_length = 200'000;
std::string const banner = "%%MatrixMarket matrix array real general\n";

std::string run_of(std::string const &line, int count = run_length) {
  std::string text;
  while (count-- > 0)
    text += line;
  return text;
}

/// Puts a run before each line in turn, and after the last, which is the only one with a 9.
void expect_no_effect(std::vector<std::string> const &lines, std::string const &filler,
                      Rows const &expected) {
  for (std::size_t place = 0; place <= lines.size(); ++place) {
    SCOPED_TRACE(testing::PrintToString(filler) + " before line " + std::to_string(place + 1));
    std::string text;
    for (std::size_t at = 0; at <= lines.size(); ++at)
      text += (at == place ? run_of(filler) : "") + (at < lines.size() ? lines[at] : "");
    EXPECT_EQ(read(text).rows, expected);

    text[text.rfind('9')] = 'x';
    std::size_t const bad_line = lines.size() + (place < lines.size() ? run_length : 0);
    EXPECT_THAT(refusal(text), HasSubstr("line " + std::to_string(bad_line) + ":"));
  }
}

TEST(Streaming, ATableIsTheSameWhereverTheRunIs) {
  for (char const *filler : {"\n", "\r\n", "  \n", "# 1,2\n"})
    expect_no_effect({"0;1;2\n", "1,5;2,0;3,0\n", "4,0;5,0;6,0\n", "7,0;8,0;9,0\n"}, filler,
                     {{1.5, 2, 3}, {4, 5, 6}, {7, 8, 9}});
}

TEST(Streaming, SoIsMatrixMarket) {
  for (char const *filler : {"\n", "\r\n", "\r", "% 1 2\n"})
    expect_no_effect({banner, "2 1\n", "4\n", "9\n"}, filler, {{4}, {9}});
}

TEST(Streaming, WhatARunHidesIsStillReported) {
  std::string const comments = run_of("#\n");
  EXPECT_THAT(refusal("5\n" + comments + "\n" + comments + "6\n"),
              HasSubstr("line 200002: expected a number, but the value is missing"));
  EXPECT_THAT(read("5 6\n" + run_of("\n") + "#\n" + run_of("\n") + "7 8\n").notes,
              HasSubstr("comments below the first row, from line 200002"));
  EXPECT_THAT(refusal("5 6\n" + comments + run_of("7 8\n") + "7 x\n"), HasSubstr("line 400002:"));
}

TEST(Streaming, ALastCrEndsItsLineWhateverTheBlocks) {
  for (std::size_t const chunk_bytes : {1, 2, 3, 4096}) {
    io::Reader input("m", std::make_unique<MemorySource>("5\r6\r\x1A"));
    io::Lines lines(input, chunk_bytes);
    while (lines.look_further()) {
    }
    EXPECT_EQ(std::string(lines.ahead().begin(), lines.ahead().end()), "5\n6\n");
  }
}

TEST(Streaming, LittleOfARunIsHeld) {
  auto const bytes_held = [](std::string const &text, auto const &read_start) {
    io::Reader input("m", std::make_unique<MemorySource>(text));
    io::Lines lines(input, io::ReadOptions().chunk_bytes);
    read_start(lines);
    return lines.ahead().storage.size();
  };
  for (char const *filler : {"\n", "\r"}) {
    std::string const run = run_of(filler, 4'000'000);
    auto const among_runs = [&](std::string const &first, std::string const &second) {
      return std::string(run).append(first).append(run).append(second).append(run);
    };
    EXPECT_LT(bytes_held(among_runs("x y\n", "1 2\n"), io::take_sample), 1'000'000);
    EXPECT_LT(bytes_held(among_runs(banner, "1 1\n5\n"), io::read_mtx_header), 1'000'000);
  }
}

} // namespace
} // namespace tilemul::test
