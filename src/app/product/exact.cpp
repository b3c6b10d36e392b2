// The kernels have no 64-bit integers, and need none. Below 2^31 i32 is exact, and
// below 2^53 f64 is. Beyond that, f64 gives an entry's high bits and i32 its low ones.

#include <app/product/exact.hpp>

#include <app/product/convert.hpp>
#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace tilemul::app::product {
namespace {

constexpr char const *overflow_advice = "pass --type f64 to round, or --type i32 to wrap";

/// No entry of the result, and no partial sum that matters to it, is larger.
double bound_of(Expression const &expr) {
  double const a = largest_magnitude(expr.a);
  double const b = expr.b ? largest_magnitude(*expr.b) : a;
  double const c = expr.c ? largest_magnitude(*expr.c) : 0;
  double const bound = std::fabs(expr.alpha.value) * static_cast<double>(expr.depth()) * a * b +
                       std::fabs(expr.beta.value) * c;
  return bound * (1 + 0x1p-48); // for the roundings above
}

Expression copy_in_i32(Expression const &expr) {
  auto const copy = [](std::optional<Array> const &array) {
    return array ? std::optional(converted_copy(*array, Element::i32)) : std::nullopt;
  };
  return {converted_copy(expr.a, Element::i32),
          copy(expr.b),
          copy(expr.c),
          expr.transpose_a,
          expr.transpose_b,
          expr.alpha,
          expr.beta};
}

/// The integer within 2^31 of `estimate` that has these low bits, if i64 holds it.
std::optional<std::int64_t> reconstruct(double estimate, std::uint32_t low_bits) {
  double const high = std::round((estimate - low_bits) * 0x1p-32);
  if (high < -0x1p31 || high >= 0x1p31)
    return std::nullopt;
  return static_cast<std::int64_t>(high) * (std::int64_t{1} << 32) + low_bits;
}

Array from_high_and_low_bits(Expression expr, double bound, Multiplier &multiplier) {
  double const worst_error = (static_cast<double>(expr.depth()) + 8) * 0x1p-53 * bound;
  if (worst_error >= 0x1p30)
    throw InputError(fmt::format("integer overflow: entries of the result may reach {:.2g}, and "
                                 "64 bits hold 9.2e+18; {}",
                                 bound, overflow_advice));
  Array const low = multiplier.run(copy_in_i32(expr), ScalarType::i32);
  Array result = multiplier.run(std::move(expr), ScalarType::f64);
  for (Index at = 0; at < result.extents.count(); ++at) {
    double const estimate = result.data<double>()[at];
    std::optional<std::int64_t> const exact = reconstruct(estimate, low.data<std::uint32_t>()[at]);
    if (!exact)
      throw InputError(fmt::format("integer overflow: {} of the result is {:.4g}, and 64 bits "
                                   "hold 9.223e+18; {}",
                                   result.place_of(at), estimate, overflow_advice));
    std::memcpy(result.data<double>() + at, &*exact, sizeof *exact);
  }
  result.element = Element::i64;
  return result;
}

} // namespace

Array exact_product(Expression expr, Multiplier &multiplier) {
  std::vector<Array *> const arrays = expr.arrays();
  bool const has_wide_input = std::any_of(arrays.begin(), arrays.end(), [](Array const *array) {
    return array->element > Element::i32;
  });
  double const bound = bound_of(expr);
  ScalarType const type =
      bound < 0x1p31 && is_built(ScalarType::i32) ? ScalarType::i32 : ScalarType::f64;
  Array result = bound >= 0x1p53 ? from_high_and_low_bits(std::move(expr), bound, multiplier)
                                 : multiplier.run(std::move(expr), type);
  bool const is_wide = has_wide_input || (bound >= 0x1p31 && largest_magnitude(result) >= 0x1p31);
  convert(result, is_wide ? Element::i64 : Element::i32);
  return result;
}

} // namespace tilemul::app::product
