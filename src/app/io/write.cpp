#include <app/io/write.hpp>

#include <app/io/column_numbers.hpp>
#include <app/io/npy.hpp>
#include <app/io/pipeline.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace tilemul::app::io {
namespace {

constexpr Index longest_part = 28; // -1.2345678901234567e-308, and what follows it

template <class T>
char *format_entry(char *to, T value) {
  if constexpr (std::is_integral_v<T>) {
    return fmt::format_to(to, FMT_COMPILE("{}"), value);
  } else {
    double const wide = std::isnan(value) ? NAN : double(value); // "-nan" stops some readers
    char *const end = fmt::format_to(to, FMT_COMPILE("{}"), wide);
    // Write 3.0 and not 3, as Python does, so that a row is never taken for column numbers.
    bool const is_whole = std::all_of(to + 1, end, [](char c) { return c >= '0' && c <= '9'; });
    return is_whole ? std::copy_n(".0", 2, end) : end;
  }
}

/// NumPy reads 1.0+2.0j, and Matrix Market has 1.0 2.0.
template <class Real>
char *format_complex(char *to, Complex<Real> value, bool is_mtx) {
  to = format_entry(to, value.re);
  if (is_mtx || std::isnan(value.im) || !std::signbit(value.im))
    *to++ = is_mtx ? ' ' : '+';
  to = format_entry(to, value.im);
  return is_mtx ? to : std::copy_n("j", 1, to);
}

/// Writes the entries row by row, with a line end after each row.
template <class T>
void write_entries(MatrixRef<T const> const &matrix, char separator, Sink const &sink,
                   OnProgress const &on_progress) {
  constexpr Index piece_entries = 1 << 14;
  struct Piece {
    Index first, last;
    std::vector<char> text;
    char *end;
  };
  Index const count = matrix.rows * matrix.cols;
  Index next = 0;
  run_pipeline<Piece>(
      [&](Piece &piece) {
        piece.first = next;
        piece.last = next = std::min(count, next + piece_entries);
        return piece.first < count;
      },
      [&](Piece &piece) {
        piece.text.resize((piece.last - piece.first) * detail::Parts<T>::count * longest_part);
        char *to = piece.text.data();
        Index i = piece.first / matrix.cols;
        Index j = piece.first % matrix.cols;
        for (Index at = piece.first; at < piece.last; ++at) {
          if constexpr (detail::is_complex<T>)
            to = format_complex(to, matrix(i, j), /*is_mtx=*/separator == '\n');
          else
            to = format_entry(to, matrix(i, j));
          if (++j == matrix.cols) {
            j = 0;
            ++i;
          }
          *to++ = j == 0 ? '\n' : separator;
        }
        piece.end = to;
      },
      [&](Piece const &piece) {
        sink(std::string_view(piece.text.data(), piece.end - piece.text.data()));
        if (on_progress)
          on_progress(static_cast<double>(piece.last) / static_cast<double>(count));
      });
}

/// Whether a reader would have to ask if the first row is a header.
template <class T>
bool starts_like_a_header(MatrixRef<T const> const &matrix) {
  if (matrix.rows < 2 || matrix.cols < 2)
    return false;
  ColumnNumbers numbers;
  for (Index j = 0; j < matrix.cols; ++j)
    numbers.add(static_cast<std::int64_t>(matrix(0, j)));
  return numbers.count_from_zero() || numbers.are_years();
}

/// Whether it would have to ask if the first row gives the shape of the rest.
template <class T>
bool starts_like_a_size_line(MatrixRef<T const> const &matrix) {
  return matrix.rows > 2 && matrix.cols == 2 &&
         static_cast<Index>(matrix(0, 0)) == matrix.rows - 1 && matrix(0, 1) == 2;
}

template <class T>
void write_text(MatrixRef<T const> const &matrix, Format format, Sink const &sink,
                OnProgress const &on_progress) {
  if (format == Format::mtx) {
    sink(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                     std::is_integral_v<T>   ? "integer"
                     : detail::is_complex<T> ? "complex"
                                             : "real",
                     matrix.rows, matrix.cols));
    return write_entries(matrix.transposed(), '\n', sink, on_progress);
  }
  if constexpr (std::is_integral_v<T>)
    if ((format != Format::txt && starts_like_a_header(matrix)) || starts_like_a_size_line(matrix))
      sink("+");
  char const separator = format == Format::csv ? ',' : format == Format::tsv ? '\t' : ' ';
  write_entries(matrix, separator, sink, on_progress);
}

void write_npy(Array const &array, Sink const &sink, OnProgress const &on_progress) {
  constexpr std::size_t between_reports = 64 << 20;
  sink(npy_header_of(array));
  std::string_view const bytes(array.storage.data(),
                               array.extents.count() * size_of(array.element));
  for (std::size_t at = 0; at < bytes.size(); at += between_reports) {
    if (on_progress)
      on_progress(static_cast<double>(at) / static_cast<double>(bytes.size()));
    sink(bytes.substr(at, between_reports));
  }
}

} // namespace

std::optional<Format> format_of(std::string const &path) {
  auto const *const found = std::find(extensions.begin(), extensions.end(), extension_of(path));
  if (found == extensions.end())
    return std::nullopt;
  return static_cast<Format>(found - extensions.begin());
}

void require_fit(Extents const &extents, Format format) {
  if (extents.rank == 3 && format != Format::npy)
    throw InputError(fmt::format(
        "the result is {}, and only a .npy file holds three dimensions: give -o FILE.npy",
        to_string(extents)));
}

void write_array(Array const &array, Format format, Sink const &sink,
                 OnProgress const &on_progress) {
  require_fit(array.extents, format);
  if (format == Format::npy)
    return write_npy(array, sink, on_progress);
  with_element(array.element, [&](auto zero) {
    write_text(array.matrix<decltype(zero) const>(), format, sink, on_progress);
  });
}

} // namespace tilemul::app::io
