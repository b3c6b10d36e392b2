#include <app/io/array.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace tilemul::app::io {

std::string to_string(Shape const &shape) {
  if (shape.rank == 0)
    return "a scalar";
  if (shape.rank == 1)
    return fmt::format("a vector of {}", shape.rows);
  return fmt::format("{}x{}", shape.rows, shape.cols);
}

bool is_addressable(Shape const &shape) {
  constexpr Index most = std::numeric_limits<Index>::max() / 16;
  return std::max<Index>(shape.rows, 1) <= most / std::max<Index>(shape.cols, 1);
}

void Array::allocate() { storage.resize(shape.count() * size_of(element), description()); }

std::string Array::description() const {
  return fmt::format("{} ({} {})", name, to_string(shape), io::name(element));
}

std::string Array::place_of(Index offset) const {
  Index const row = column_major ? offset % shape.rows : offset / shape.cols;
  Index const col = column_major ? offset / shape.rows : offset % shape.cols;
  return fmt::format("row {}, column {}", row + 1, col + 1);
}

} // namespace tilemul::app::io
