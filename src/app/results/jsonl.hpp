#pragma once

// Results as JSON Lines: a run, then its cases.

#include <app/results/records.hpp>

namespace tilemul::app {

/// One record as a line of JSON, with its newline.
std::string json_line(RunRecord const &run);
std::string json_line(CaseRecord const &record);
std::string json_line(Sample const &sample);

/// The inverse of json_line, for any number of lines. A run's own line is optional.
Run parse_lines(std::string const &lines);

/// The record as it reads back from a file, where U+FFFD stands for bytes that are not UTF-8.
RunRecord as_saved(RunRecord const &run);

struct ResultsFile {
  /// Several if files were joined. Where a resumed run tried a case again, the last try is kept.
  std::vector<Run> runs;
  std::size_t intact_bytes = 0; // to the end of the last whole record, before its newline
};

/// A killed run may end in half a line, which is left out with a warning. So is a case with an
/// unknown operation or type. Any other damage, a newer format, or a line past the limits throws
/// an InputError that names the line.
ResultsFile read_results(std::string const &path);

/// The runs of all the files. Throws InputError for a file that has none.
std::vector<Run> read_runs(std::vector<std::string> const &paths);

} // namespace tilemul::app
