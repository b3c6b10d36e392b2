#pragma once

// Results as CSV: every field of a case in every row, then a few of its run.

#include <app/results/records.hpp>

namespace tilemul::app {

/// The column names, and one case as a row. Both end with a newline.
std::string csv_header();
std::string csv_line(RunRecord const &run, CaseRecord const &record);

} // namespace tilemul::app
