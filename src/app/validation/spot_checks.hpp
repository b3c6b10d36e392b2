#pragma once

// A few entries of a product, summed in higher precision without any BLAS.

#include <app/compute/backend.hpp>
#include <app/compute/operands.hpp>

#include <vector>

namespace tilemul::app {

template <class T>
struct SpotCheck {
  Index matrix;
  Index row;
  Index col;
  Widest<T> value;
  double magnitude; // (|alpha|·|A||B| + |beta|·|C|)ij
};

template <class T>
using Spots = std::vector<SpotCheck<T>>;

/// The corners, and up to 60 more entries: fewer if k is so large that they would be slow.
/// In a batch, the top corners are the first matrix's and the bottom ones the last's.
template <class T>
Spots<T> choose_spots(Input const &input, Generators const &generators);

/// The worst of the spots in matrices in the backend's memory. Entry is T or ReferenceOf<T>.
template <class T, class Entry>
Deviation compare_spots(Backend &backend, BatchRef<Entry const> const &matrices,
                        Spots<T> const &spots, Limit const &limit) {
  Deviation worst;
  for (SpotCheck<T> const &spot : spots) {
    Entry entry{};
    backend.download(&entry, &matrices(spot.matrix, spot.row, spot.col), sizeof entry);
    double const error = distance(entry, spot.value);
    double const allowed = std::is_integral_v<T>
                               ? integer_limit
                               : limit(spot.magnitude, static_cast<double>(one_norm(spot.value)),
                                       spot.row == spot.col);
    if (error / allowed > worst.error_ratio)
      worst = {error, error / allowed, spot.row, spot.col, spot.matrix};
  }
  return worst;
}

} // namespace tilemul::app
