// Public files, from the folder that TILEMUL_SAMPLES names. Its matrices/SOURCES.tsv lists each
// with its shape and two sums, and matrices/expected holds some as dense .npy files.

#include <app/io/support.hpp>
#include <app/support/process.hpp>
#include <app/support/text.hpp>

#include <cmath>
#include <cstdlib>
#include <map>

namespace tilemul::test {
namespace {

namespace fs = std::filesystem;
using Record = std::map<std::string, std::string>;

std::vector<Record> records_in(fs::path const &table) {
  std::vector<std::string> const lines = lines_of(read_file(table));
  std::vector<Record> records;
  for (std::size_t at = 1; at < lines.size(); ++at) {
    std::vector<std::string> const names = app::split(lines[0], '\t');
    std::vector<std::string> const cells = app::split(lines[at], '\t');
    Record &record = records.emplace_back();
    for (std::size_t column = 0; column < std::min(names.size(), cells.size()); ++column)
      record[names[column]] = cells[column];
  }
  return records;
}

void expect_sum(Rows const &rows, bool by_position, std::string const &listed) {
  double sum = 0;
  double magnitude = 0;
  double position = 0;
  for (std::vector<double> const &row : rows)
    for (double const value : row) {
      double const term = by_position ? value * ++position : value;
      sum += term;
      magnitude += std::fabs(term);
    }
  EXPECT_THAT(sum, testing::NanSensitiveDoubleNear(std::stod(listed),
                                                   std::isnan(sum) ? 0 : 1e-12 * magnitude));
}

TEST(Samples, ReadAsTheirSourcesList) {
  char const *const samples = std::getenv("TILEMUL_SAMPLES");
  if (samples == nullptr || !fs::exists(fs::path(samples) / "matrices"))
    GTEST_SKIP() << "TILEMUL_SAMPLES names no folder of samples";
  fs::path const folder = fs::path(samples) / "matrices";
  std::vector<Record> const records = records_in(folder / "SOURCES.tsv");
  ASSERT_FALSE(records.empty());

  for (Record const &record : records) {
    SCOPED_TRACE(record.at("file"));
    std::string const bytes = read_file(folder / record.at("file"));
    std::string const &shape = record.at("shape");
    if (shape == "scalar" || app::split(shape, 'x').size() > 3) {
      EXPECT_THAT(refusal(bytes), testing::HasSubstr("-D array of shape ("));
      continue;
    }
    Read const result = read(bytes);
    EXPECT_THAT(to_string(result.array.extents), testing::AnyOf(shape, "a vector of " + shape));
    expect_sum(result.rows, false, record.at("sum"));
    expect_sum(result.rows, true, record.at("sum of value*(1-based row-major position)"));
    EXPECT_EQ(read(gzipped(bytes)).rows, result.rows);

    fs::path const dense = (folder / "expected" / record.at("file")).replace_extension(".npy");
    if (fs::exists(dense)) {
      EXPECT_EQ(result.rows, read(read_file(dense)).rows);
    }
  }
}

} // namespace
} // namespace tilemul::test
