#include <app/flags/values.hpp>

#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

namespace tilemul::app {
namespace {

/// Splits at each x that does not start the step of a range.
std::vector<std::string> dimensions_of(std::string_view item) {
  std::vector<std::string> sides;
  for (std::string const &part : split(lower_case(item), 'x')) {
    if (!sides.empty() && !sides.back().empty() && sides.back().back() == ':')
      sides.back() += 'x' + part;
    else
      sides.push_back(part);
  }
  return sides;
}

} // namespace

std::size_t parse_choice(std::string_view flag, std::string_view text,
                         std::vector<std::string_view> const &names) {
  for (std::size_t at = 0; at < names.size(); ++at)
    if (lower_case(names[at]) == lower_case(text))
      return at;
  throw InputError(fmt::format("{}: '{}' is not one of {}", flag, text, join(names)));
}

std::vector<std::string_view> built_type_names(TypeFilter accepts) {
  std::vector<std::string_view> names;
  for (detail::Signature const &row : detail::signatures)
    if (is_built(row.type) && (accepts == nullptr || accepts(row.type)))
      names.push_back(row.name);
  return names;
}

ScalarType parse_type(std::string_view text, TypeFilter accepts) {
  for (detail::Signature const &row : detail::signatures)
    if (row.name == lower_case(text) && !is_built(row.type))
      reject_unbuilt(row.type);
  std::vector<std::string_view> const names = built_type_names(accepts);
  return parse_enum<ScalarType>("--type", names[parse_choice("--type", text, names)], type_names);
}

std::vector<std::string_view> kernel_names(std::function<bool(KernelRow const &)> const &filter) {
  std::vector<std::string_view> names;
  for (KernelRow const &row : detail::kernel_table)
    if (!filter || filter(row))
      names.push_back(row.name);
  return names;
}

std::string describe_kernels() {
  std::string text = "Kernels:\n";
  for (KernelRow const &row : detail::kernel_table)
    text += fmt::format("  {:<10}{}\n", row.name, row.summary);
  return text + '\n';
}

std::uint64_t parse_integer(std::string_view flag, std::string_view text, std::uint64_t least,
                            std::uint64_t most) {
  std::uint64_t value = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most)
    throw InputError(
        fmt::format("{}: '{}' is not a whole number from {} to {}", flag, text, least, most));
  return value;
}

std::uint64_t parse_seed(std::optional<std::string> const &text) {
  return parse_integer("--seed", text.value_or("1"), 0, UINT64_MAX);
}

std::pair<int, int> parse_pair(std::string_view flag, std::string_view text, char const *form,
                               int most) {
  std::vector<std::string> const sides = split(lower_case(text), 'x');
  if (sides.size() != 2)
    throw InputError(fmt::format("{}: '{}' is not {}", flag, text, form));
  return {parse_integer(flag, sides[0], 1, most), parse_integer(flag, sides[1], 1, most)};
}

std::vector<Index> parse_range(std::string_view flag, std::string_view text, Index most) {
  constexpr std::size_t most_values = 100'000;
  auto const number = [&](std::string const &part, Index limit) {
    return static_cast<Index>(parse_integer(flag, part, 1, limit));
  };
  std::vector<std::string> const parts = split(lower_case(text), ':');
  std::string const rule = parts.size() == 3 ? parts[2] : "+1";
  if (parts.size() > 3 || rule.find_first_of("x+") != 0)
    throw InputError(fmt::format("{}: '{}' is not FROM:TO:xFACTOR or FROM:TO:+STEP", flag, text));
  Index const first = number(parts[0], most);
  Index const last = parts.size() == 1 ? first : number(parts[1], most);
  Index const step = number(rule.substr(1), std::numeric_limits<int>::max());
  bool const multiplies = rule.front() == 'x';
  if (last < first)
    throw InputError(fmt::format("{}: '{}' ends before it starts", flag, text));
  if (multiplies && step == 1)
    throw InputError(fmt::format("{}: '{}' never ends: the factor must be 2 or more", flag, text));
  std::vector<Index> values;
  for (Index value = first; value <= last; value = multiplies ? value * step : value + step) {
    if (values.size() == most_values)
      throw InputError(fmt::format("{}: '{}' makes more than {} sizes", flag, text, most_values));
    values.push_back(value);
  }
  return values;
}

std::vector<Shape> parse_sizes(std::string_view item) {
  std::vector<std::string> const sides = dimensions_of(item);
  // A range of sizes must give its step, because a step of 1 is rarely meant.
  auto const colons = [](std::string_view text) {
    return std::count(text.begin(), text.end(), ':');
  };
  bool const has_range =
      std::any_of(sides.begin(), sides.end(), [&](auto &side) { return colons(side) == 2; });
  if ((sides.size() != 1 && sides.size() != 3) || colons(item) != (has_range ? 2 : 0))
    throw InputError(fmt::format("--size: '{}' is not N, MxNxK, FROM:TO:xFACTOR or FROM:TO:+STEP; "
                                 "one of M, N and K may be such a range",
                                 item));
  // KokkosBlas and the vendors take extents as int.
  auto const extents = [&](std::size_t side) {
    return parse_range("--size", sides[side], std::numeric_limits<int>::max());
  };
  std::vector<Shape> shapes;
  if (sides.size() == 1) {
    for (Index const n : extents(0))
      shapes.push_back({n, n, n});
    return shapes;
  }
  std::array const lists{extents(0), extents(1), extents(2)};
  for (Index const m : lists[0])
    for (Index const n : lists[1])
      for (Index const k : lists[2])
        shapes.push_back({m, n, k});
  return shapes;
}

double parse_amount(std::string_view flag, std::string_view text) {
  std::string const terminated(text);
  char *end = nullptr;
  double const value = std::strtod(terminated.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(value) || value < 0)
    throw InputError(fmt::format("{}: '{}' is not a number of at least 0", flag, text));
  return value;
}

double parse_percent(std::string_view flag, std::string_view text) {
  if (text.size() > 1 && text.back() == '%')
    text.remove_suffix(1);
  return parse_amount(flag, text);
}

std::uint64_t parse_bytes(std::string_view flag, std::string_view text) {
  std::string const lower = lower_case(text);
  std::size_t const digits = std::min(lower.find_first_not_of("0123456789."), lower.size());
  std::string const number = lower.substr(0, digits);
  std::string const unit =
      lower.substr(std::min(lower.find_first_not_of(' ', digits), lower.size()));
  char *end = nullptr;
  double bytes = std::strtod(number.c_str(), &end);
  for (std::string const prefix : {"", "k", "m", "g", "t"}) {
    bool const matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && *end == '\0' && bytes >= 1 && bytes < 0x1p62)
      return static_cast<std::uint64_t>(bytes);
    bytes *= 1024;
  }
  throw InputError(fmt::format("{}: '{}' is not a size such as 512M or 4GiB", flag, text));
}

double parse_duration(std::string_view flag, std::string_view text) {
  constexpr double longest = 365 * 24 * 3600;
  std::string const lower = lower_case(text);
  char *end = nullptr;
  double const number = std::strtod(lower.c_str(), &end);
  for (auto const &[unit, seconds] : {std::pair("", 1), {"s", 1}, {"m", 60}, {"h", 3600}})
    if (std::string_view(end) == unit && number > 0 && number * seconds <= longest)
      return number * seconds;
  throw InputError(fmt::format("{}: '{}' is not a time such as 90s, 10m or 1.5h", flag, text));
}

std::vector<std::string> list_items(std::vector<std::string> const &lists) {
  std::vector<std::string> items;
  for (std::string const &list : lists)
    for (std::string &item : split(list, ',')) {
      item.erase(item.find_last_not_of(' ') + 1);
      item.erase(0, item.find_first_not_of(' '));
      items.push_back(item);
    }
  return items;
}

} // namespace tilemul::app
