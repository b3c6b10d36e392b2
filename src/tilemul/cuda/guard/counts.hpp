#pragma once

// A second proof, for the path split. It suits rows with many scattered zeros, for which the one
// in certificate.hpp is weak.
//
// Scaled for halves, only a *tiny* value, below 2⁻², loses more than its last bit. It is off by
// up to 2⁻²⁵, which adds up to 2⁻¹⁰ to a sum. That is one roundoff, 2⁻²⁴, of a product of two
// *large* values, of 2⁷ or more. So it is enough that a sum has as many large products as tiny
// values.

#include <tilemul/core/index.hpp>

namespace tilemul::detail::cuda {

/// Of one row, or the worst of several.
struct ValueCounts {
  static constexpr float tiny_below = 0x1p-2F;
  static constexpr float large_from = 0x1p7F;

  int tiny = 0;
  int not_large = 0;

  TILEMUL_HOST_DEVICE void merge(ValueCounts const &other) {
    tiny = greater(tiny, other.tiny);
    not_large = greater(not_large, other.not_large);
  }
};

TILEMUL_HOST_DEVICE inline bool has_enough_large_products(ValueCounts a, ValueCounts b, Index k) {
  Index const tiny = Index{a.tiny} + b.tiny;
  return tiny == 0 || tiny <= k - a.not_large - b.not_large;
}

} // namespace tilemul::detail::cuda
