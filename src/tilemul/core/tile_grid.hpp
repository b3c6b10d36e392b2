#pragma once

#include <tilemul/core/errors.hpp>
#include <tilemul/core/index.hpp>
#include <tilemul/core/problem.hpp>

#include <cmath>
#include <limits>

namespace tilemul::detail {

/// The first row and column of a tile of C, and in a batch the matrix that it belongs to.
struct TileOrigin {
  Index row;
  Index col;
  Index matrix = 0;
};

/// The square tiles that cover C, or its lower triangle, in the order to run them.
///
/// The order goes column by column through a band of rows, so that the tiles in
/// flight together form a patch, whose panels of A and B stay in the cache.
/// The matrices of a batch come one after another.
class TileGrid {
public:
  TileGrid() = default;

  TILEMUL_HOST_DEVICE TileGrid(Index m, Index n, int edge, bool triangle, Index matrices = 1)
      : rows_(ceil_div(m, edge)), cols_(ceil_div(n, edge)), edge_(edge), triangle_(triangle),
        matrices_(matrices), per_matrix_(tiles_above(rows_)) {}

  template <class T>
  TileGrid(Problem<T> const &problem, int edge)
      : TileGrid(problem.m(), problem.n(), edge, problem.coverage.has_symmetry(),
                 problem.batch.count) {}

  TILEMUL_HOST_DEVICE int edge() const { return edge_; }

  TILEMUL_HOST_DEVICE Index count() const { return matrices_ * per_matrix_; }

  TILEMUL_HOST_DEVICE TileOrigin operator[](Index number) const {
    Index const matrix = matrices_ == 1 ? 0 : quotient(number, per_matrix_);
    Index const tile = number - matrix * per_matrix_;
    Index const band = (triangle_ ? triangle_row(tile) : quotient(tile, cols_)) & -band_rows;
    Index const height = lesser(rows_ - band, +band_rows);
    Index const place = tile - tiles_above(band);
    if (triangle_ && place >= band * height) {
      // A band of the triangle ends in a small triangle on the diagonal.
      Index const rest = place - band * height;
      Index const row = triangle_row(rest);
      return origin(band + row, band + rest - triangular(row), matrix);
    }
    Index const col = quotient(place, height);
    return origin(band + place - col * height, col, matrix);
  }

private:
  static constexpr Index band_rows = 8; // a power of two

  TILEMUL_HOST_DEVICE static Index triangular(Index rows) { return rows * (rows + 1) / 2; }

  /// The row of a tile, if a lower triangle were numbered row by row.
  TILEMUL_HOST_DEVICE static Index triangle_row(Index tile) {
    auto row = static_cast<Index>(sqrtf(2.0F * static_cast<float>(tile)));
    while (triangular(row) > tile)
      --row;
    while (triangular(row + 1) <= tile)
      ++row;
    return row;
  }

  /// Launches have fewer than 2³¹ tiles, and a GPU divides 32 bits much faster than 64.
  TILEMUL_HOST_DEVICE static Index quotient(Index tiles, Index divisor) {
    return static_cast<std::uint32_t>(tiles) / static_cast<std::uint32_t>(divisor);
  }

  TILEMUL_HOST_DEVICE Index tiles_above(Index row) const {
    return triangle_ ? triangular(row) : row * cols_;
  }

  TILEMUL_HOST_DEVICE TileOrigin origin(Index row, Index col, Index matrix) const {
    return {row * edge_, col * edge_, matrix};
  }

  Index rows_ = 0;
  Index cols_ = 0;
  int edge_ = 1;
  bool triangle_ = false;
  Index matrices_ = 0;
  Index per_matrix_ = 0;
};

/// One team for each tile. Throws std::invalid_argument if a TeamPolicy cannot count that far.
inline int league_size(TileGrid const &grid) {
  constexpr int limit = std::numeric_limits<int>::max();
  if (grid.count() > limit)
    reject("tile ", grid.edge(), " gives ", grid.count(), " teams; the limit is ", limit);
  return static_cast<int>(grid.count());
}

} // namespace tilemul::detail
