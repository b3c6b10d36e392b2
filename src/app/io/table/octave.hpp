#pragma once

#include <app/io/lines.hpp>
#include <app/io/table/cells.hpp>

namespace tilemul::app::io {

/// Octave's `save` writes "# name: A" and "# type: matrix" above each variable. To any other reader
/// these are comments, and the rows of several variables look like one table.
class OctaveVariable {
public:
  /// Takes each comment above the first row.
  void describe(std::string_view comment) {
    if (starts(comment, name_key))
      name_ = name_in(comment);
    has_type_ = has_type_ || (!name_.empty() && starts(comment, "# type: "));
  }

  /// Takes each later comment, and throws BadLine if it starts another variable.
  void require_no_other(std::string_view comment) const {
    if (has_type_ && starts(comment, name_key))
      throw BadLine{comment.data(), "has a second Octave variable, " + name_in(comment) +
                                        ", after " + name_ + "; save each to a file of its own"};
  }

private:
  static constexpr std::string_view name_key = "# name: ";

  static bool starts(std::string_view comment, std::string_view key) {
    return comment.substr(0, key.size()) == key;
  }
  static std::string name_in(std::string_view comment) {
    return excerpt(trimmed(comment.substr(name_key.size())));
  }

  std::string name_;
  bool has_type_ = false;
};

} // namespace tilemul::app::io
