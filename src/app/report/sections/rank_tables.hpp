#pragma once

// The ranks of a job side by side, for the terminal and the reports.

#include <app/report/render/table.hpp>
#include <app/report/sections/selection.hpp>

namespace tilemul::app {

/// A rank below this share of the median rate is named as slow.
inline constexpr double slow_share = 0.9;

/// Such as "rank 3 on node7 (GPU-5f2c…)".
std::string describe_rank(int rank, std::string const &host, std::string const &gpu_uuid);

/// The least, median and greatest rate of each case of one problem. Notes name the ranks that are
/// slow or did not pass.
Table screening_table(Selection const &problem);

/// For each case, the ranks that failed and the median of those that passed, or the slower of two.
Selection typical_ranks(Selection const &cases);

/// A row for each rank of a soak. Notes name corruption and throttling.
Table soak_table(Samples const &samples, std::string const &unit);

/// All ranks in one interval of a soak, as a line of a table that grows.
std::string interval_heading(Samples const &interval);
std::string interval_line(Samples const &interval);

/// Each rank's samples, in order.
std::vector<Samples> by_rank(Samples const &samples);
int count_corrupt_ranks(Samples const &samples);

} // namespace tilemul::app
