#include <app/io/array.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace tilemul::app::io {

std::string to_string(Extents const &extents) {
  if (extents.rank == 0)
    return "a scalar";
  if (extents.rank == 1)
    return fmt::format("a vector of {}", extents.rows);
  return fmt::format("{}x{}", extents.rows, extents.cols);
}

bool is_addressable(Extents const &extents) {
  constexpr Index most = std::numeric_limits<Index>::max() / 16;
  return std::max<Index>(extents.rows, 1) <= most / std::max<Index>(extents.cols, 1);
}

void Array::allocate() { storage.resize(extents.count() * size_of(element), description()); }

std::string Array::description() const {
  return fmt::format("{} ({} {})", name, to_string(extents), io::name(element));
}

std::string Array::place_of(Index offset) const {
  Index const row = column_major ? offset % extents.rows : offset / extents.cols;
  Index const col = column_major ? offset / extents.rows : offset % extents.cols;
  return fmt::format("row {}, column {}", row + 1, col + 1);
}

} // namespace tilemul::app::io
