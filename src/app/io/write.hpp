#pragma once

#include <app/io/array.hpp>
#include <app/io/source.hpp>

#include <functional>
#include <optional>

namespace tilemul::app::io {

enum class Format { npy, mtx, csv, tsv, txt };

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 5> extensions{".npy", ".mtx", ".csv", ".tsv", ".txt"};

/// By the extension, in any letter case.
std::optional<Format> format_of(std::string const &path);

/// Throws InputError if the format cannot hold such an array.
void require_fit(Extents const &extents, Format format);

using Sink = std::function<void(std::string_view)>;

/// Text has the fewest digits that read back, as f64, to exactly the same value.
void write_array(Array const &array, Format format, Sink const &sink,
                 OnProgress const &on_progress = {});

} // namespace tilemul::app::io
