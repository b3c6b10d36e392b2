// Text that is damaged, or can be read in two ways.

#include <app/io/support.hpp>

namespace tilemul::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

io::ReadOptions with_header(bool has) { return {{}, {}, has, {}}; }
io::ReadOptions with_index(bool has) { return {{}, {}, {}, has}; }
io::ReadOptions with_decimal(char mark) { return {{}, mark, {}, {}}; }
io::ReadOptions with_delimiter(char delimiter) { return {delimiter, {}, {}, {}}; }

TEST(TableDoubt, AHeaderOfNumbers) {
  for (char const *text : {"0,1,2\n5,6,7\n", "0 1 2\n0.5 0.25 0.75\n", "0\n1.5\n2.0\n",
                           "2019,2020\n5,6\n", "name,0,1\na,5,6\n"}) {
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("m, line 1: "), HasSubstr("--header yes or")));
    EXPECT_EQ(read(text, with_header(false)).rows.size(),
              read(text, with_header(true)).rows.size() + 1);
  }
  EXPECT_EQ(read("Title\n0,1,2\n5,6,7\n", with_header(true)).rows, (Rows{{5, 6, 7}}));
  EXPECT_EQ(read("x,y\n5,6\n", with_header(true)).rows, (Rows{{5, 6}}));
  EXPECT_EQ(read("x,7\n5,6\n", with_header(true)).rows, (Rows{{5, 6}}));
  EXPECT_THAT(refusal("x,y\n5,6\n", with_header(false)), HasSubstr("not 'x'"));
  EXPECT_THAT(refusal("5,6\n", with_header(true)), HasSubstr("below this header"));
  for (char const *text : {"0 1\n5 0\n", "400,450\n0.5,0.25\n"})
    EXPECT_THAT(read(text).notes, HasSubstr("read line 1 as a row"));
}

TEST(TableDoubt, AColumnThatCounts) {
  for (char const *text : {"0,1.5,2.5\n1,3.5,4.5\n", "id,x,y\n1,1.5,2.5\n2,3.5,4.5\n",
                           "x y\n1 1.5 2.5\n2 3.5 4.5\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr("--index-column yes or"));
    EXPECT_EQ(read(text, with_index(true)).rows, (Rows{{1.5, 2.5}, {3.5, 4.5}}));
    EXPECT_EQ(read(text, with_index(false)).rows[0].size(), 3);
  }
  EXPECT_THAT(read("9,0.5\n3,1.5\n").notes, HasSubstr("--index-column yes"));
  EXPECT_THAT(read("t,x\n0,5\n1,6\n").notes, HasSubstr("read column 1, which counts 0, 1, 2"));
  EXPECT_THAT(refusal("1\n2\n", with_index(true)), HasSubstr("beside the index column"));
}

TEST(TableDoubt, FractionsOrThousands) {
  for (char const *text :
       {"1,234\t5\n", "\"1,234\",5\n", "1.234;5\n", "1.500\t2\n", "1.500\n2\n", "1,500;2\n"})
    EXPECT_THAT(refusal(text), HasSubstr("--decimal point or --decimal comma")) << text;
  EXPECT_EQ(read("1,234\t5\n", with_decimal('.')).rows, (Rows{{1234, 5}}));
  EXPECT_EQ(read("1,234\t5\n", with_decimal(',')).rows, (Rows{{1.234, 5}}));
  EXPECT_EQ(read("1,234;5\n").rows, (Rows{{1.234, 5}}));
  EXPECT_EQ(read("1.234,5\n").rows, (Rows{{1.234, 5}}));
  EXPECT_EQ(read("1.234;0,5\n").rows, (Rows{{1234, 0.5}}));
  EXPECT_EQ(read("1.500\t2.000\n").rows, (Rows{{1.5, 2}}));
  EXPECT_THAT(read("1.234\t5\n").notes, HasSubstr("read '1.234' as a fraction"));
  EXPECT_THAT(refusal("1.5;2,5\n"), HasSubstr("--decimal"));
}

TEST(TableDoubt, OneColumnWithDecimalCommas) {
  for (char const *text : {"1,5\n2,05\n", "x\n1,5\n2,05\n", "\"x\"\n1,5\n2,05\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr("--decimal comma or --delimiter comma"));
    EXPECT_EQ(read(text, with_decimal(',')).rows, (Rows{{1.5}, {2.05}}));
  }
  EXPECT_EQ(read("7,5\n2,05\n", with_delimiter(',')).rows, (Rows{{7, 5}, {2, 5}}));
  EXPECT_THAT(refusal("1,5\n2\n3,25\n"), HasSubstr("--decimal comma"));
  EXPECT_THAT(read("3,14159\n2,71828\n").notes, HasSubstr("--decimal comma"));
}

TEST(TableDoubt, ABlankLineInOneColumn) {
  EXPECT_THAT(refusal("5\r\n\r\n6\r\n"),
              AllOf(HasSubstr("line 2"), HasSubstr("--delimiter space")));
  EXPECT_EQ(read("5\r\n\r\n6\r\n", with_delimiter(' ')).rows, (Rows{{5}, {6}}));
}

TEST(TableDoubt, ARowOfTotals) {
  char const *const text = "a,1,2\nb,3,4\nTotal,4,6\n";
  EXPECT_THAT(refusal(text), HasSubstr("line 3: 'Total'"));
  EXPECT_EQ(read(text, with_index(true)).rows.size(), 3);
}

std::string spaced(Rows const &rows) {
  std::string text;
  for (std::vector<double> const &row : rows) {
    for (double const value : row)
      text += " " + testing::PrintToString(value);
    text += "\n";
  }
  return text;
}

TEST(SizeLine, IsSkippedIfItCannotBeARow) {
  for (Index const rows : {1, 2, 3, 4, 3000})
    for (Index const cols : {1, 2, 3, 4}) {
      Rows const matrix = random_rows(rows, cols, 1);
      std::string const text =
          std::to_string(rows) + " " + std::to_string(cols) + "\n" + spaced(matrix);
      SCOPED_TRACE(text.substr(0, 100));
      for (io::ReadOptions const &options : {{}, with_header(true), with_header(false)}) {
        if (options.header != false) {
          EXPECT_EQ(read("ARMA_MAT_TXT_IS004\n" + text, options).rows, matrix);
        }
        if (cols != 2 || options.header == true) {
          EXPECT_EQ(read(text, options).rows, matrix);
        }
      }
    }
  for (io::ReadOptions const &options : {{}, with_header(true)})
    EXPECT_EQ(read("2\n5 6\n7 8\n", options).rows, (Rows{{5, 6}, {7, 8}}));
  EXPECT_EQ(read("2 3\n0 1 2\n1 .5 .5\n").rows, (Rows{{0, 1, 2}, {1, .5, .5}}));
}

TEST(SizeLine, MustAgreeWithTheRows) {
  std::string const rows = "5 6 7\n8 9 4\n";
  EXPECT_THAT(refusal("1 3\n" + rows), HasSubstr("line 1: '1 3' gives the shape, so expected 1"));
  for (io::ReadOptions const &options : {{}, with_header(true)})
    EXPECT_THAT(refusal("9 3\n" + rows, options), HasSubstr("expected 9 rows below it, not 2"));
  EXPECT_EQ(read("9 3\n" + rows, {{}, {}, true, false}).rows.size(), 2);
  EXPECT_EQ(read("9 4\n5 6 7 8\n", with_header(true)).rows.size(), 1);
  EXPECT_THAT(refusal("2 3\nNA 6 7\n8 9 4\n"), HasSubstr("line 2: expected a number"));
  EXPECT_THAT(refusal("2,3\n5,6,\n8,9,\n"), HasSubstr("line 2: expected a number in column 3"));
  EXPECT_THAT(refusal("ARMA_CUB_TXT_FN008\n1 3 2\n" + rows), HasSubstr("an Armadillo cube"));
}

TEST(SizeLine, ThatCouldBeARowNeedsAFlag) {
  for (auto const &[text, rows] : std::vector<std::pair<std::string, std::size_t>>{
           {"3 2\n0.5 7\n4 1\n9 6\n", 3},
           {"2 2\n5 7\n4 1\n", 2},
           {"Loads\n2,2\n0.5,7\n4,1\n", 2},
           {"3\n0.5\n1.5\n2\n", 3},
           {"Loads\n3001 2\n0.5 1\n" + spaced(random_rows(3000, 2, 1)), 3001}}) {
    EXPECT_THAT(refusal(text), HasSubstr("may give the shape, or be a row: pass --header yes"));
    EXPECT_EQ(read(text, with_header(true)).rows.size(), rows);
    EXPECT_EQ(read(text, with_header(false)).rows.size(), rows + 1);
  }
}

TEST(SizeLine, NeverCostsTheFirstColumn) {
  for (char const *text : {"3 2\n.5 6 7\n8 9 4\n", "3\n.5 6\n7 8\n9 4\n"}) {
    EXPECT_THAT(refusal(text), HasSubstr("line 1: "));
    EXPECT_THAT(refusal(text, with_header(true)), HasSubstr("pass --index-column no or"));
    EXPECT_EQ(read(text, {{}, {}, true, false}).rows[0][0], 0.5);
  }
  char const *const counting = "2 3\n1 5 6\n2 7 8\n";
  EXPECT_THAT(refusal(counting, with_header(true)), HasSubstr("pass --index-column no or"));
  EXPECT_EQ(read(counting, {{}, {}, true, true}).rows, (Rows{{5, 6}, {7, 8}}));
}

TEST(SizeLine, BelowWordsThatMayNameTheColumnsNeedsAFlagToo) {
  char const *const text = "Monthly loads\n3 2\n0.5 7\n4 1\n9 6\n";
  EXPECT_THAT(refusal(text), HasSubstr("be a row: remove it, or pass --header yes to keep it"));
  EXPECT_EQ(read(text, with_header(true)).rows.size(), 4);
}

TEST(SizeLine, IsNotSeenInOtherLines) {
  EXPECT_EQ(read("3\n5\n1\n2\n").rows.size(), 4);
  EXPECT_THAT(read("3\n5\n1\n2\n").notes, HasSubstr("as a row; if '3"));
  EXPECT_EQ(read("1 2\n0.5 7\n").rows.size(), 2);
  EXPECT_EQ(read("2\n0.5\n1.5\n").rows.size(), 3);
  EXPECT_EQ(read("4 2\n0.5 7\n4 1\n").rows.size(), 3);
  for (char const *text :
       {"2 3\n0 5 6\n1 5 6\n2 5 6\n", "400 450\n0.5 5 6\n", "2 3\na 5 6\nb 5 6\n"})
    EXPECT_EQ(read(text, with_header(true)).rows[0], (std::vector<double>{5, 6}));
  EXPECT_EQ(read("x\n2 2\n1 4\n9 1\n", {{}, {}, true, true}).rows, (Rows{{2}, {4}, {1}}));
  EXPECT_THAT(refusal("2,3,\n5,6,7\n8,9,4\n"), HasSubstr("the value is missing"));
  EXPECT_THAT(refusal("3,1\n5\n6\n7\n"), HasSubstr("--decimal comma"));
}

TEST(TableDoubt, SeveralOctaveVariables) {
  auto const variable = [](std::string const &name, std::string const &row, int rows) {
    std::string text = "# name: " + name + "\r\n# type: matrix\r\n";
    while (rows-- > 0)
      text += row + "\r\n";
    return text + "\r\n\r\n";
  };
  for (int const rows : {1, 30'000})
    for (char const *first_row : {" 5 6", " 5", " 5 6 7"})
      EXPECT_THAT(refusal(variable("mass", first_row, rows) + variable("load", " 7 8", 9)),
                  HasSubstr("line " + std::to_string(rows + 5) +
                            ": has a second Octave variable, 'load', after 'mass'"));
  for (char const *text : {"# name: Ann\n5 6\n# name: Bo\n7 8\n",
                           "# name: x\n# type: real\n# name: y\n# type: real\n5 6\n7 8\n"})
    EXPECT_EQ(read(text).rows, (Rows{{5, 6}, {7, 8}}));
}

TEST(TableDamage, NoBadCellCostsARowOrAColumn) {
  for (std::string const bad :
       {"", "NA", "n/a", "#DIV/0!", "#N/A", "#WERT!", "about 2", "2kg", "$2", "(2)", "2-", "1e999",
        "1.#INF", "1.2.3", "--2", "1+2j", "2*3", "２．５"})
    for (char const *delimiter : {",", ";", "\t", " "})
      for (int columns = 1; columns <= 3; ++columns)
        for (int place = 0; place < 3 * columns; ++place) {
          bool const is_indistinguishable =
              columns == 1 && (bad.empty() ? place != 1 : bad == "1.2.3" && place == 0);
          if (is_indistinguishable) // from a blank line round the table, or a date above it
            continue;
          std::string text;
          for (int at = 0; at < 3 * columns; ++at)
            text += (at == place ? bad : std::to_string(at + 3) + ".5") +
                    (at % columns == columns - 1 ? "\n" : delimiter);
          EXPECT_THAT(refusal(text), HasSubstr("line " + std::to_string(place / columns + 1)))
              << text;
        }
}

TEST(TableDamage, IsNamedWithItsLine) {
  for (auto const &[text, message] : std::vector<std::pair<std::string, char const *>>{
           {"1,2,3\n4,5\n6,7,8\n", "m, line 2: expected 3 cells, as on line 1, not 2"},
           {"4 5\n1 2 3\n6 7 8\n", "m, line 1: expected 3 cells, as on line 2, not 2"},
           {"1,2,3\r\n\r\n4,5,6,7\r\n6,7,8\r\n", "m, line 3: expected 3 cells"},
           {"1,2\n,\n3,4\n", "line 2: expected numbers, but every value of this row is missing"},
           {"1\t2\n\t\n3\t4\n", "line 2: expected numbers, but every"},
           {"x,y\n,\n3,4\n", "line 2: expected numbers, but every"},
           {"x\n\"\"\n3\n", "line 2: expected a number, but the value is missing"},
           {"\033[1m%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n",
            "line 1: has a Matrix Market banner after other text"},
           {"# name: a\n# type: diagonal matrix\n# rows: 2\n# columns: 2\n1\n1\n",
            "line 2: has a diagonal matrix"},
           {"NA,NA\n3,4\n", "line 1: expected a number in column 1, but the value is missing"},
           {"n,x,y\na,,\nb,3,4\n", "line 2: expected a number in column 2"},
           {"x,y,z\n1,2,\n3,4,\n", "line 2: expected a number in column 3"},
           {"####,2\n3,4\n", "line 1"},
           {"1\t\t2\n3\t\t4\n", "--delimiter space"},
           {"1,2,ok\n3,4,ok\n", "column 3, not 'ok'"},
           {"1,2\n3,1e999\n", "'1e999' overflows f64"},
           {"1,2\nx,y\n3,4\n", "line 2"},
           {"[[1 2]\n [3 4]]\n", "line"},
           {"x,y\n", "expected a row of numbers"},
           {"# nothing\n\n", "only blank lines and comments"},
           {"", "m: is empty"},
           {std::string("\1\2\0\0\0", 5), "is binary"},
           {"PK\3\4...", ".npz or .xlsx"},
           {utf16("1,2\n", false, true) + "3", "half a UTF-16 character"}})
    EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
}

TEST(TableDamage, FarBelowTheSampleWhateverTheBlocks) {
  std::string rows;
  for (int row = 0; row < 5000; ++row)
    rows += "5;6;7\r\n";
  io::ReadOptions options;
  for (std::size_t const chunk_bytes : {5, 64, 1000, 1 << 20}) {
    options.chunk_bytes = chunk_bytes;
    EXPECT_EQ(read(rows + "0,5;1;2\n", options).rows.size(), 5001);
    for (char const *bad : {"5;x;7\n", "5;6\n", ";;\n", "1.234;6;7\n"})
      EXPECT_THAT(refusal((rows + bad).append(rows).append("y\n"), options),
                  HasSubstr("m, line 5001: "));
  }
}

} // namespace
} // namespace tilemul::test
