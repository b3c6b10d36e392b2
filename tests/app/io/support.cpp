#include <app/io/support.hpp>

#include <app/io/memory_source.hpp>

#define ZLIB_CONST
#include <zlib.h>

#include <random>

namespace tilemul::test {

std::string npy_file(std::string const &dictionary, std::string const &data, int version) {
  std::size_t const length_bytes = version == 1 ? 2 : 4;
  std::string header = dictionary;
  header += std::string(63 - (8 + length_bytes + header.size()) % 64, ' ') + "\n";
  std::string file = std::string("\x93NUMPY") + static_cast<char>(version) + '\0';
  for (std::size_t at = 0; at < length_bytes; ++at)
    file += static_cast<char>(header.size() >> (8 * at));
  return file + header + data;
}

std::string npy_file(std::string const &descr, std::string const &shape, std::string const &data,
                     bool fortran_order) {
  return npy_file("{'descr': '" + descr + "', 'fortran_order': " +
                      (fortran_order ? "True" : "False") + ", 'shape': " + shape + ", }",
                  data);
}

std::string npy_file(Rows const &rows) {
  std::string data;
  for (std::vector<double> const &row : rows)
    data += bytes_of(row);
  return npy_file(
      "<f8", "(" + std::to_string(rows.size()) + ", " + std::to_string(rows[0].size()) + ")", data);
}

std::string gzipped(std::string const &bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef const *>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef *>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string utf16(std::string const &latin1, bool big_endian, bool with_mark) {
  std::string wide = !with_mark ? "" : big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (char const letter : latin1)
    wide += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return wide;
}

Read read(std::string const &bytes, io::ReadOptions const &options) {
  io::Notes notes;
  Read result{io::read_array({"m", std::make_unique<MemorySource>(bytes)}, options, notes), {}, {}};
  for (std::string const &note : notes)
    result.notes += note + "\n";
  with_real_element(result.array.element, [&](auto zero) {
    auto const first = result.array.matrix<decltype(zero)>();
    result.rows.resize(result.array.extents.matrices * first.rows); // one matrix below another
    for (Index i = 0; i < static_cast<Index>(result.rows.size()); ++i) {
      auto const matrix = first.shifted(i / first.rows * result.array.matrix_stride());
      for (Index j = 0; j < first.cols; ++j)
        result.rows[i].push_back(static_cast<double>(matrix(i % first.rows, j)));
    }
  });
  return result;
}

std::string refusal(std::string const &bytes, io::ReadOptions const &options) {
  try {
    read(bytes, options);
    return "accepted";
  } catch (app::InputError const &error) {
    return error.what();
  }
}

Rows random_rows(Index rows, Index cols, std::uint64_t seed, int limit) {
  std::mt19937_64 random(seed);
  Rows matrix(rows, std::vector<double>(cols));
  for (std::vector<double> &row : matrix)
    for (double &entry : row)
      entry = std::uniform_int_distribution(-limit, limit)(random);
  return matrix;
}

Rows transposed(Rows const &rows) {
  Rows columns(rows[0].size());
  for (std::vector<double> const &row : rows)
    for (std::size_t j = 0; j < row.size(); ++j)
      columns[j].push_back(row[j]);
  return columns;
}

Rows product(Rows const &a, Rows const &b) {
  Rows c(a.size(), std::vector<double>(b[0].size()));
  for (std::size_t i = 0; i < a.size(); ++i)
    for (std::size_t p = 0; p < b.size(); ++p)
      for (std::size_t j = 0; j < b[p].size(); ++j)
        c[i][j] += a[i][p] * b[p][j];
  return c;
}

} // namespace tilemul::test
