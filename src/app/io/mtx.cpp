#include <app/io/mtx.hpp>

#include <app/io/growable.hpp>
#include <app/io/mtx_header.hpp>
#include <app/io/mtx_line.hpp>
#include <app/support/scalar_format.hpp>

namespace tilemul::app::io {
namespace {

/// The start of the line that holds the chunk's entry `number`, counted from 0.
char const *place_of_entry(Chunk const &chunk, Index number) {
  char const *at = chunk.begin();
  while (MtxLine(at, chunk.end()).is_done() || number-- > 0)
    at += line_at(at, chunk.end()).size() + 1;
  return at;
}

/// Checks that a file has the number of entries that its header promises.
class EntryCount {
public:
  explicit EntryCount(MtxHeader const &header) : header_(header) {}

  void add(Index count, Chunk const &chunk) {
    if (count > most() - seen_)
      throw BadLine{place_of_entry(chunk, most() - seen_),
                    fmt::format("expected the end of the file after the {} entries that line {} "
                                "allows",
                                most(), header_.size_line)};
    seen_ += count;
  }

  bool has_most() const { return seen_ == most(); }

  void require_all(Reader const &input) const {
    if (seen_ < header_.entries)
      input.fail_at_line(header_.size_line,
                         fmt::format("truncated: expected {} entries, but the file ends after {}",
                                     header_.entries, seen_));
    if (seen_ > header_.entries && !has_most())
      input.fail_at_line(header_.size_line,
                         fmt::format("expected {} entries, or {} with the diagonal, not {}",
                                     header_.entries, most(), seen_));
  }

private:
  Index most() const { return header_.entries + header_.optional_entries; }

  MtxHeader const &header_;
  Index seen_ = 0;
};

template <class T>
struct ArrayParser {
  using Parsed = Growable<T>;

  char const *parse_line(char const *first, char const *last, Parsed &parsed) const {
    MtxLine line(first, last);
    if (line.is_done())
      return line.finish();
    T const value = line.entry<T>();
    char const *const next = line.finish();
    parsed.push_back(value);
    return next;
  }

  void add(Parsed const &parsed, Chunk const &chunk) {
    count.add(parsed.size(), chunk);
    values.append(parsed);
  }

  EntryCount count;
  Growable<T> values;
};

template <class T>
struct CoordinateParser {
  struct Entry {
    Index offset;
    T value;
  };
  using Parsed = Growable<Entry>;

  char const *parse_line(char const *first, char const *last, Parsed &parsed) const {
    MtxLine line(first, last);
    if (line.is_done())
      return line.finish();
    Index const i = line.index("row", header.shape.rows);
    Index const j = line.index("column", header.shape.cols);
    T const value = header.field == MtxField::pattern ? T(1) : line.entry<T>();
    if (i == j && value != 0 && header.symmetry == MtxSymmetry::skew)
      throw BadLine{first, "expected nothing on the diagonal of a skew-symmetric matrix"};
    char const *const next = line.finish();
    parsed.push_back({i + j * header.shape.rows, value});
    return next;
  }

  void add(Parsed const &parsed, Chunk const &chunk) {
    count.add(parsed.size(), chunk);
    for (Entry const &entry : parsed) {
      T &sum = matrix[entry.offset];
      if constexpr (!std::is_integral_v<T>)
        sum += entry.value;
      else if (__builtin_add_overflow(sum, entry.value, &sum))
        throw BadLine{place_of_entry(chunk, &entry - parsed.begin()),
                      "the sum of this entry and its duplicates overflows 64 bits"};
    }
  }

  MtxHeader const &header;
  EntryCount count;
  T *matrix;
};

/// Moves the columns of a packed lower triangle to their places, the last one first.
template <class T>
void unpack_triangle(T *matrix, Index n, bool has_diagonal) {
  Index packed = n * (has_diagonal ? n + 1 : n - 1) / 2;
  for (Index j = n; j-- > 0;) {
    Index const top = has_diagonal ? j : j + 1;
    packed -= n - top;
    std::memmove(matrix + j * n + top, matrix + packed, (n - top) * sizeof(T));
    std::fill_n(matrix + j * n, top, T(0));
  }
}

/// A symmetric file may give either triangle. If it gave both, mirroring would double them.
template <class T>
void mirror(Reader const &input, MatrixRef<T> const &matrix, MtxSymmetry symmetry) {
  auto const mirror_pair = [&](Index i, Index j) {
    T &lower = matrix(i, j);
    T &upper = matrix(j, i);
    if (lower != 0 && upper != 0)
      input.fail(fmt::format("has entries ({0}, {1}) and ({1}, {0}); expected only one of them, "
                             "or 'general' in the banner",
                             i + 1, j + 1));
    T const given = lower != 0 ? lower : upper;
    if constexpr (std::is_integral_v<T>)
      if (symmetry == MtxSymmetry::skew && given == INT64_MIN)
        input.fail(fmt::format("the negative of entry ({}, {}) overflows 64 bits", i + 1, j + 1));
    (lower != 0 ? upper : lower) =
        symmetry == MtxSymmetry::skew
            ? T(0) - given
            : detail::conjugate_if(symmetry == MtxSymmetry::hermitian, given);
  };
  for (Index i = 0; symmetry == MtxSymmetry::skew && i < matrix.rows; ++i)
    if (matrix(i, i) != 0)
      input.fail(fmt::format("has {0} at ({1}, {1}); expected zeros on the diagonal of a "
                             "skew-symmetric matrix",
                             matrix(i, i), i + 1));
  constexpr Index strip = 16; // columns whose mirror images share cache lines
  for (Index left = 0; left < matrix.cols; left += strip)
    for (Index i = left + 1; i < matrix.rows; ++i)
      for (Index j = left; j < std::min(left + strip, i); ++j)
        mirror_pair(i, j);
}

template <class T>
void read_body(Lines &lines, MtxHeader const &header, Array &array) {
  if (header.is_coordinate) {
    array.allocate();
    std::fill_n(array.data<T>(), array.extents.count(), T(0));
    CoordinateParser<T> parser{header, EntryCount(header), array.data<T>()};
    lines.parse_rest(parser);
    parser.count.require_all(lines.input());
  } else {
    ArrayParser<T> parser{EntryCount(header), Growable<T>(array.description())};
    parser.values.expect(static_cast<double>(array.extents.count()));
    lines.parse_rest(parser);
    parser.count.require_all(lines.input());
    array.storage = parser.values.release();
    array.allocate();
    if (header.symmetry != MtxSymmetry::general)
      unpack_triangle(array.data<T>(), header.shape.rows, parser.count.has_most());
  }
  if (header.symmetry != MtxSymmetry::general)
    mirror(lines.input(), array.matrix<T>(), header.symmetry);
}

} // namespace

Array read_mtx(Lines &lines) {
  MtxHeader const header = read_mtx_header(lines);
  Reader const &input = lines.input();
  if (std::optional<std::size_t> const unread = input.remaining()) {
    constexpr std::size_t shortest_entry = 2;
    std::size_t const bytes = *unread + lines.unconsumed_bytes();
    if (static_cast<std::size_t>(header.entries) > (bytes + 1) / shortest_entry)
      input.fail_at_line(header.size_line,
                         fmt::format("truncated: expected {} entries, but only {} bytes follow",
                                     header.entries, bytes));
  }

  Element const element = header.field == MtxField::real      ? Element::f64
                          : header.field == MtxField::complex ? Element::cf64
                                                              : Element::i64;
  Array array{input.name(), header.shape, element, true, {}};
  require_memory(static_cast<double>(array.extents.count() * size_of(array.element)),
                 array.description());
  if (element == Element::f64)
    read_body<double>(lines, header, array);
  else if (element == Element::cf64)
    read_body<Complex<double>>(lines, header, array);
  else
    read_body<std::int64_t>(lines, header, array);
  return array;
}

} // namespace tilemul::app::io
