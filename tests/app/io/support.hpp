#pragma once

// Files made from matrices and matrices read from files, for tests.

#include <app/io/read.hpp>
#include <app/support/errors.hpp>

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

namespace tilemul::test {

namespace io = app::io;
using io::Index;
using Rows = std::vector<std::vector<double>>;

template <class T>
std::string bytes_of(std::vector<T> const &values) {
  return {reinterpret_cast<char const *>(values.data()), values.size() * sizeof(T)};
}

/// A .npy file with exactly this dictionary, padded to 64 bytes.
std::string npy_file(std::string const &dictionary, std::string const &data, int version = 1);
std::string npy_file(std::string const &descr, std::string const &shape, std::string const &data,
                     bool fortran_order = false);
/// In f64 and C order.
std::string npy_file(Rows const &rows);

std::string gzipped(std::string const &bytes);
/// For text within Latin-1.
std::string utf16(std::string const &latin1, bool big_endian, bool with_mark);

struct Read {
  io::Array array;
  Rows rows;
  std::string notes; // one a line
};

/// Reads the bytes as a file named "m".
Read read(std::string const &bytes, io::ReadOptions const &options = {});
/// The message of the InputError that reading throws, or "accepted".
std::string refusal(std::string const &bytes, io::ReadOptions const &options = {});

/// Whole numbers from -limit to limit, so that products of them are exact.
Rows random_rows(Index rows, Index cols, std::uint64_t seed, int limit = 9);
Rows transposed(Rows const &rows);
Rows product(Rows const &a, Rows const &b);

/// As io::with_element, but it does nothing for a complex element.
template <class Body>
void with_real_element(io::Element element, Body const &body) {
  io::with_element(element, [&](auto zero) {
    if constexpr (!detail::is_complex<decltype(zero)>)
      body(zero);
  });
}

} // namespace tilemul::test
