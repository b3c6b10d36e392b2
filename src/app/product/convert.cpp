#include <app/product/convert.hpp>

#include <app/compute/norm.hpp>
#include <app/support/errors.hpp>
#include <app/support/scalar_format.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tilemul::app::product {
namespace {

using io::Array;
using io::Element;
using io::Index;

template <class To, class From>
To cast(From value) {
  if constexpr (is_complex<From> && !is_complex<To>)
    throw std::logic_error("a conversion would drop imaginary parts");
  else if constexpr (is_complex<To> && !is_complex<From>)
    return cast<RealOf<To>>(value);
  else if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>)
    return static_cast<To>(static_cast<std::int64_t>(value));
  else
    return static_cast<To>(value); // NOLINT(bugprone-signed-char-misuse): i8 is a number
}

/// `to` may be `from`: a wider type is filled from the back, and each run goes
/// through a buffer, so that no entry is overwritten before it is read.
template <class To, class From>
void convert_entries(char *to, char const *from, Index count) {
  constexpr Index run = 1024;
  std::array<From, run> before{};
  std::array<To, run> after{};
  Index const runs = detail::ceil_div(count, run);
  for (Index step = 0; step < runs; ++step) {
    Index const first = run * (sizeof(To) > sizeof(From) ? runs - 1 - step : step);
    Index const length = std::min(run, count - first);
    std::memcpy(before.data(), from + first * sizeof(From), length * sizeof(From));
    std::transform(before.begin(), before.end(), after.begin(),
                   [](From value) { return cast<To>(value); });
    std::memcpy(to + first * sizeof(To), after.data(), length * sizeof(To));
  }
}

void convert_entries(Array const &to, Array const &from, Element from_element) {
  io::with_element(from_element, [&](auto from_zero) {
    auto const run = [&](auto to_zero) {
      convert_entries<decltype(to_zero), decltype(from_zero)>(
          to.storage.data(), from.storage.data(), to.extents.count());
    };
    switch (to.element) {
    case Element::i32: return run(std::int32_t{});
    case Element::i64: return run(std::int64_t{});
    case Element::f32: return run(float{});
    case Element::f64: return run(double{});
    case Element::cf32: return run(Complex<float>{});
    case Element::cf64: return run(Complex<double>{});
    default: throw std::logic_error("no product is computed or stored in this type");
    }
  });
}

/// Every part of every entry must pass.
template <class Passes>
void require_all(Array const &array, Passes const &passes, std::string_view problem) {
  io::with_element(array.element, [&](auto zero) {
    auto const *const first = array.data<decltype(zero)>();
    auto const *const last = first + array.extents.count();
    auto const entry_passes = [&](auto entry) {
      if constexpr (is_complex<decltype(entry)>)
        return passes(entry.re) && passes(entry.im);
      else
        return passes(entry);
    };
    if (auto const *const bad = std::find_if_not(first, last, entry_passes); bad != last)
      throw InputError(
          fmt::format("{}, {}: {} {}", array.name, array.place_of(bad - first), *bad, problem));
  });
}

} // namespace

Array converted_copy(Array const &array, Element to) {
  Array copy{array.name, array.extents, to, array.column_major, {}};
  copy.allocate();
  convert_entries(copy, array, array.element);
  return copy;
}

void convert(Array &array, Element to) {
  Element const from = array.element;
  if (from == to)
    return;
  if (array.storage.is_mapped()) {
    array = converted_copy(array, to);
    return;
  }
  array.element = to;
  if (size_of(to) > size_of(from))
    array.allocate();
  convert_entries(array, array, from);
  array.allocate();
}

double largest_magnitude(Array const &array) {
  return io::with_element(array.element, [&](auto zero) {
    auto const *const entries = array.data<decltype(zero)>();
    auto least = real_part(zero);
    auto most = least;
    for (Index at = 0, count = array.extents.count(); at < count; ++at) {
      least = std::min(least, real_part(entries[at]));
      most = std::max(most, real_part(entries[at]));
    }
    return std::max(static_cast<double>(most), -static_cast<double>(least));
  });
}

void require_whole(Array const &array) {
  if (!is_integer(array.element))
    require_all(
        array, [](double value) { return std::fabs(value) < 0x1p63 && value == std::trunc(value); },
        "is not a whole number below 2^63, which --type i32 needs");
}

void require_f32_range(Array const &array) {
  if (array.element == Element::f64 || array.element == Element::cf64)
    require_all(
        array,
        [](double value) { return !std::isinf(static_cast<float>(value)) || std::isinf(value); },
        has_two_parts(array.element) ? "overflows cf32; leave out --type cf32"
                                     : "overflows f32; leave out --type f32");
}

void require_real_diagonal(Array const &array) {
  // A computed Hermitian matrix has rounding errors there, far below half of its digits.
  double const rounding = array.element == Element::cf32 ? 0x1p-12 : 0x1p-26;
  io::with_element(array.element, [&](auto zero) {
    auto const first = array.matrix<decltype(zero)>();
    if constexpr (is_complex<decltype(zero)>)
      for (Index at = 0; at < array.extents.matrices * first.rows; ++at) {
        Index const i = at % first.rows;
        auto const &entry = first.shifted(at / first.rows * array.matrix_stride())(i, i);
        if (std::fabs(entry.im) > rounding * std::fabs(entry.re))
          throw InputError(
              fmt::format("{}, {}: {} is not real, as the diagonal "
                          "must be for aah; use multiply with --transpose-b --conjugate-b",
                          array.name, array.place_of(&entry - first.data), entry));
      }
  });
}

void require_exact_in_f64(Array const &array) {
  auto const is_exact = [](auto value) {
    auto const rounded = static_cast<double>(value);
    double const end = std::is_signed_v<decltype(value)> ? 0x1p63 : 0x1p64;
    return rounded < end && static_cast<decltype(value)>(rounded) == value;
  };
  if (array.element == Element::i64 || array.element == Element::u64)
    require_all(array, is_exact,
                "would be rounded in f64, the type of this product; pass --type f64 to allow that");
}

} // namespace tilemul::app::product
