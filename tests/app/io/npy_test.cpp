#include <app/io/support.hpp>

#include <algorithm>
#include <cmath>

namespace tilemul::test {
namespace {

using testing::HasSubstr;

Rows const two_by_three{{1, 2, 3}, {4, 5, 6}};
std::string const six_doubles = bytes_of<double>({1, 2, 3, 4, 5, 6});

template <class T>
void expect_both_byte_orders(std::string const &code, io::Element element) {
  SCOPED_TRACE(code);
  std::string data = bytes_of<T>({1, 2, 3, 4, 5, 6});
  for (char const *order : {"<", ">"}) {
    Read const result = read(npy_file(order + code, "(2, 3)", data));
    EXPECT_EQ(result.rows, two_by_three);
    EXPECT_EQ(result.array.element, element);
    for (auto entry = data.begin(); entry != data.end(); entry += sizeof(T))
      std::reverse(entry, entry + sizeof(T));
  }
}

TEST(Npy, ReadsEveryTypeInBothByteOrders) {
  expect_both_byte_orders<std::int8_t>("i1", io::Element::i8);
  expect_both_byte_orders<std::uint8_t>("u1", io::Element::u8);
  expect_both_byte_orders<std::int16_t>("i2", io::Element::i16);
  expect_both_byte_orders<std::uint16_t>("u2", io::Element::u16);
  expect_both_byte_orders<std::int32_t>("i4", io::Element::i32);
  expect_both_byte_orders<std::uint32_t>("u4", io::Element::u32);
  expect_both_byte_orders<std::int64_t>("i8", io::Element::i64);
  expect_both_byte_orders<std::uint64_t>("u8", io::Element::u64);
  expect_both_byte_orders<float>("f4", io::Element::f32);
  expect_both_byte_orders<double>("f8", io::Element::f64);
}

TEST(Npy, ReadsBooleansAndHalves) {
  EXPECT_EQ(read(npy_file("|b1", "(1, 3)", bytes_of<char>({0, 1, 2}))).rows, (Rows{{0, 1, 1}}));
  std::string const halves = bytes_of<std::uint16_t>({0x3C00, 0xC100, 0x7BFF, 0x0001, 0xFC00});
  EXPECT_EQ(read(npy_file("<f2", "(1, 5)", halves)).rows,
            (Rows{{1, -2.5, 65504, 0x1p-24, -HUGE_VAL}}));
  EXPECT_TRUE(std::isnan(read(npy_file(">f2", "(1,)", "\x7E\x01")).rows[0][0]));
}

TEST(Npy, ReadsFortranOrder) {
  EXPECT_EQ(read(npy_file("<f8", "(2, 3)", six_doubles, true)).rows, (Rows{{1, 3, 5}, {2, 4, 6}}));
}

TEST(Npy, ReadsEveryVersionAndSpellingOfTheHeader) {
  for (int version = 1; version <= 3; ++version)
    for (char const *dictionary :
         {"{'descr': '<f8', 'fortran_order': False, 'shape': (2L, 3L), }",
          R"({"shape":(2,3,),"descr":"=f8","fortran_order":False})",
          "{u'descr': u'f8', u'fortran_order': False, u'shape': ( 2, 3 )}"})
      EXPECT_EQ(read(npy_file(dictionary, six_doubles, version)).rows, two_by_three) << dictionary;
}

TEST(Npy, ReadsVectorsAndEmptyMatrices) {
  io::Extents const vector = read(npy_file("<f8", "(6,)", six_doubles)).array.extents;
  EXPECT_EQ(to_string(vector), "a vector of 6");
  EXPECT_EQ(to_string(read(npy_file("<f8", "(0, 3)", "")).array.extents), "0x3");
}

TEST(Npy, ReadsABatchInEitherOrder) {
  Read const by_rows = read(npy_file("<f8", "(2, 1, 3)", six_doubles));
  EXPECT_EQ(to_string(by_rows.array.extents), "2x1x3");
  EXPECT_EQ(by_rows.rows, two_by_three);
  EXPECT_EQ(by_rows.array.place_of(4), "matrix 2, row 1, column 2");
  Read const fortran = read(npy_file("<f8", "(2, 1, 3)", six_doubles, true));
  EXPECT_EQ(fortran.rows.at(0).at(1), two_by_three[0][2]);
  EXPECT_EQ(fortran.array.place_of(4), "matrix 1, row 1, column 3");
}

TEST(Npy, NotesASecondArray) {
  Read const result = read(npy_file(two_by_three) + npy_file(two_by_three));
  EXPECT_EQ(result.rows, two_by_three);
  EXPECT_THAT(result.notes, HasSubstr("ignored what follows the first array, from byte 176"));
}

TEST(Npy, RefusesWhatIsNoRealMatrix) {
  EXPECT_THAT(refusal(npy_file("<c32", "(1,)", six_doubles)), HasSubstr("extended-precision"));
  EXPECT_THAT(refusal(npy_file("|O", "(3,)", six_doubles)), HasSubstr("Python objects"));
  EXPECT_THAT(refusal(npy_file("<U4", "(3,)", six_doubles)), HasSubstr("strings"));
  EXPECT_THAT(refusal(npy_file("<f16", "(3,)", six_doubles)), HasSubstr("extended-precision"));
  EXPECT_THAT(refusal(npy_file("", "(3,)", six_doubles)), HasSubstr("unknown type"));
  EXPECT_THAT(refusal(npy_file("<f8", "(1, 1, 2, 3)", six_doubles)),
              HasSubstr("4-D array of shape (1, 1, 2, 3)"));
  EXPECT_THAT(refusal(npy_file("<f8", "()", six_doubles)), HasSubstr("0-D array of shape ()"));
  EXPECT_THAT(refusal(npy_file("{'descr': [('x', '<f8')], 'shape': (6,)}", six_doubles)),
              HasSubstr("structured"));
}

TEST(Npy, RefusesABadHeaderAtItsOffset) {
  EXPECT_THAT(refusal(npy_file("<f8", "(-2, 3)", six_doubles)),
              HasSubstr("expected an extent from 0 to 2^63 at byte 61"));
  EXPECT_THAT(refusal(npy_file("{'descr': '<f8', 'shape': (6,)}", six_doubles)),
              HasSubstr("'fortran_order'"));
  EXPECT_THAT(refusal(npy_file("{}", "", 4)), HasSubstr("version 4"));
}

TEST(Npy, RefusesAClaimBeyondTheFileWithoutAllocating) {
  EXPECT_THAT(refusal(npy_file("<f8", "(100000000, 100000000)", six_doubles)),
              HasSubstr("truncated: it ends at byte 176"));
  EXPECT_THAT(refusal(npy_file("<f8", "(4294967296, 4294967296)", "")), HasSubstr("can hold"));
  EXPECT_THAT(refusal(npy_file("<f8", "(4194304, 4194304, 4194304)", "")), HasSubstr("can hold"));
  EXPECT_THROW(read(gzipped(npy_file("<f8", "(100000000, 100000000)", six_doubles))),
               app::EnvironmentError);
}

TEST(Npy, RefusesEveryTruncation) {
  for (std::string const &whole : {npy_file(two_by_three), gzipped(npy_file(two_by_three))})
    for (std::size_t length = 6; length < whole.size(); ++length)
      EXPECT_THAT(refusal(whole.substr(0, length)), HasSubstr("truncated")) << length;
}

TEST(Gzip, ReadsSeveralMembersAndChecksTheSum) {
  std::string const file = npy_file(two_by_three);
  EXPECT_EQ(read(gzipped(file.substr(0, 70)) + gzipped(file.substr(70)) + '\0').rows, two_by_three);
  std::string damaged = gzipped(file);
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_THAT(refusal(damaged), HasSubstr("damaged"));
  EXPECT_THAT(refusal(gzipped(file) + "more"), HasSubstr("expected the end of the gzip data"));
}

} // namespace
} // namespace tilemul::test
