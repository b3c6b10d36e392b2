#include <app/product/fixture.hpp>

#include <random>

namespace tilemul::test {
namespace {

using Integers = std::vector<std::int64_t>;
using io::Element;
using testing::HasSubstr;

using ExactIntegers = OnEachBackend;
TILEMUL_ON_EACH_BACKEND(ExactIntegers);

Integers integers_of(Read const &result) {
  EXPECT_EQ(result.array.element, Element::i64);
  std::int64_t const *const first = result.array.data<std::int64_t>();
  std::size_t const count = result.array.storage.size() / sizeof *first;
  return {first, first + count};
}

TEST_P(ExactIntegers, AtEveryMagnitude) {
  constexpr int n = 6;
  for (auto const &[bits, arithmetic] :
       {std::pair{10, "through i32 on"}, {20, "through f64 on"}, {29, "through i32 and f64 on"}}) {
    std::mt19937_64 random(bits);
    std::uniform_int_distribution<std::int64_t> entry(-(1 << bits), 1 << bits);
    Integers a(n * n);
    Integers expected;
    std::generate(a.begin(), a.end(), [&] { return entry(random); });
    for (int at = 0; at < n * n; ++at) {
      expected.push_back(7 * a[at]);
      for (int p = 0; p < n; ++p)
        expected.back() -= 3 * a[at / n * n + p] * a[p * n + at % n];
    }
    put("a", npy_file("<i8", "(6, 6)", bytes_of(a)));
    Read const result = verified("multiply a a --add a --alpha -3 --beta 7");
    EXPECT_EQ(integers_of(result), expected);
    EXPECT_THAT(result.notes, HasSubstr(arithmetic));
  }
}

TEST_P(ExactIntegers, UpToTheEdgeOf64Bits) {
  put("a", npy_file("<i8", "(2, 2)", bytes_of<std::int64_t>({INT64_MAX - 1, 1, INT64_MIN, 0})));
  put("ones", npy_file("|u1", "(2,)", "\1\1"));
  put("more", npy_file("|u1", "(2,)", "\1\2"));
  EXPECT_EQ(integers_of(verified("multiply a ones")), (Integers{INT64_MAX, INT64_MIN}));
  EXPECT_THAT(failure_of("multiply a more --backend " + GetParam()),
              HasSubstr("integer overflow: row 1, column 1 of the result"));
  EXPECT_THAT(failure_of("aat a --backend " + GetParam()), HasSubstr("integer overflow"));
}

TEST_P(ExactIntegers, WidenOrWrapOnlyWhenTheyMust) {
  put("small", npy_file("<i4", "(1, 1)", bytes_of<std::int32_t>({46340})));
  put("large", npy_file("<i4", "(1, 1)", bytes_of<std::int32_t>({46341})));
  EXPECT_EQ(verified("aat small").array.element, Element::i32);
  EXPECT_EQ(integers_of(verified("aat large")), Integers{2147488281});
  EXPECT_EQ(verified("aat large --type i32").rows, Rows{{2147488281 - 0x1p32}});
}

using NarrowFiles = OnEachBackend;
TILEMUL_ON_EACH_BACKEND(NarrowFiles);

TEST_P(NarrowFiles, OfInt8GiveExactIntegers) {
  put("a", npy_file("|i1", "(2, 2)", bytes_of<std::int8_t>({-128, 127, 3, -4})));
  put("c", npy_file("<i4", "(2, 2)", bytes_of<std::int32_t>({100'000, 0, 0, 1})));
  Read const result = verified("multiply a a --add c --alpha -2");
  EXPECT_EQ(result.array.element, Element::i32);
  EXPECT_EQ(result.rows, (Rows{{66470, 33528}, {792, -793}}));

  put("long", npy_file("|i1", "(1, 131072)", std::string(131072, '\x80')));
  EXPECT_EQ(verified("aat long").rows, Rows{{0x1p31}});
  EXPECT_EQ(verified("aat long --type i32").rows, Rows{{-0x1p31}});
}

TEST_P(NarrowFiles, OfF16GiveF32) {
  put("a", npy_file("<f2", "(2, 2)", bytes_of<half>({2047, 0.5, 1, -3})));
  for (std::string const flags : {"", " --kernel blocked", " --device-memory 1M"}) {
    Read const result = verified("aat a" + flags);
    EXPECT_EQ(result.array.element, Element::f32);
    EXPECT_EQ(result.rows, (Rows{{4190209.25, 2045.5}, {2045.5, 10}}));
  }
  EXPECT_THAT(failure_of("aat a --type i32"), HasSubstr("0.5 is not a whole number"));
}

TEST_P(NarrowFiles, MayBeBatches) {
  put("bytes", npy_file("|i1", "(2, 1, 2)", bytes_of<std::int8_t>({1, 2, -3, 4})));
  put("x", npy_file("|i1", "(2,)", bytes_of<std::int8_t>({100, -100})));
  EXPECT_EQ(verified("multiply bytes x --device-memory 1M").rows, (Rows{{-100}, {-700}}));
}

using Precision = InFolder;

TEST_F(Precision, TheTypeFollowsTheInputs) {
  put("f32", npy_file("<f4", "(1, 1)", bytes_of<float>({3})));
  put("f64", npy_file("<f8", "(1, 1)", bytes_of<double>({3})));
  put("i16", npy_file("<i2", "(1, 1)", bytes_of<std::int16_t>({3})));
  put("i32", npy_file("<i4", "(1, 1)", bytes_of<std::int32_t>({3})));
  for (auto const &[operands, element] : {std::pair{"f32 f32", Element::f32},
                                          {"f32 i16", Element::f32},
                                          {"f32 i32", Element::f64},
                                          {"f32 f64", Element::f64},
                                          {"f32 f32 --add f64 --beta 0", Element::f64},
                                          {"i16 i32", Element::i32}}) {
    Read const result = result_of(std::string("multiply ") + operands);
    EXPECT_EQ(result.array.element, element) << operands;
    EXPECT_EQ(result.rows, Rows{{9}}) << operands;
  }
  EXPECT_EQ(result_of("aat i32 --alpha 0.5").rows, Rows{{4.5}});
  EXPECT_EQ(result_of("aat f32 --alpha 0x1p-200").rows, Rows{{0x9p-200}});
}

TEST_F(Precision, ConvertsLongArraysInPlace) {
  std::vector<std::int16_t> values(5000);
  Rows expected;
  for (std::size_t at = 0; at < values.size(); ++at) {
    values[at] = static_cast<std::int16_t>(at * 7);
    expected.push_back({static_cast<double>(values[at])});
  }
  put("narrow", gzipped(npy_file("<i2", "(5000, 1)", bytes_of(values))));
  put("wide", gzipped(npy_file(expected)));
  put_rows("one", {{1}});
  EXPECT_EQ(result_of("multiply narrow one").rows, expected);
  EXPECT_EQ(result_of("multiply wide one --type f32").rows, expected);
}

TEST_F(Precision, NothingIsRoundedUnasked) {
  put("odd", npy_file("<i8", "(1, 2)", bytes_of<std::int64_t>({1, (1LL << 53) + 1})));
  put_rows("real", {{0.5}, {1e300}});
  EXPECT_THAT(failure_of("multiply odd real"),
              HasSubstr("odd, row 1, column 2: 9007199254740993 would be rounded"));
  EXPECT_EQ(result_of("aat odd --type f64").rows, Rows{{0x1p106}});
  EXPECT_THAT(failure_of("aat real --type i32"), HasSubstr("0.5 is not a whole number"));
  EXPECT_THAT(failure_of("aat real --type f32"), HasSubstr("1e+300 overflows f32"));
  EXPECT_THAT(failure_of("aat odd --type i32 --alpha 0.5"), HasSubstr("--alpha"));
}

} // namespace
} // namespace tilemul::test
