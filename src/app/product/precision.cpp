#include <app/product/precision.hpp>

#include <app/product/convert.hpp>
#include <app/product/exact.hpp>
#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::product {
namespace {

bool fits_f32(Element element) {
  return element == Element::f32 || element == Element::cf32 || size_of(element) <= 2;
}

bool is_whole(Coefficient const &coefficient) { return coefficient.whole.has_value(); }

bool survives_f32(Coefficient const &coefficient) {
  return coefficient.value == 0 || std::isnormal(static_cast<float>(coefficient.value));
}

/// Refuses values that --type would not just round, but overflow or truncate.
void check_choice(Expression &expr, ScalarType type) {
  auto const check = [&](bool (*can_hold)(Coefficient const &), void (*require)(Array const &)) {
    for (auto const &[flag, coefficient] :
         {std::pair{"--alpha", expr.alpha}, {"--beta", expr.beta}})
      if (!can_hold(coefficient))
        throw InputError(
            fmt::format("{}: {} is not a value of --type {}", flag, coefficient.value, name(type)));
    for (Array const *const array : expr.arrays())
      require(*array);
  };
  for (Array const *const array : expr.arrays())
    if (has_two_parts(array->element) && !is_complex_type(type))
      throw InputError(
          fmt::format("{} holds complex numbers, whose imaginary parts --type {} would drop",
                      array->name, name(type)));
  switch (type) {
  case ScalarType::f32:
  case ScalarType::cf32: return check(survives_f32, require_f32_range);
  case ScalarType::f64:
  case ScalarType::cf64: return;
  case ScalarType::i32: return check(is_whole, require_whole);
  case ScalarType::f16:
  case ScalarType::bf16:
  case ScalarType::i8: throw std::logic_error("no result has a narrow type");
  }
}

} // namespace

Array compute(Expression expr, std::optional<ScalarType> type, Multiplier &multiplier) {
  expr.result_extents(); // report mismatched dimensions before any other error
  if (type) {
    check_choice(expr, *type);
    return multiplier.run(std::move(expr), *type);
  }

  std::vector<Array *> const arrays = expr.arrays();
  auto const all_elements = [&](bool (*test)(Element)) {
    return std::all_of(arrays.begin(), arrays.end(),
                       [&](Array const *array) { return test(array->element); });
  };
  bool const has_floats = !all_elements(io::is_integer);
  if (!has_floats && expr.alpha.whole && expr.beta.whole)
    return exact_product(std::move(expr), multiplier);
  bool const is_real = all_elements([](Element element) { return !has_two_parts(element); });
  ScalarType const single = is_real ? ScalarType::f32 : ScalarType::cf32;
  if (is_built(single) && has_floats && all_elements(fits_f32) && survives_f32(expr.alpha) &&
      survives_f32(expr.beta))
    return multiplier.run(std::move(expr), single);
  for (Array const *const array : arrays)
    require_exact_in_f64(*array);
  return multiplier.run(std::move(expr), is_real ? ScalarType::f64 : ScalarType::cf64);
}

} // namespace tilemul::app::product
