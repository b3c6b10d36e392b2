#include <app/cli/product_flags.hpp>

#include <app/cli/shared_flags.hpp>
#include <app/flags/values.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>

namespace tilemul::app {
namespace {

product::Coefficient parse_coefficient(std::string_view flag, std::string const &text) {
  char *end = nullptr;
  double const value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(value))
    throw InputError(fmt::format("{}: '{}' is not a finite number", flag, text));
  errno = 0;
  std::int64_t const whole = std::strtoll(text.c_str(), &end, 10);
  if (*end == '\0' && errno == 0)
    return {value, whole};
  if (value == std::trunc(value) && std::fabs(value) <= 0x1p53)
    return {value, static_cast<std::int64_t>(value)};
  return {value, std::nullopt};
}

/// `symbols` has the character that each name stands for; either may be typed.
std::optional<char> parse_symbol(std::string_view flag, std::string const &text,
                                 std::vector<std::string_view> names, std::string_view symbols) {
  std::string const typed = text == "\\t" ? "\t" : text;
  if (typed.size() == 1 && symbols.find(typed[0]) != std::string_view::npos)
    return typed[0];
  names.emplace_back("auto");
  std::size_t const choice = parse_choice(flag, typed, names);
  return choice < symbols.size() ? std::optional(symbols[choice]) : std::nullopt;
}

std::optional<bool> parse_answer(std::string_view flag, std::string const &text) {
  std::size_t const choice = parse_choice(flag, text, {"yes", "no", "auto"});
  return choice < 2 ? std::optional(choice == 0) : std::nullopt;
}

/// A flag has one value for all the files, or one for each.
std::string value_for(std::string_view flag, std::vector<std::string> const &given,
                      std::size_t file, std::size_t files) {
  std::vector<std::string> values;
  for (std::string const &list : given)
    for (std::string const &value : list == "," ? std::vector{list} : split(list, ','))
      values.push_back(value);
  if (values.size() > 1 && values.size() != files)
    throw InputError(fmt::format("{}: expected one value, or one for each of the {} input files, "
                                 "not {}",
                                 flag, files, values.size()));
  return values.empty() ? "auto" : values[values.size() == 1 ? 0 : file];
}

std::vector<InputFile> parse_inputs(ProductFlags const &flags) {
  std::vector<InputFile> inputs;
  for (std::optional<std::string> const &path : {flags.a, flags.b, flags.add})
    if (path)
      inputs.push_back({*path, {}});
  if (std::count_if(inputs.begin(), inputs.end(),
                    [](InputFile const &input) { return input.path == "-"; }) > 1)
    throw InputError("only one input can be '-', standard input");

  for (std::size_t file = 0; file < inputs.size(); ++file) {
    auto const value = [&](std::string_view flag, std::vector<std::string> const &given) {
      return value_for(flag, given, file, inputs.size());
    };
    io::ReadOptions &options = inputs[file].options;
    options.delimiter = parse_symbol("--delimiter", value("--delimiter", flags.delimiter),
                                     {"comma", "semicolon", "tab", "pipe", "space"}, ",;\t| ");
    options.decimal =
        parse_symbol("--decimal", value("--decimal", flags.decimal), {"point", "comma"}, ".,");
    options.header = parse_answer("--header", value("--header", flags.header));
    options.index_column =
        parse_answer("--index-column", value("--index-column", flags.index_column));
  }
  return inputs;
}

} // namespace

std::vector<Flag> ProductFlags::shared_flags() {
  return {
      {"-o,--output", "FILE", "A .npy, .mtx, .csv, .tsv or .txt file (default: text to stdout)",
       &output},
      {"--alpha", "X", "Scale the product (default: 1)", &alpha},
      {"--add", "FILE", "Add this matrix to the product", &add},
      {"--beta", "X", "Scale the matrix of --add (default: 1)", &beta},
      {"--type", with_choices("NAME", built_type_names(is_output_type)),
       "Round or wrap to it (default: lose nothing)", &type},
      {"--backend", with_choices("NAME", backend_names()),
       "Where to run (default: " + backend_names().front() + ")", &backend},
      {"--kernel", with_choices("NAME", kernel_names()), "What to run (default: tuned)", &kernel},
      {"--device-memory", "BYTES",
       "Use at most this much of the GPU, such as 4G (default: what is free)", &device_memory},
      {"--verify", "", "Check every entry against KokkosBlas before writing", &verify},
      {"--delimiter", "NAME", "Of text: comma, semicolon, tab, pipe or space", &delimiter},
      {"--decimal", "NAME", "Of text: point or comma", &decimal},
      {"--header", "yes|no", "Whether text starts with a row of column names", &header},
      {"--index-column", "yes|no", "Whether the first column of text names the rows",
       &index_column},
      {"--ignore-labels", "", "Pair rows and columns by position, whatever their labels say",
       &ignore_labels},
  };
}

ProductRequest parse_request(ProductFlags const &flags) {
  if (flags.beta && !flags.add)
    throw InputError("--beta scales the matrix of --add, and there is none");
  ProductRequest request{parse_inputs(flags),
                         parse_coefficient("--alpha", flags.alpha.value_or("1")),
                         parse_coefficient("--beta", flags.beta.value_or(flags.add ? "1" : "0")),
                         std::nullopt,
                         flags.backend ? parse_backend(*flags.backend) : backend_names().front(),
                         {}};
  if (flags.type)
    request.type = parse_type(*flags.type, is_output_type);
  if (flags.kernel)
    request.options.kernel = parse_enum<Kernel>("--kernel", *flags.kernel, kernel_names());
  if (flags.device_memory)
    request.options.device_memory = parse_bytes("--device-memory", *flags.device_memory);
  return request;
}

} // namespace tilemul::app
