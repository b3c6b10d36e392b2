#pragma once

#include <app/io/labels.hpp>
#include <app/io/storage.hpp>
#include <tilemul/core/complex.hpp>
#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/half.hpp>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tilemul::app::io {

using detail::Complex;
using detail::Index;
using detail::MatrixRef;

enum class Element { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, cf32, cf64 };

constexpr std::string_view name(Element element) {
  constexpr std::array names{"i8",  "u8",  "i16", "u16", "i32",  "u32", "i64",
                             "u64", "f16", "f32", "f64", "cf32", "cf64"};
  return names[static_cast<std::size_t>(element)];
}

constexpr bool is_integer(Element element) { return element < Element::f16; }
constexpr bool has_two_parts(Element element) { return element >= Element::cf32; }

/// Calls `body` with a zero of the element's type.
template <class Body>
decltype(auto) with_element(Element element, Body &&body) {
  switch (element) {
  case Element::i8: return body(std::int8_t{});
  case Element::u8: return body(std::uint8_t{});
  case Element::i16: return body(std::int16_t{});
  case Element::u16: return body(std::uint16_t{});
  case Element::i32: return body(std::int32_t{});
  case Element::u32: return body(std::uint32_t{});
  case Element::i64: return body(std::int64_t{});
  case Element::u64: return body(std::uint64_t{});
  case Element::f16: return body(half{});
  case Element::f32: return body(float{});
  case Element::f64: return body(double{});
  case Element::cf32: return body(Complex<float>{});
  case Element::cf64: return body(Complex<double>{});
  }
  throw std::logic_error("an element type has no C++ type");
}

inline std::size_t size_of(Element element) {
  return with_element(element, [](auto zero) { return sizeof zero; });
}

/// A vector is held as one column, and a scalar as one entry. Rank 3 is a batch of matrices.
struct Extents {
  Index rows = 0;
  Index cols = 0;
  int rank = 2;
  Index matrices = 1;

  Index count() const { return matrices * rows * cols; }
  Extents transposed() const { return rank >= 2 ? Extents{cols, rows, rank, matrices} : *this; }
};

/// "3x4", "10x3x4", "a vector of 3" or "a scalar".
std::string to_string(Extents const &extents);

/// Whether the bytes of such an array, in the widest element, can be counted in an Index.
bool is_addressable(Extents const &extents);

/// A dense matrix or a batch of them, in the type and the order that its file has.
struct Array {
  std::string name; // for messages
  Extents extents;
  Element element = Element::f64;
  bool column_major = false; // Fortran order, in which the index of a batch runs fastest
  Storage storage;
  /// One list for a table's index column, and one for each line of its header.
  std::vector<Labels> row_labels = {};
  std::vector<Labels> column_labels = {};

  /// Makes room for the shape, or throws EnvironmentError.
  void allocate();
  /// Such as "A.npy (3x4 f64)".
  std::string description() const;

  template <class T>
  T *data() const {
    return reinterpret_cast<T *>(storage.data());
  }

  /// The matrix, or the first of a batch.
  template <class T>
  MatrixRef<T> matrix() const {
    return {data<T>(), extents.rows, extents.cols, column_major ? extents.matrices : extents.cols,
            column_major ? extents.matrices * extents.rows : 1};
  }

  /// The elements from one matrix of a batch to the next.
  Index matrix_stride() const { return column_major ? 1 : extents.rows * extents.cols; }

  /// Such as "row 2, column 1" or "matrix 3, row 2, column 1", counted from 1, for the entry at an
  /// offset in the storage.
  std::string place_of(Index offset) const;
};

} // namespace tilemul::app::io
