#include <app/flags/sizes.hpp>

#include <app/flags/values.hpp>
#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <limits>

namespace tilemul::app {
namespace {

constexpr std::size_t most_sizes = 100'000;

/// KokkosBlas and the vendors take extents as int.
Index extent(std::string const &text) {
  return static_cast<Index>(parse_integer("--size", text, 1, std::numeric_limits<int>::max()));
}

std::vector<Shape> range(std::string_view item, std::vector<std::string> const &parts) {
  Index const first = extent(parts[0]);
  Index const last = extent(parts[1]);
  bool const multiplies = parts[2].front() == 'x';
  Index const step = extent(parts[2].substr(1));
  if (last < first)
    throw InputError(fmt::format("--size: '{}' ends before it starts", item));
  if (multiplies && step == 1)
    throw InputError(fmt::format("--size: '{}' never ends: the factor must be 2 or more", item));
  std::vector<Shape> shapes;
  for (Index n = first; n <= last; n = multiplies ? n * step : n + step) {
    if (shapes.size() == most_sizes)
      throw InputError(fmt::format("--size: '{}' makes more than {} sizes", item, most_sizes));
    shapes.push_back({n, n, n});
  }
  return shapes;
}

} // namespace

std::vector<Shape> parse_sizes(std::string_view item) {
  std::vector<std::string> const parts = split(lower_case(item), ':');
  std::vector<std::string> const sides = split(parts.front(), 'x');
  if (parts.size() == 3 && parts[2].find_first_of("x+") == 0)
    return range(item, parts);
  if (parts.size() == 1 && sides.size() == 3)
    return {{extent(sides[0]), extent(sides[1]), extent(sides[2])}};
  if (parts.size() == 1 && sides.size() == 1)
    return {{extent(sides[0]), extent(sides[0]), extent(sides[0])}};
  throw InputError(
      fmt::format("--size: '{}' is not N, MxNxK, FROM:TO:xFACTOR or FROM:TO:+STEP", item));
}

} // namespace tilemul::app
