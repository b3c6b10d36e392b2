#include <app/results/csv.hpp>

#include <app/results/fields.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <cmath>

namespace tilemul::app {
namespace {

std::string cell(std::string const &value) {
  std::string text = one_line(value);
  // A spreadsheet would run it as a formula.
  if (std::size_t const first = text.find_first_not_of(' ');
      first != std::string::npos && text.find_first_of("=+-@") == first)
    text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos)
    return text;
  std::string quoted = "\"";
  for (char const letter : text)
    quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string cell(RegisterBlock const &value) { return to_string(value); }

std::string cell(Measured const &value) {
  return value && std::isfinite(*value) ? fmt::format("{}", *value) : "";
}

template <class Value>
std::string cell(Value value) {
  if constexpr (std::is_enum_v<Value>)
    return std::string(name(value));
  else
    return fmt::format("{}", value);
}

template <class Text>
std::string line(RunRecord const &run, CaseRecord const &record, Text const &text) {
  std::string cells;
  auto const add = [&](char const *field, auto const &value) { cells += text(field, value) + ','; };
  for_each_case_field(record, add);
  add("label", run.label);
  add("seed", run.seed);
  add("started", run.started);
  add("mode", run.mode);
  cells.back() = '\n';
  return cells;
}

} // namespace

std::string csv_header() {
  return line({}, {}, [](char const *field, auto const & /*value*/) { return std::string(field); });
}

std::string csv_line(RunRecord const &run, CaseRecord const &record) {
  return line(run, record, [](char const * /*field*/, auto const &value) { return cell(value); });
}

} // namespace tilemul::app
