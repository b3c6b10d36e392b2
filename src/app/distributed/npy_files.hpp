#pragma once

// .npy files, of which each rank reads and writes its own blocks.

#include <app/distributed/matrix.hpp>
#include <app/results/names.hpp>

#include <string>

namespace tilemul::app::distributed {

/// Calls `body` with a zero of `type`, which must be one that PBLAS multiplies.
template <class Body>
decltype(auto) with_pblas_scalar(ScalarType type, Body &&body) {
  switch (type) {
  case ScalarType::f32: return body(0.0F);
  case ScalarType::f64: return body(0.0);
  case ScalarType::cf32: return body(scalars::cf32(0));
  case ScalarType::cf64: return body(scalars::cf64(0));
  case ScalarType::i32:
  case ScalarType::f16:
  case ScalarType::bf16:
  case ScalarType::i8: break;
  }
  throw std::logic_error("PBLAS has no routine for this type");
}

/// What a file holds. In Fortran order that is the transpose of its matrix, row by row.
struct NpyInput {
  std::string path;
  ScalarType type;
  bool is_swapped; // from the other byte order
  bool is_transposed;
  Index stored_rows;
  Index stored_cols;
  std::size_t start;

  Index rows() const { return is_transposed ? stored_cols : stored_rows; }
  Index cols() const { return is_transposed ? stored_rows : stored_cols; }
};

/// Reads the header. Throws InputError unless the file holds all of a matrix that PBLAS multiplies.
NpyInput inspect_npy(std::string const &path);

/// Throws EnvironmentError unless a file can be put there.
void require_writable(std::string const &path);

// All ranks must call read_npy and write_npy together.

/// Refuses NaN and Inf, which would spoil every checksum.
template <class T>
void read_npy(NpyInput const &input, Matrix<T> &stored);

/// An old file is replaced only when the new one is complete.
template <class T>
void write_npy(std::string const &path, Matrix<T> const &matrix);

} // namespace tilemul::app::distributed
