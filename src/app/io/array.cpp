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
  if (extents.rank == 3)
    return fmt::format("{}x{}x{}", extents.matrices, extents.rows, extents.cols);
  return fmt::format("{}x{}", extents.rows, extents.cols);
}

bool is_addressable(Extents const &extents) {
  constexpr Index most = std::numeric_limits<Index>::max() / 16;
  return std::max<Index>(extents.rows, 1) <=
         most / std::max<Index>(extents.cols, 1) / std::max<Index>(extents.matrices, 1);
}

void Array::allocate() { storage.resize(extents.count() * size_of(element), description()); }

std::string Array::description() const {
  return fmt::format("{} ({} {})", name, to_string(extents), io::name(element));
}

std::string Array::place_of(Index offset) const {
  Index const matrix = column_major ? offset % extents.matrices : offset / matrix_stride();
  Index const within = column_major ? offset / extents.matrices : offset % matrix_stride();
  Index const row = column_major ? within % extents.rows : within / extents.cols;
  Index const col = column_major ? within / extents.rows : within % extents.cols;
  return fmt::format("{}row {}, column {}",
                     extents.rank == 3 ? fmt::format("matrix {}, ", matrix + 1) : "", row + 1,
                     col + 1);
}

} // namespace tilemul::app::io
