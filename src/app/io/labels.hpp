#pragma once

#include <app/io/growable.hpp>

#include <string_view>

namespace tilemul::app::io {

/// The names of a table's rows, or of its columns. There may be millions, so they share one text.
class Labels {
public:
  void add(std::string_view label) {
    *std::copy(label.begin(), label.end(), text_.room_for(label.size() + 1)) = '\n';
    text_.confirm(label.size() + 1);
  }
  void append(Labels const &more) { text_.append(more.text_); }
  void clear() { text_.clear(); }

  /// Each label, followed by a line end.
  std::string_view text() const { return {text_.begin(), text_.size()}; }

private:
  Growable<char> text_;
};

} // namespace tilemul::app::io
