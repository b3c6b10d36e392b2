#pragma once

#include <tilemul/core/divisor.hpp>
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
  /// The most tiles in one launch, so that a GPU can find its tile in 32-bit arithmetic.
  static constexpr Index most_tiles = std::numeric_limits<int>::max();

  TileGrid() = default;

  TileGrid(Index m, Index n, int edge, bool triangle, Index matrices = 1)
      : edge_(edge), triangle_(triangle) {
    Index const rows = ceil_div(m, edge);
    Index const cols = ceil_div(n, edge);
    Index const per_matrix = triangle ? rows * (rows + 1) / 2 : rows * cols;
    count_ = matrices * per_matrix;
    if (count_ == 0 || count_ > most_tiles)
      return;
    rows_ = static_cast<int>(rows);
    cols_ = Divisor(static_cast<int>(cols));
    per_matrix_ = Divisor(static_cast<int>(per_matrix));
    last_height_ = Divisor((rows_ - 1) % band_rows + 1);
  }

  template <class T>
  TileGrid(Problem<T> const &problem, int edge)
      : TileGrid(problem.m(), problem.n(), edge, problem.coverage.has_symmetry(),
                 problem.batch.count) {}

  TILEMUL_HOST_DEVICE int edge() const { return edge_; }

  TILEMUL_HOST_DEVICE Index count() const { return count_; }

  /// Only for a grid of at most `most_tiles`.
  TILEMUL_HOST_DEVICE TileOrigin operator[](Index number) const {
    int const matrix = static_cast<int>(number) / per_matrix_;
    int const tile = static_cast<int>(number) % per_matrix_;
    int const band = (triangle_ ? triangle_row(tile) : tile / cols_) & -band_rows;
    int const place = tile - (triangle_ ? triangular(band) : band * cols_.value());
    bool const is_last = rows_ - band <= band_rows;
    int const height = is_last ? last_height_.value() : band_rows;
    int col = is_last ? place / last_height_ : place / band_rows;
    int row = place - col * height;
    if (triangle_ && col >= band) {
      // A band of the triangle ends in a small triangle on the diagonal.
      int const rest = place - band * height;
      row = triangle_row(rest);
      col = band + rest - triangular(row);
    }
    return {Index{band + row} * edge_, Index{col} * edge_, matrix};
  }

private:
  static constexpr int band_rows = 8; // a power of two

  TILEMUL_HOST_DEVICE static int triangular(int rows) {
    return static_cast<int>(static_cast<unsigned>(rows) * (rows + 1) / 2);
  }

  /// The row of a tile, if a lower triangle were numbered row by row.
  TILEMUL_HOST_DEVICE static int triangle_row(int tile) {
    // The root lies between row and row + 3/2, so this is the row or the next, despite rounding.
    auto const row = static_cast<int>(sqrtf(2.0F * static_cast<float>(tile)) + 0.25F);
    return Index{row} * (row + 1) / 2 > tile ? row - 1 : row;
  }

  Index count_ = 0;
  int rows_ = 0;
  Divisor cols_;
  Divisor per_matrix_;
  Divisor last_height_; // of the last band
  int edge_ = 1;
  bool triangle_ = false;
};

/// One team for each tile. Throws std::invalid_argument if a TeamPolicy cannot count that far.
inline int league_size(TileGrid const &grid) {
  constexpr Index limit = TileGrid::most_tiles;
  if (grid.count() > limit)
    reject("tile ", grid.edge(), " gives ", grid.count(), " teams; the limit is ", limit);
  return static_cast<int>(grid.count());
}

} // namespace tilemul::detail
