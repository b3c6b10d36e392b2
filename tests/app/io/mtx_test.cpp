#include <app/io/support.hpp>

namespace tilemul::test {
namespace {

using testing::HasSubstr;

std::string mtx(std::string const &kind, std::string const &body) {
  return "%%MatrixMarket matrix " + kind + "\n" + body;
}

TEST(Mtx, ArraysAreInColumnOrder) {
  EXPECT_EQ(read(mtx("array real general", "2 3\n1\n2\n3\n4\n5\n6\n")).rows,
            (Rows{{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(read(mtx("array real symmetric", "3 3\n1\n2\n3\n4\n5\n6")).rows,
            (Rows{{1, 2, 3}, {2, 4, 5}, {3, 5, 6}}));
  EXPECT_EQ(read(mtx("array integer skew-symmetric", "3 3\n1\n2\n3\n")).rows,
            (Rows{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
  EXPECT_EQ(to_string(read(mtx("array real general", "0 3\n")).array.extents), "0x3");
}

TEST(Mtx, ASkewSymmetricFileMayListItsZeroDiagonal) {
  Rows const expected{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}};
  EXPECT_EQ(read(mtx("array real skew-symmetric", "3 3\n0\n1\n2\n-0.0\n3\n0\n")).rows, expected);
  EXPECT_EQ(
      read(mtx("coordinate integer skew-symmetric", "3 3 4\n2 1 1\n2 2 0\n3 1 2\n3 2 3\n")).rows,
      expected);
  for (char const *body : {"1 1\n", "1 1\n0\n"})
    EXPECT_EQ(read(mtx("array integer skew-symmetric", body)).rows, Rows{{0}});
}

TEST(Mtx, CoordinatesAreSummedAndMirrored) {
  EXPECT_EQ(read(mtx("coordinate real general", "2 3 3\n1 3 .45\n2 1 1\n2 1 2\n")).rows,
            (Rows{{0, 0, 0.45}, {3, 0, 0}}));
  EXPECT_EQ(read(mtx("coordinate pattern symmetric", "3 3 3\n1 1\n2 1\n2 3\n")).rows,
            (Rows{{1, 1, 0}, {1, 0, 1}, {0, 1, 0}}));
  EXPECT_EQ(read(mtx("coordinate real skew-symmetric", "2 2 1\n1 2 5\n")).rows,
            (Rows{{0, 5}, {-5, 0}}));
}

TEST(Mtx, ALargeTriangleIsMirroredInFull) {
  Rows expected = random_rows(41, 41, 1);
  std::string body = "41 41\n";
  for (int j = 0; j < 41; ++j)
    for (int i = j; i < 41; ++i)
      body += std::to_string(expected[j][i] = expected[i][j]) + "\n";
  EXPECT_EQ(read(mtx("array real symmetric", body)).rows, expected);
}

TEST(Mtx, IntegersStayExact) {
  Read const result = read(mtx("array integer general", "3 1\n9007199254740993\n1e+06\n+2.0\n"));
  ASSERT_EQ(result.array.element, io::Element::i64);
  std::int64_t const *const values = result.array.data<std::int64_t>();
  EXPECT_THAT(std::vector(values, values + 3), testing::ElementsAre(9007199254740993, 1000000, 2));
}

TEST(Mtx, LooseSpellings) {
  std::string const plain = mtx("coordinate real general", "1 2 2\n1 1 15\n1 2 -0.5\n");
  io::ReadOptions options;
  options.chunk_bytes = 3;
  for (std::string const &text : std::vector<std::string>{
           "%matrixmarket MATRIX Coordinate Double General\r%\r\r1 2 2\r1 1 1.5D+01\r1 2 -.5",
           "\xEF\xBB\xBF\n% made by\n %% MatrixMarket\tmatrix coordinate real general\r\n\r\n"
           " 1  2  2e0 \r\n% note\r\n\t1 1e0 +15 % first\r\n\r\n1 2 -5e-1\r\n\r\n",
           gzipped(plain), utf16(plain, false, true)})
    EXPECT_EQ(read(text, options).rows, (Rows{{15, -0.5}})) << text;
}

TEST(Mtx, DamageIsNamedWithItsLine) {
  std::string const coordinates = "coordinate real general";
  for (auto const &[text, message] : std::vector<std::pair<std::string, char const *>>{
           {mtx(coordinates, "2 2 1\n3 1 5\n"), "m, line 3: expected a row from 1 to 2, not 3"},
           {mtx(coordinates, "2 2 1\n1 0 5\n"), "line 3: expected a column from 1 to 2, not 0"},
           {mtx(coordinates, "2 2 1\n1 1\n"), "line 3: expected a number"},
           {mtx(coordinates, "2 2 1\n1 1 2,5\n"), "has no decimal commas, not '2,5'"},
           {mtx("array real general", "1 1\n -2,50e-01\n"), "line 3: expected a decimal point"},
           {mtx("array real skew-symmetric", "2 2\n0\n4\n7\n"), "has 7 at (2, 2); expected zeros"},
           {mtx("array real skew-symmetric", "2 2\n0\n4\n"), "or 3 with the diagonal, not 2"},
           {mtx("array real skew-symmetric", "2 2\n0\n4\n0\n0\n"), "line 6: expected the end"},
           {mtx(coordinates, "2 2 1\n1 1 1e999\n"), "range of f64"},
           {mtx(coordinates, "2 2 1\n1 1 5 6\n"), "expected the end of the line, not '6'"},
           {mtx(coordinates, "2 2 1\n1 1 5\n%\n2 2 6\n"), "line 5: expected the end of the file"},
           {mtx(coordinates, "2 2 2\n1 1 5\n"), "expected 2 entries, but the file ends after 1"},
           {mtx(coordinates, "2 2\n"), "line 2: expected the numbers of rows, columns and entries"},
           {mtx(coordinates, "-2 2 0\n"), "line 2: expected the numbers"},
           {mtx(coordinates, "% only\n"), "expected a line of sizes"},
           {mtx(coordinates, "4294967296 4294967296 0\n"), "no memory can hold"},
           {mtx("array real general", "1000000 1000000\n1\n"), "only 2 bytes follow"},
           {mtx("array real general", "2 2\n1 2\n3 4\n"), "line 3: expected the end of the line"},
           {mtx("array real symmetric", "2 3\n"), "square"},
           {mtx("array complex general", "1 1\n1\n"), "line 3: expected a number"},
           {mtx("array pattern general", "1 1\n"), "expected real or integer"},
           {mtx("array real", "1 1\n1\n"), "expected general or symmetric or skew-symmetric"},
           {mtx("array integer general", "1 1\n1.5\n"), "expected an integer"},
           {mtx("array integer general", "1 1\n9223372036854775808\n"), "at most 64 bits"},
           {mtx("array integer skew-symmetric", "2 2\n-9223372036854775808\n"), "overflows"},
           {mtx("coordinate integer general", "1 1 2\n1 1 9223372036854775807\n1 1 1\n"),
            "line 4: the sum"},
           {mtx("coordinate real symmetric", "2 2 2\n2 1 5\n1 2 5\n"), "(2, 1) and (1, 2)"},
           {mtx("coordinate real skew-symmetric", "2 2 1\n1 1 5\n"), "diagonal"}})
    EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
}

TEST(Mtx, ASparseMatrixTooLargeToBeDense) {
  EXPECT_THROW(read(mtx("coordinate real general", "100000000 100000000 1\n1 1 5\n")),
               app::EnvironmentError);
}

TEST(Mtx, TheOtherDownloadsOfAMatrixCollectionAreNamed) {
  for (std::string const &magic : {std::string("ustar\0"
                                               "00",
                                               8),
                                   std::string("ustar  ")}) {
    std::string archive = std::string("web/web.mtx").append(512 - 11, '\0');
    archive.replace(257, magic.size(), magic);
    EXPECT_THAT(refusal(gzipped(archive + mtx("array real general", "1 1\n5\n"))),
                HasSubstr("m: is a tar archive"));
  }
  EXPECT_EQ(read(std::string(256, '\n') + "mustard  1 2\n").rows, (Rows{{1, 2}}));

  for (std::string const type : {"RUA", "psa"})
    EXPECT_THAT(refusal("A diagonal matrix\n             3             1             1    1\n" +
                        type + "                        2             2             2    0\n" +
                        "(16I5)          (16I5)          (5E16.8)\n 1 2 3\n 1 2\n 1.5 2.5\n"),
                HasSubstr("m: is a Harwell-Boeing"));
  EXPECT_EQ(read("a 1 2\nb 3 4\npre 5 6\n(c) 7 8\n").rows.size(), 4);
}

TEST(Mtx, ALostBannerIsNoted) {
  EXPECT_THAT(read("3 3 2\n1 1 5\n3 2 6\n").notes, HasSubstr("%%MatrixMarket banner"));
}

} // namespace
} // namespace tilemul::test
