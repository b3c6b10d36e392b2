#pragma once

// Results as JSON Lines: a run, then its cases.

#include <app/results/records.hpp>

namespace tilemul::app {

/// Each ends with a newline.
std::string json_line(RunRecord const &run);
std::string json_line(CaseRecord const &record);
std::string json_line(Sample const &sample);

/// The inverse of json_line, for any number of lines. A run's own line is optional.
Run parse_lines(std::string const &lines);

struct ResultsFile {
  /// More than one if files were joined. Of a case that a resumed run tried again, the last.
  std::vector<Run> runs;
  std::size_t intact_bytes = 0; // to the end of the last whole record, before its newline
};

/// Warns of a torn last line, also of a file that another was joined to, and leaves it
/// out. Throws InputError, with the line, for any other damage and for a newer format.
ResultsFile read_results(std::string const &path);

/// The runs of all the files. Throws InputError for a file that has none.
std::vector<Run> read_runs(std::vector<std::string> const &paths);

} // namespace tilemul::app
