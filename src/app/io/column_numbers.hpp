#pragma once

#include <cstdint>
#include <optional>

namespace tilemul::app::io {

/// Tells whether a sequence of cells is a numbering of columns or rows, rather than data.
class ColumnNumbers {
public:
  /// None for a cell that is not written as a plain integer.
  void add(std::optional<std::int64_t> number) {
    if (count_ == 0)
      first_ = number.value_or(-1);
    consecutive_ =
        consecutive_ && number && first_ >= 0 && *number >= 0 && *number - count_ == first_;
    ++count_;
  }

  /// As pandas numbers them.
  bool count_from_zero() const { return count_from(0, 0); }
  /// As pandas does, or from 1 as R does.
  bool counts() const { return count_from(0, 1); }
  bool are_years() const { return count_ > 1 && count_from(1900, 2100); }

private:
  bool count_from(std::int64_t least, std::int64_t most) const {
    return count_ > 0 && consecutive_ && first_ >= least && first_ <= most;
  }

  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  bool consecutive_ = true;
};

} // namespace tilemul::app::io
