#pragma once

// The start of a Matrix Market file: a banner, comments, and a line of sizes.

#include <app/io/array.hpp>
#include <app/io/lines.hpp>

namespace tilemul::app::io {

enum class MtxField { real, integer, complex, pattern };
enum class MtxSymmetry { general, symmetric, skew, hermitian };

struct MtxHeader {
  bool is_coordinate = false;
  MtxField field = MtxField::real;
  MtxSymmetry symmetry = MtxSymmetry::general;
  Extents shape;
  Index entries = 0; // the lines that follow
  /// Older SciPy also wrote the zeros on the diagonal of a skew-symmetric array.
  Index optional_entries = 0;
  std::int64_t size_line = 0;
};

/// Whether a banner is among the comments with which the text starts.
bool has_mtx_banner(std::string_view text);

/// Consumes the blank lines and comments that a table may also start with, however many there are.
/// Returns whether a banner is next.
bool skip_to_mtx_banner(Lines &lines);

/// Consumes the header of text that has a banner.
MtxHeader read_mtx_header(Lines &lines);

} // namespace tilemul::app::io
