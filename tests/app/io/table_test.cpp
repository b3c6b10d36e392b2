// One matrix, as people's programs save it.

#include <app/io/support.hpp>

#include <cmath>
#include <random>

namespace tilemul::test {
namespace {

using testing::HasSubstr;

struct Form {
  char const *name;
  std::string text;
  char const *note = ""; // a part of the notes; if empty, there must be none
};

Rows const matrix{{1.5, 2, -3}, {4000.25, 0.5, 6}};

std::vector<Form> const forms{
    {"plain", "1.5,2,-3\n4000.25,0.5,6\n"},
    {"no_final_newline", "1.5,2,-3\n4000.25,.5,6."},
    {"crlf", "1.5,2,-3\r\n4000.25,0.5,6\r\n"},
    {"cr", "1.5,2,-3\r4000.25,0.5,6\r"},
    {"python_csv_on_windows", "1.5,2,-3\r\r\n4000.25,0.5,6\r\r\n"},
    {"dos_end_of_file", "1.5,2,-3\r\n4000.25,0.5,6\r\n\x1A"},
    {"blank_lines", "\n\n1.5,2,-3\n  \n4000.25,0.5,6\n\n"},
    {"byte_order_mark", "\xEF\xBB\xBF+1.5,2,-3\n4000.25,0.5,6\n"},
    {"padded", " 1.5 , 2 ,\t-3 \n4000.25, 0.5, 6\n"},
    {"tabs", "1.5\t2\t-3\n4000.25\t0.5\t6\n"},
    {"pipes", "1.5|2|-3\n4000.25|0.5|6\n"},
    {"spaces_and_tabs", "  1.5 2\t-3\n4000.25\t 0.5   6\n"},
    {"quoted", "\"1.5\",\"2\",\"-3\"\n\"4000.25\",\"0.5\",\"6\"\n"},
    {"typographic_minus", "1.5,2,−3\n4000.25,0.5,6\n"},
    {"comments", "# a,b,c\n1.5,2,-3 # first\n#7,8,9\n4000.25,0.5,6# last\n", "from line 3"},
    {"trailing_delimiters", "1.5,2,-3,\n4000.25,0.5,6,\n", "empty cells after column 3"},
    {"numpy", "# x y z\n1.500000000000000000e+00 2.000000000000000000e+00 -3.0e+00\n"
              "4.000250000000000000e+03 5.000000000000000000e-01 6.0e+00\n"},
    {"pandas", ",0,1,2\n0,1.5,2.0,-3.0\n1,4000.25,0.5,6.0\n", "skipped column 1 as an index"},
    {"pandas_no_index", "0,1,2\n1.5,2.0,-3.0\n4000.25,0.5,6.0\n", "line 1 as a header: '0,1,2'"},
    {"pandas_names", ",a,b,c\n17,1.5,2,-3\n4,4000.25,0.5,6\n", "as an index: it starts with '17'"},
    {"pandas_numbered", ",5,7,9\n0,1.5,2,-3\n1,4000.25,0.5,6\n", "as a header"},
    {"pandas_twice", "Unnamed: 0,0,1,2\n0,1.5,2,-3\n1,4000.25,0.5,6\n", "as an index"},
    {"pandas_dates", "day,a,b,c\n2024-01-01 09:00,1.5,2,-3\n2024-01-02 09:00,4000.25,0.5,6\n",
     "as an index"},
    {"pandas_two_levels", ",g,g,h\n,a,b,c\n0,1.5,2,-3\n1,4000.25,0.5,6\n", "line 2 as a header"},
    {"pandas_to_string", "         0    1  2\n0     1.50  2.0 -3\n1  4000.25  0.5  6\n", "index"},
    {"r_csv", "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,2,-3\n\"2\",4000.25,0.5,6\n", "index"},
    {"r_csv2", "\"\";\"V1\";\"V2\";\"V3\"\n\"1\";1,5;2;-3\n\"2\";4000,25;0,5;6\n", "index"},
    {"r_with_units", ",V1,V2,V3\n-,m,m,s\n1,1.5,2,-3\n2,4000.25,0.5,6\n", "index"},
    {"octave", "# name: a\n# type: matrix\n# rows: 2\n 1.5 2 -3\n 4000.25 0.5 6\n\n\n"},
    {"size_line", "2 3\n1.5 2 -3\n4000.25 0.5 6\n", "skipped line 1 as the shape: '2 3'"},
    {"size_line_csv", "Loads\n2,3\n\n1.5,2,-3\n4000.25,0.5,6\n", "line 2 as the shape"},
    {"size_line_quoted", "\"2\",\"3\",\n\"1.5\",\"2\",\"-3\",\n\"4000.25\",\"0.5\",\"6\",\n",
     "as the shape"},
    {"armadillo",
     "ARMA_MAT_TXT_FN008\n2 3\n   1.5e+00   2.0e+00  -3.0e+00\n"
     "   4.00025e+03   5.0e-01   6.0e+00\n",
     "line 2 as the shape"},
    {"code_fence", "```csv\n1.5,2,-3\n4000.25,0.5,6\n```\n", "comments"},
    {"r_unquoted", "V1 V2 V3\n1 1.5 2 -3\n2 4000.25 0.5 6\n", "index"},
    {"pandas_spaces", " 0 1 2\n9 1.5 2.0 -3.0\n3 4000.25 0.5 6.0\n", "index"},
    {"pandas_reset_index", "index,0,1,2\n0,1.5,2.0,-3.0\n1,4000.25,0.5,6.0\n", "index"},
    {"r_numbered", "\"1\",\"2\",\"3\"\n1.5,2,-3\n4000.25,0.5,6\n", "as a header"},
    {"r_table", "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 2 -3\n\"2\" 4000.25 0.5 6\n", "index"},
    {"r_print", "        [,1] [,2] [,3]\n[1,]    1.50  2.0   -3\n[2,] 4000.25  0.5    6\n",
     "index"},
    {"matlab", "% saved\n   1.5000000e+00   2.0000000e+00  -3.0000000e+00\n"
               "   4.0002500e+03   5.0000000e-01   6.0000000e+00\n"},
    {"matlab_tabs", "   1.5e+00\t   2.0e+00\t  -3.0e+00\t\n   4.00025e+03\t   5e-01\t   6e+00\t\n",
     "empty cells"},
    {"fortran", "  0.15D+01  0.2d1 -0.3Q+01\n  4000.2500  +.5000  6.\n"},
    {"fortran_decimal_comma", "  1,5000 2,0000 -3,0000\n  4000,2500 0,5000 6,0000\n"},
    {"excel_title", "Report 7,,\n,,\nx,y,z\n,m,s\n1.5,2,-3\n4000.25,0.5,6\n,,\n,,\n",
     "skipped the empty rows at the end, from line 7"},
    {"excel_details", "Exported,2024\nBy,A. N.\n1.5,2,-3\n4000.25,0.5,6\n", "line 1 as a title"},
    {"excel_sep", "sep=;\n1.5;2;-3\n4000.25;0.5;6\n"},
    {"excel_thousands", "1.5,2,-3\n\"4,000.25\",0.5,6\n"},
    {"excel_german", "1,5;2;-3\r\n4.000,25;0,5;6\r\n"},
    {"excel_french", "1,5;2;-3\r\n4\u202F000,25;0,5;6\r\n"},
    {"excel_swiss", "1.5;2;-3\r\n4'000.25;0.5;6\r\n"},
    {"excel_latin1", "L\xE4nge;b;c\r\n1,5;2;-3\r\n4\240000,25;0,5;6\r\n", "as a header"},
    {"excel_unicode", utf16("1,5\t2\t-3\r\n4\240000,25\t0,5\t6\r\n", false, true)},
    {"utf16_big_endian", utf16("1.5,2,-3\n4000.25,0.5,6\n", true, true)},
    {"utf16_unmarked", utf16("1.5,2,-3\n4000.25,0.5,6\n", false, false)},
    {"libreoffice_german", "\"1,5\",2,-3\n\"4000,25\",\"0,5\",6\n"},
    {"names_with_delimiters", "n\ta\tb\tc\nSample #1\t1.5\t2\t-3\nSample, 2\t4000.25\t0.5\t6\n",
     "'Sample #1'"},
    {"names_with_quotes", "\"a \"\"b\"\", c\",1.5,2,-3\nd,4000.25,0.5,6\n", "index"},
};

using TableForm = testing::TestWithParam<Form>;

TEST_P(TableForm, GivesTheSameMatrix) {
  Form const &form = GetParam();
  io::ReadOptions options;
  for (std::size_t const chunk_bytes : {1, 7, 4096}) {
    options.chunk_bytes = chunk_bytes;
    Read const result = read(chunk_bytes == 7 ? gzipped(form.text) : form.text, options);
    EXPECT_EQ(result.rows, matrix);
    EXPECT_THAT(result.notes, HasSubstr(form.note));
    EXPECT_EQ(result.notes.empty(), *form.note == '\0') << result.notes;
  }
}

INSTANTIATE_TEST_SUITE_P(, TableForm, testing::ValuesIn(forms),
                         [](auto const &form) { return form.param.name; });

TEST(Table, OneRowOrColumn) {
  EXPECT_EQ(read("7").rows, Rows{{7}});
  EXPECT_EQ(read("0,1,2\n").rows, (Rows{{0, 1, 2}}));
  EXPECT_EQ(read("x\n1.5 # one\n2\n\n").rows, (Rows{{1.5}, {2}}));
  EXPECT_EQ(read(",0\n0,1.5\n1,2.5\n").rows, (Rows{{1.5}, {2.5}}));
  EXPECT_EQ(read("Run 5\n\n1.5\n2\n").rows, (Rows{{1.5}, {2}}));
}

TEST(Table, KeepsItsLabels) {
  auto const texts = [](std::vector<io::Labels> const &lists) {
    std::string text;
    for (io::Labels const &labels : lists)
      text.append(labels.text()).append("|");
    return text;
  };
  for (char const *text :
       {",x,y\na,5,6\nb,7,8\n", "Loads;;\r\nname; x ;y;\r\n a ;5;6;\r\n# c\r\n\r\nb;7;8;\r\n;;\r\n",
        "\"x\" \"y\"\n\"a\" 5 6\n\"b\" 7 8\n", "      x  y\nname\na     5  6\nb    +7  8\n"}) {
    io::Array const array = read(text).array;
    EXPECT_EQ(texts(array.row_labels), "a\nb\n|") << text;
    EXPECT_EQ(texts(array.column_labels), "x\ny\n|") << text;
  }
  EXPECT_EQ(texts(read("x,y\nm,s\n5,6\n").array.column_labels), "x\ny\n|m\ns\n|");
  io::Array const plain = read("2\n5 6\n7 8\n").array;
  EXPECT_EQ(texts(plain.row_labels) + texts(plain.column_labels), "");
}

TEST(Table, SmallIntegersAreData) {
  for (char const *text : {"1,2\n3,4\n", "1 2\n3 4\n", "1;2\n3;4\n"}) {
    EXPECT_EQ(read(text).rows, (Rows{{1, 2}, {3, 4}}));
    EXPECT_EQ(read(text).notes, "");
  }
  EXPECT_EQ(read("a,1,2\nb,3,4\n").rows, (Rows{{1, 2}, {3, 4}}));
}

TEST(Table, EveryLengthOfNumberIsCorrectlyRounded) {
  std::mt19937_64 random(1);
  auto const digits = [&](int count) {
    return std::to_string(random() | 1ULL << 63).substr(19 - count, count);
  };
  std::string text;
  std::vector<double> expected;
  for (int round = 0; round < 50; ++round)
    for (int whole = 1; whole < 11; ++whole)
      for (int fraction = 0; fraction < 11; ++fraction) {
        std::string const number =
            (random() % 2 == 0 ? "-" : "") + digits(whole) + (fraction > 0 ? "." : "") +
            digits(fraction) +
            (round % 2 == 0 ? (round % 4 == 0 ? "e-" : "E+0") + std::to_string(random() % 32) : "");
        text += number + " ";
        expected.push_back(std::stod(number));
      }
  EXPECT_EQ(read(text).rows, Rows{expected});
}

TEST(Table, ExtremeNumbers) {
  EXPECT_EQ(read("Inf -infinity +Inf 0.1234-100 -0.5+101 1e-999 4.9e-324").rows,
            (Rows{{HUGE_VAL, -HUGE_VAL, HUGE_VAL, 0.1234e-100, -0.5e101, 0, 4.9e-324}}));
  EXPECT_TRUE(std::isnan(read("NaN,1\n2,3").rows[0][0]));
  EXPECT_THAT(read("1 2\n3 9007199254740993").notes, HasSubstr("beyond 2^53 to f64, from line 2"));
  EXPECT_EQ(read("1 2\n3 9007199254740994").notes, "");
}

} // namespace
} // namespace tilemul::test
