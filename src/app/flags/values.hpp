#pragma once

// From the text of a flag to its value. Each throws an InputError that names the flag.

#include <app/results/case.hpp>
#include <app/support/text.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilemul::app {

/// The position of `text` among the names, in any letter case.
std::size_t parse_choice(std::string_view flag, std::string_view text,
                         std::vector<std::string_view> const &names);

/// For an enumeration with names in its own order, such as op_names.
template <class Enum, class Names>
Enum parse_enum(std::string_view flag, std::string_view text, Names const &names) {
  return static_cast<Enum>(parse_choice(flag, text, {names.begin(), names.end()}));
}

/// A flag's value as its help shows it, such as "LIST:{gemm,aat}". Shell completion reads this.
template <class Names>
std::string with_choices(char const *value, Names const &names) {
  return value + (":{" + join(names, ",") + "}");
}

using TypeFilter = bool (*)(ScalarType);
/// The types in this build, or those of them that a command accepts.
std::vector<std::string_view> built_type_names(TypeFilter accepts = nullptr);
ScalarType parse_type(std::string_view text, TypeFilter accepts = nullptr);

/// The library's kernels, or those that pass a filter, in the order of tilemul::Kernel.
std::vector<std::string_view>
kernel_names(std::function<bool(KernelRow const &)> const &filter = {});
/// A paragraph of help, with a line for each kernel.
std::string describe_kernels();

std::uint64_t parse_integer(std::string_view flag, std::string_view text, std::uint64_t least,
                            std::uint64_t most);

/// The value of --seed, which is 1 unless given.
std::uint64_t parse_seed(std::optional<std::string> const &text);

/// Two whole numbers from 1 to `most`, such as "8x4". The error message shows `form`.
std::pair<int, int> parse_pair(std::string_view flag, std::string_view text, char const *form,
                               int most);

/// Whole numbers from 1 to `most`, given as "8", "1:8", "1:64:x2" or "2:16:+2".
std::vector<Index> parse_range(std::string_view flag, std::string_view text, Index most);

/// One item of --size: "1024", "64x64x1000000", "64:8192:x2" or "4096x4096x64:1024:+64".
std::vector<Shape> parse_sizes(std::string_view item);

/// A finite number that is not negative.
double parse_amount(std::string_view flag, std::string_view text);
/// The same, with or without a "%" after it.
double parse_percent(std::string_view flag, std::string_view text);

/// Such as "65536", "512M" or "1.5GiB". K, M, G and T count in powers of 1024.
std::uint64_t parse_bytes(std::string_view flag, std::string_view text);

/// In seconds, above 0, from such as "90", "90s", "10m" or "1.5h".
double parse_duration(std::string_view flag, std::string_view text);

/// The items of comma-separated lists, without the spaces round them.
std::vector<std::string> list_items(std::vector<std::string> const &lists);

} // namespace tilemul::app
