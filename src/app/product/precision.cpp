#include <app/product/precision.hpp>

#include <app/product/convert.hpp>
#include <app/product/exact.hpp>
#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::product {
namespace {

bool fits_f32(Element element) { return element == Element::f32 || size_of(element) <= 2; }

bool survives_f32(Factor const &factor) {
  return factor.value == 0 || std::isnormal(static_cast<float>(factor.value));
}

/// Refuses what the user's choice of type cannot be meant to do.
void check_choice(Job &job, ScalarType type) {
  for (auto const &[flag, factor] : {std::pair{"--alpha", job.alpha}, {"--beta", job.beta}})
    if ((type == ScalarType::i32 && !factor.whole) ||
        (type == ScalarType::f32 && !survives_f32(factor)))
      throw InputError(
          fmt::format("{}: {} is not a value of --type {}", flag, factor.value, name(type)));
  for (Array const *const array : job.arrays()) {
    if (type == ScalarType::i32)
      require_whole(*array);
    if (type == ScalarType::f32)
      require_f32_range(*array);
  }
}

} // namespace

Array compute(Job job, std::optional<ScalarType> type, Multiplier &multiplier) {
  job.result_shape(); // a wrong shape is the first thing to hear of
  if (type) {
    check_choice(job, *type);
    return multiplier.run(std::move(job), *type);
  }

  std::vector<Array *> const arrays = job.arrays();
  auto const all_elements = [&](bool (*test)(Element)) {
    return std::all_of(arrays.begin(), arrays.end(),
                       [&](Array const *array) { return test(array->element); });
  };
  bool const has_floats = !all_elements(io::is_integer);
  if (!has_floats && job.alpha.whole && job.beta.whole)
    return exact_product(std::move(job), multiplier);
  if (has_floats && all_elements(fits_f32) && survives_f32(job.alpha) && survives_f32(job.beta))
    return multiplier.run(std::move(job), ScalarType::f32);
  for (Array const *const array : arrays)
    require_exact_in_f64(*array);
  return multiplier.run(std::move(job), ScalarType::f64);
}

} // namespace tilemul::app::product
