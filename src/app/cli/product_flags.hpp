#pragma once

// The flags that multiply, aat and aah share.

#include <app/flags/command.hpp>
#include <app/io/read_options.hpp>
#include <app/product/expression.hpp>

namespace tilemul::app {

/// The flags as the user typed them.
struct ProductFlags {
  std::optional<std::string> a, b, add, output;
  bool transpose_a = false;
  bool transpose_b = false;
  detail::Conjugation conjugation;
  bool is_hermitian = false; // the command is aah
  std::optional<std::string> alpha, beta, type, backend, kernel, device_memory;
  bool verify = false;
  bool ignore_labels = false;
  std::vector<std::string> delimiter, decimal, header, index_column;

  /// All but the operands and their transposes.
  std::vector<Flag> shared_flags();
};

struct InputFile {
  std::string path;
  io::ReadOptions options;
};

struct ProductRequest {
  std::vector<InputFile> inputs; // A, then B and C if they are given
  product::Coefficient alpha;
  product::Coefficient beta;
  std::optional<ScalarType> type;
  std::string backend;
  OffloadOptions options;
};

/// Throws an InputError that names the flag.
ProductRequest parse_request(ProductFlags const &flags);

} // namespace tilemul::app
