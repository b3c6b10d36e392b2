#pragma once

#include <app/report/render/table.hpp>
#include <app/report/sections/selection.hpp>

namespace tilemul::app {

/// Runs that may share a chart: the same mode, label, machine and build, and no case twice.
struct RunGroup {
  std::string name; // empty if it is the only one
  std::vector<Run const *> runs;
  Selection cases;

  std::string titled(std::string const &title) const {
    return name.empty() ? title : title + " — " + name;
  }
  Table titled(Table table) const {
    table.title = titled(table.title);
    return table;
  }
};

using RunGroups = std::vector<RunGroup>;

RunGroups merge_runs(std::vector<Run> const &runs);

/// Cases from several groups, to be shown together.
struct Pool {
  Selection cases;
  std::map<CaseRecord const *, RunGroup const *> group_of;
};

/// Pools the cases that `select` picks from each group.
Pool pool(RunGroups const &groups, std::function<Selection(RunGroup const &)> const &select);

/// Equal for the cases of one kernel on one problem and backend, whatever their tiles and threads.
inline auto kernel_key(Case const &what) {
  return std::tuple(what.problem_key(), what.backend, what.transfers, what.kernel);
}

/// For each problem, backend and kernel, the fastest case that passed.
Selection fastest_of_each_kernel(Selection const &cases);
/// The same among those with the most threads, so that kernels are compared on equal terms.
Selection best_of_each_kernel(Selection const &cases);

} // namespace tilemul::app
