#pragma once

// Proves, before a tile is multiplied, that rounding its operands will do little harm.
//
// A guarded path scales each row a of A and each column b of B by a power of two, and then keeps
// nothing below 1: it rounds to integers. That moves a·b by up to ½·Σ|a| + ½·Σ|b|, or by less where
// values need no rounding. This error is to be a small share of Σ|a||b|, for which the inequality
// of the means gives a lower bound:
//
//     Σ|a||b| ≥ n · (Π|a|)^(1/n) · (Π|b|)^(1/n)     over any n terms.
//
// Both bounds need only a few numbers for each segment, which is 128 values of a row. Divided by
// the row's norm, those of neighbouring rows are alike, so the worst of a panel's rows can stand
// for them all.
//
// A Rounding describes a path:
//   Value             what it packs
//   widest_exponent   of a row's largest value; beyond it, the scales might overflow or underflow
//   exponent(row)     of the power of two that it scales a row by
//   tolerance(k)      the share of Σ|a||b| that the error may reach
//   counts_values     whether its packing also counts them, for the proof in counts.hpp
//   levels            how many precisions it has to choose from
//   extra_bits(level) what a level adds to every exponent

#include <tilemul/cuda/guard/statistics.hpp>

namespace tilemul::detail::cuda {

/// The worst case over some rows in one segment. Sizes are relative to the norm of the whole row,
/// and logarithms are to base 2. The default stands for rows of zeros, whose products are exact.
struct SegmentBounds {
  float least_row_norm = INFINITY; // after scaling
  float most_sum = 0;              // of the magnitudes
  float least_log_sum = INFINITY;  // in which each zero counts as the segment's largest value
  float most_log = -INFINITY;
  std::int16_t most_zeros = 0;
  bool is_rounded = false;
  bool is_unscalable = false;

  TILEMUL_HOST_DEVICE void merge(SegmentBounds const &other) {
    least_row_norm = fminf(least_row_norm, other.least_row_norm);
    most_sum = fmaxf(most_sum, other.most_sum);
    least_log_sum = fminf(least_log_sum, other.least_log_sum);
    most_log = fmaxf(most_log, other.most_log);
    most_zeros = greater(most_zeros, other.most_zeros);
    is_rounded |= other.is_rounded;
    is_unscalable |= other.is_unscalable;
  }
};

template <class Rounding>
class ScaledRow {
  using Real = RealOf<typename Rounding::Value>;
  static constexpr int bias = Binary<Real>::bias;

public:
  TILEMUL_HOST_DEVICE explicit ScaledRow(Statistics<Real> const &row)
      : is_zero_(row.is_zero()),
        is_scalable_(abs(row.largest_exponent()) <= Rounding::widest_exponent),
        exponent_(is_scalable_ ? Rounding::exponent(row) : 0), norm_(scaled_norm(row)) {}

  TILEMUL_HOST_DEVICE int exponent() const { return exponent_; }
  TILEMUL_HOST_DEVICE bool is_zero() const { return is_zero_; }

  TILEMUL_HOST_DEVICE SegmentBounds bounds(Statistics<Real> const &segment, int length) const {
    SegmentBounds bounds;
    bounds.is_unscalable = !is_zero_ && !is_scalable_;
    if (!is_scalable_)
      return bounds;
    bounds.least_row_norm = norm_;
    bounds.most_zeros = static_cast<std::int16_t>(length - segment.normals);
    if (segment.is_zero())
      return bounds;
    auto const count = static_cast<float>(length);
    // The second term covers the products of two rounding errors.
    bounds.most_sum = (sqrtf(count) * scaled_norm(segment) + count) / norm_;
    int const offset = (exponent_ - bias) * log_unit;
    int const log_sum = segment.log_sum + bounds.most_zeros * segment.largest_log + length * offset;
    bounds.least_log_sum = static_cast<float>(log_sum) / log_unit - count * log2f(norm_);
    bounds.most_log = static_cast<float>(segment.largest_log + offset) / log_unit - log2f(norm_);
    bounds.is_rounded = segment.finest_bit + exponent_ < bias + Binary<Real>::mantissa_bits;
    return bounds;
  }

private:
  TILEMUL_HOST_DEVICE float scaled_norm(Statistics<Real> const &values) const {
    Real const lost_to_underflow = segment_length * Binary<Real>::power_of_two(1 - bias);
    Real const scale = Binary<Real>::power_of_two(exponent_);
    return sqrtf(static_cast<float>((values.sum_of_squares + lost_to_underflow) * scale * scale));
  }

  bool is_zero_;
  bool is_scalable_;
  int exponent_;
  float norm_;
};

/// What rounding one factor can add to the entries of a tile, relative to the norms of a and b.
class RoundingError {
public:
  RoundingError() = default;

  TILEMUL_HOST_DEVICE RoundingError(SegmentBounds const &rounded, SegmentBounds const &other)
      : others_sum_(rounded.is_rounded ? other.most_sum : 0), norm_(rounded.least_row_norm) {}

  TILEMUL_HOST_DEVICE void merge(RoundingError const &other) {
    others_sum_ += other.others_sum_;
    norm_ = fminf(norm_, other.norm_);
  }

  /// Each segment may have another worst row, but no single row sums to over √k times its norm.
  TILEMUL_HOST_DEVICE float bound(Index k) const {
    return fminf(others_sum_, sqrtf(static_cast<float>(k))) / norm_ / 2;
  }

private:
  float others_sum_ = 0;
  float norm_ = INFINITY;
};

/// The bounds for all entries of a tile, over some segments.
class Certificate {
public:
  Certificate() = default;

  TILEMUL_HOST_DEVICE Certificate(SegmentBounds const &a, SegmentBounds const &b, int length)
      : from_a_(a, b), from_b_(b, a), is_unscalable_(a.is_unscalable || b.is_unscalable) {
    // A zero would make the geometric mean 0, so take it over only as many terms as are sure to
    // have none. Their logarithms add up to those of the whole segment, with stand-ins for its
    // zeros, less those of the lost terms, none of which is above most_log.
    auto const lost = static_cast<float>(a.most_zeros + b.most_zeros);
    float const terms = static_cast<float>(length) - lost;
    if (terms > 0 && a.most_sum > 0 && b.most_sum > 0)
      magnitude_ =
          terms *
          exp2f((a.least_log_sum + b.least_log_sum - lost * (a.most_log + b.most_log)) / terms);
  }

  TILEMUL_HOST_DEVICE void merge(Certificate const &other) {
    from_a_.merge(other.from_a_);
    from_b_.merge(other.from_b_);
    magnitude_ += other.magnitude_;
    is_unscalable_ |= other.is_unscalable_;
  }

  TILEMUL_HOST_DEVICE bool is_unscalable() const { return is_unscalable_; }

  /// The lowest level of precision that keeps the tolerance; Rounding::levels if none does.
  template <class Rounding>
  TILEMUL_HOST_DEVICE int level(Index k) const {
    constexpr float own_error = 1.02F; // of these sums, which are in single precision
    float const parts = sqrtf(Parts<typename Rounding::Value>::count); // each of which is rounded
    float const error = own_error * parts * (from_a_.bound(k) + from_b_.bound(k));
    int level = is_unscalable_ ? Rounding::levels : 0;
    while (level < Rounding::levels && !(error <= ldexpf(Rounding::tolerance(k) * magnitude_,
                                                         Rounding::extra_bits(level)))) // or NaN
      ++level;
    return level;
  }

private:
  RoundingError from_a_;
  RoundingError from_b_;
  float magnitude_ = 0; // at most Σ|a||b|, relative to the norms
  bool is_unscalable_ = false;
};

} // namespace tilemul::detail::cuda
