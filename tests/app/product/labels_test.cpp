// Tables whose rows and columns have labels.

#include <app/product/fixture.hpp>
#include <app/support/text.hpp>

namespace tilemul::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Labels : public InFolder {
protected:
  /// A table of ones. The labels are separated by commas.
  void put_table(std::string const &name, std::string const &rows, std::string const &columns) {
    std::string ones;
    for (std::size_t count = app::split(columns, ',').size(); count > 0; --count)
      ones += ",1.0";
    std::string text = "," + columns + "\n";
    for (std::string const &row : app::split(rows, ','))
      text += row + ones + "\n";
    put(name, text);
  }

  /// Expects that only the labels stand in the way.
  std::string refusal_of(std::string const &words) const {
    EXPECT_THAT(result_of(words + " --ignore-labels").notes, Not(HasSubstr("labels")));
    Outcome const outcome = run(words);
    EXPECT_EQ(outcome.exit_code, 2) << words;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  void expect_clash(std::string const &words, std::string const &axes) const {
    EXPECT_THAT(refusal_of(words), HasSubstr(axes + " have the same labels in different orders"));
  }

  void expect_agreement(std::string const &words) const {
    EXPECT_THAT(result_of(words).notes, Not(HasSubstr("labels"))) << words;
  }
};

TEST_F(Labels, AreFoundInAnIndexOfYearsThatWasReadAsData) {
  put("sales", ",2031,2032\nbolts,10,1\n");
  put("prices", "year,price\n2032,40\n2031,20\n");
  EXPECT_THAT(refusal_of("multiply sales prices"),
              HasSubstr("the first column of prices holds the labels of the columns of sales in "
                        "another order: '2032', '2031' against '2031', '2032'"));
}

TEST_F(Labels, InDifferentOrdersAreRefusedWithBoth) {
  put("recipes", ",flour,eggs\nbread,5,0\ncake,2,3\n");
  put("costs", "item;cost\neggs;7\nflour;10\n");
  put("sorted", "item;cost\nflour;10\neggs;7\n");
  EXPECT_THAT(refusal_of("multiply recipes costs"),
              AllOf(HasSubstr("the columns of recipes and the rows of costs"),
                    HasSubstr("'flour', 'eggs' against 'eggs', 'flour'"),
                    HasSubstr("--ignore-labels")));
  EXPECT_EQ(result_of("multiply recipes costs --ignore-labels").rows, (Rows{{35}, {44}}));
  EXPECT_EQ(result_of("multiply recipes sorted").rows, (Rows{{50}, {41}}));
}

TEST_F(Labels, OfEveryPairOfAxesUnderEveryTranspose) {
  for (bool const transpose_a : {false, true})
    for (bool const transpose_b : {false, true}) {
      std::string const words = std::string("multiply a b --add c") +
                                (transpose_a ? " --transpose-a" : "") +
                                (transpose_b ? " --transpose-b" : "");
      auto const put_all = [&](char const *inner, char const *rows, char const *columns) {
        transpose_a ? put_table("a", "p,q", "i,j") : put_table("a", "i,j", "p,q");
        transpose_b ? put_table("b", "x,y", inner) : put_table("b", inner, "x,y");
        put_table("c", rows, columns);
      };
      auto const axis = [](bool rows) { return std::string(rows ? "the rows" : "the columns"); };
      put_all("p,q", "i,j", "x,y");
      expect_agreement(words);
      put_all("q,p", "i,j", "x,y");
      expect_clash(words, axis(transpose_a) + " of a and " + axis(!transpose_b) + " of b");
      put_all("p,q", "j,i", "x,y");
      expect_clash(words, axis(!transpose_a) + " of a and the rows of c");
      put_all("p,q", "i,j", "y,x");
      expect_clash(words, axis(transpose_b) + " of b and the columns of c");
    }
}

TEST_F(Labels, OfWhatIsAddedToAat) {
  put_table("a", "i,j", "j,i");
  put_table("c", "i,j", "i,j");
  put_table("lopsided", "i,j", "j,i");
  expect_agreement("aat a --add c");
  expect_clash("aat a --add lopsided", "the rows of a and the columns of lopsided");
  expect_clash("aat a --transpose --add c", "the columns of a and the rows of c");
  expect_agreement("aat a --add lopsided --beta 0");
}

TEST_F(Labels, OfAVectorThatIsAddedAsARowOrAColumn) {
  put("x", npy_file("<f8", "(2,)", bytes_of<double>({1, 2})));
  put_table("a", "i,j", "i,j");
  put_table("row", "sum of", "j,i");
  put_table("column", "j,i", "sum of");
  expect_clash("multiply a x --add row", "the rows of a and the columns of row");
  expect_clash("multiply x a --add column", "the columns of a and the rows of column");
}

TEST_F(Labels, ThatDifferAreOnlyNoted) {
  for (auto const &[columns, rows] : {std::pair{"0,1,2", "1,2,3"},
                                      {"0,1,2", "u,v,w"},
                                      {"2019,2020,2021", "2020,2021,2022"},
                                      {"u,v,w", "v,u,z"},
                                      {"u,u,v", "u,v,v"}}) {
    put_table("a", "i,j", columns);
    put_table("b", rows, "x");
    Read const c = result_of("multiply a b");
    EXPECT_EQ(c.rows, (Rows{{3}, {3}}));
    EXPECT_THAT(c.notes, HasSubstr("by position, though their labels differ"));
  }
}

TEST_F(Labels, ThatAreNumbersOrRepeated) {
  for (auto const &[labels, shuffled] : {std::pair{"0,1,2", "2,0,1"}, {"u,u,v", "u,v,u"}}) {
    put_table("a", "i,j", labels);
    put_table("b", labels, "x");
    expect_agreement("multiply a b");
    put_table("b", shuffled, "x");
    expect_clash("multiply a b", "the rows of b");
  }
}

TEST_F(Labels, InAnotherCase) {
  put_table("a", "AA,aa", "U,V");
  put_table("b", "v,u", "aa,AA");
  expect_clash("multiply a b", "the rows of b");
  expect_clash("multiply b a", "the rows of a");
  put_table("b", "u,v", "x");
  EXPECT_EQ(result_of("multiply a b").rows, (Rows{{2}, {2}}));
}

TEST_F(Labels, OnAnyLineOfAHeader) {
  put("a", "u,v\nkg,m\n5,6\n");
  put_table("b", "v,u", "x");
  expect_clash("multiply a b", "the rows of b");
  put("pairs", "u,u,v,v\nu,v,u,v\n5,6,7,8\n");
  expect_agreement("multiply pairs pairs --transpose-b");
}

TEST_F(Labels, FarDownALongTable) {
  std::string rows;
  for (int row = 0; row < 100'000; ++row)
    rows += "r" + std::to_string(row) + ",";
  put_table("a", rows + "u,v", "x");
  put_table("b", rows + "v,u", "y");
  EXPECT_THAT(refusal_of("multiply a b --transpose-a"),
              HasSubstr("from position 100001, 'u', 'v' against 'v', 'u';"));
}

} // namespace
} // namespace tilemul::test
