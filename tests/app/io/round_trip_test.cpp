#include <app/io/support.hpp>
#include <app/io/write.hpp>

#include <cmath>
#include <cstring>
#include <random>

namespace tilemul::test {
namespace {

std::string written(io::Array const &array, io::Format format) {
  std::string bytes;
  write_array(array, format, [&](std::string_view more) { bytes += more; });
  return bytes;
}

/// Entries are any bits at all, or so small that rows and columns often count 0, 1, 2.
io::Array random_array(std::mt19937_64 &random, io::Element element, Index longest_side) {
  auto const side = [&] { return static_cast<Index>(1 + random() % longest_side); };
  io::Array array{"a", {side(), side()}, element, random() % 2 == 0, {}};
  array.allocate();
  bool const is_small = random() % 2 == 0;
  with_real_element(element, [&](auto value) {
    for (Index at = 0; at < array.extents.count(); ++at) {
      std::uint64_t const bits = random();
      std::memcpy(static_cast<void *>(&value), &bits, sizeof value);
      array.data<decltype(value)>()[at] = is_small ? static_cast<decltype(value)>(bits % 3) : value;
    }
  });
  return array;
}

/// Only delimited text turns i64 into f64.
void expect_same(io::Array const &array, io::Array const &back) {
  ASSERT_EQ(to_string(back.extents), to_string(array.extents));
  with_real_element(array.element, [&](auto zero) {
    with_real_element(back.element, [&](auto back_zero) {
      for (Index i = 0; i < array.extents.rows; ++i)
        for (Index j = 0; j < array.extents.cols; ++j) {
          using Back = decltype(back_zero);
          auto const before = static_cast<Back>(array.matrix<decltype(zero)>()(i, j));
          Back const after = back.matrix<Back>()(i, j);
          if (std::isnan(before) ? !std::isnan(after)
                                 : before != after || std::signbit(before) != std::signbit(after))
            FAIL() << "(" << i << ", " << j << ") was " << +before << " and is " << +after;
        }
    });
  });
}

TEST(RoundTrip, EveryFormatKeepsEveryValue) {
  for (int seed = 0; seed < 400; ++seed)
    for (io::Element const element :
         {io::Element::f32, io::Element::f64, io::Element::i32, io::Element::i64}) {
      std::mt19937_64 random(seed);
      io::Array const array = random_array(random, element, seed % 100 == 0 ? 300 : 4);
      for (std::size_t format = 0; format < io::extensions.size(); ++format) {
        std::string const bytes = written(array, static_cast<io::Format>(format));
        SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + bytes.substr(0, 300));
        io::ReadOptions options;
        options.chunk_bytes = 1 + random() % 5000;
        expect_same(array, read(seed % 3 == 0 ? gzipped(bytes) : bytes, options).array);
      }
    }
}

TEST(Write, EachFormat) {
  std::string const npy = npy_file({{1, 0.1}, {-2.5e-7, 1e22}});
  io::Array const array = read(npy).array;
  EXPECT_EQ(written(array, io::Format::npy), npy);
  EXPECT_EQ(written(array, io::Format::csv), "1.0,0.1\n-2.5e-07,1e+22\n");
  EXPECT_EQ(written(array, io::Format::tsv), "1.0\t0.1\n-2.5e-07\t1e+22\n");
  EXPECT_EQ(written(array, io::Format::txt), "1.0 0.1\n-2.5e-07 1e+22\n");
  EXPECT_EQ(written(array, io::Format::mtx),
            "%%MatrixMarket matrix array real general\n2 2\n1.0\n-2.5e-07\n0.1\n1e+22\n");
}

TEST(Write, ARowThatCountsIsNotWrittenLikeAHeader) {
  io::Array const array = read(npy_file("<i4", "(2, 2)", bytes_of<int>({0, 1, 5, 6}))).array;
  EXPECT_EQ(written(array, io::Format::csv), "+0,1\n5,6\n");
}

TEST(Write, ARowThatEqualsTheShapeReadsBackAsARow) {
  io::Array const array = read(npy_file("<i4", "(3, 2)", bytes_of<int>({2, 2, 5, 6, 7, 8}))).array;
  for (io::Format const format : {io::Format::txt, io::Format::csv, io::Format::tsv})
    EXPECT_EQ(read(written(array, format)).rows, (Rows{{2, 2}, {5, 6}, {7, 8}}));
}

} // namespace
} // namespace tilemul::test
