#pragma once

// What became of each case between two sets of results.

#include <app/report/render/table.hpp>
#include <app/results/records.hpp>

namespace tilemul::app {

/// The first three are regressions.
enum class Change {
  newly_wrong,
  lost,
  slower,
  still_wrong,
  missing,
  inconclusive,
  faster,
  added,
  same
};

struct CaseChange {
  Change change;
  CaseRecord const *before; // null if there was none
  CaseRecord const *after;
  double allowed; // the relative change in time that counts as none
  std::string mode{};
  bool is_of_one_rank = false;
};

/// Times differ if the longer exceeds the shorter by more than `tolerance`, a
/// fraction, plus both spreads. A noisy time is inconclusive. Of a case that ran several times, a
/// failure counts, and otherwise the median of the times that are not noisy. Ranks count as
/// repeats, unless both sides have the same ranks: then each rank is compared with itself.
std::vector<CaseChange> find_changes(std::vector<Run> const &before, std::vector<Run> const &after,
                                     double tolerance);

bool has_regression(std::vector<CaseChange> const &changes);

/// All but those that stayed the same, the worst first.
Table changes_table(std::vector<CaseChange> changes);

int count_of(Change change, std::vector<CaseChange> const &changes);

/// "RESULT PASS same=18 faster=2 slower=0 wrong=0 missing=0 added=0 lost=0 still_wrong=0".
std::string result_line(std::vector<CaseChange> const &changes);

} // namespace tilemul::app
