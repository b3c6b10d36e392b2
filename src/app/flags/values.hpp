#pragma once

// From the text of a flag to its value. Each throws an InputError that names the flag.

#include <app/support/text.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilemul::app {

/// The position of `text` among the names, in any letter case.
std::size_t parse_choice(std::string_view flag, std::string_view text,
                         std::vector<std::string_view> const &names);

/// For an enumeration with names in its own order, such as type_names.
template <class Enum, class Names>
Enum parse_enum(std::string_view flag, std::string_view text, Names const &names) {
  return static_cast<Enum>(parse_choice(flag, text, {names.begin(), names.end()}));
}

/// The names of the library's kernels, in the order of tilemul::Kernel.
std::vector<std::string_view> library_kernel_names();

std::uint64_t parse_integer(std::string_view flag, std::string_view text, std::uint64_t least,
                            std::uint64_t most);

/// The value of --seed, which is 1 unless given.
std::uint64_t parse_seed(std::optional<std::string> const &text);

/// Two whole numbers from 1 to `most`, such as "8x4". The error message shows `form`.
std::pair<int, int> parse_pair(std::string_view flag, std::string_view text, char const *form,
                               int most);

/// A finite number that is not negative.
double parse_amount(std::string_view flag, std::string_view text);

/// Such as "65536", "512M" or "1.5GiB". K, M, G and T count in powers of 1024.
std::uint64_t parse_bytes(std::string_view flag, std::string_view text);

/// In seconds, above 0, from such as "90", "90s", "10m" or "1.5h".
double parse_duration(std::string_view flag, std::string_view text);

/// The items of comma-separated lists, without the spaces round them.
std::vector<std::string> list_items(std::vector<std::string> const &lists);

} // namespace tilemul::app
