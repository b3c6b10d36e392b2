#include <app/io/read.hpp>

#include <app/io/decode.hpp>
#include <app/io/mtx.hpp>
#include <app/io/mtx_header.hpp>
#include <app/io/npy.hpp>
#include <app/io/npy_header.hpp>
#include <app/io/table/table.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

namespace tilemul::app::io {
namespace {

using namespace std::string_view_literals;

constexpr char const *expected_formats = "expected .npy, Matrix Market or delimited text";

struct KnownFormat {
  std::string_view magic;
  std::string_view what;
  std::size_t offset = 0;
};

constexpr std::array<KnownFormat, 14> foreign_formats{{
    {"PK\3\4", "a zip archive, such as .npz or .xlsx"},
    {"ustar\0"sv, "a tar archive, which has to be unpacked first", 257},
    {"ustar  \0"sv, "a tar archive, which has to be unpacked first", 257}, // GNU's
    {"\xD0\xCF\x11\xE0", "an Excel workbook"},
    {"\x89HDF", "an HDF5 file"},
    {"MATLAB 5.0 MAT", "a MATLAB .mat file"},
    {"MATLAB 7.3 MAT", "a MATLAB .mat file"},
    {"ARMA_CUB_", "an Armadillo cube"},
    {"PAR1\x15", "a Parquet file"},
    {"BZh91AY", "compressed with bzip2"},
    {"\xFD\x37zXZ", "compressed with xz"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd"},
    {"\x1F\x8B", "gzipped twice"},
    {"\xFF\xFE\0\0"sv, "UTF-32 text"},
}};

/// Text formats that look like a table but would be misread as one, each with its telltale line.
constexpr std::array<KnownFormat, 6> false_tables{{
    {"%MatrixMarket", "a Matrix Market banner after other text"},
    {"\n# type: sparse", "a sparse matrix in Octave's own form"},
    {"\n# type: diagonal", "a diagonal matrix in Octave's own form"},
    {"\n# type: permutation", "a permutation in Octave's own form"},
    {"\n# base, limit, increment", "a range in Octave's own form"},
    {"\n# ndims:", "an array in Octave's own form"},
}};

/// Its third line has a type such as RUA and eleven blanks, and its fourth has Fortran formats.
bool is_harwell_boeing(std::string_view start) {
  std::vector<std::string> const lines = split(start.substr(0, 500), '\n');
  return lines.size() > 3 && lines[2].find(std::string(11, ' ')) == 3 &&
         lower_case(lines[2]).find_first_not_of("rcpiqsuhzae") == 3 && lines[3].substr(0, 1) == "(";
}

void refuse_false_tables(Reader const &input, std::string_view start) {
  if (is_harwell_boeing(start))
    input.fail(fmt::format("is a Harwell-Boeing or Rutherford-Boeing file; {}", expected_formats));
  for (KnownFormat const &form : false_tables)
    if (std::size_t const at = start.find(form.magic); at != std::string_view::npos)
      input.fail_at_line(1 + std::count(start.begin(), start.begin() + at + 1, '\n'),
                         fmt::format("has {}; {}", form.what, expected_formats));
}

} // namespace

Array read_array(Reader input, ReadOptions const &options, Notes &notes) {
  input = decompressed(std::move(input));
  if (input.starts_with(npy_magic))
    return read_npy(input, notes);
  for (KnownFormat const &format : foreign_formats)
    if (std::string_view const start = input.peek(format.offset + format.magic.size());
        start.substr(std::min(format.offset, start.size())) == format.magic)
      input.fail(fmt::format("is {}; {}", format.what, expected_formats));

  input = as_narrow_text(std::move(input));
  std::string_view const start = input.peek(1 << 16);
  if (start.empty())
    input.fail(fmt::format("is empty; {}", expected_formats));
  if (std::size_t const zero = start.find('\0'); zero != std::string_view::npos)
    input.fail(fmt::format("is binary, with a zero at byte {}; {}", zero, expected_formats));
  bool const is_mtx = has_mtx_banner(start);
  if (!is_mtx)
    refuse_false_tables(input, start);
  Lines lines(input, options.chunk_bytes);
  return is_mtx || skip_to_mtx_banner(lines) ? read_mtx(lines) : read_table(lines, options, notes);
}

} // namespace tilemul::app::io
