#pragma once

// The start of a .npy file: a magic string, a version, and a Python dictionary.

#include <app/io/array.hpp>
#include <app/io/reader.hpp>

#include <string>
#include <vector>

namespace tilemul::app::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

struct NpyHeader {
  std::string descr; // such as "<f8"
  bool fortran_order = false;
  std::vector<Index> shape;

  /// `descr` without its byte order, such as "f8".
  std::string code() const { return descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0); }
  bool is_swapped() const { return descr[0] == (native_order == '<' ? '>' : '<'); }
};

/// Leaves the input at the first entry.
NpyHeader read_npy_header(Reader &input);
/// In version 1.0, padded as NumPy pads it.
std::string format_npy_header(NpyHeader const &header);

/// As Python prints a tuple: "()", "(3,)", "(3, 4)".
std::string format_tuple(std::vector<Index> const &shape);

} // namespace tilemul::app::io
