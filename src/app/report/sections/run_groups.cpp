#include <app/report/sections/run_groups.hpp>

#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/settings.hpp>
#include <app/report/sections/tables.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

auto origin(RunRecord const &run) {
  return std::tuple(run.mode, run.label, run.host, run.gpu_uuid, run.version, settings_of(run));
}

/// The groups of one origin. Each repeat of a case goes into a later group than the one before.
struct Repeats {
  std::vector<std::size_t> groups;                          // their places among all groups
  std::map<decltype(Case().key()), std::size_t> first_free; // for each case, a place in `groups`
};

RunGroup &group_for(Run const &run, Repeats &repeats, RunGroups &groups) {
  std::size_t place = 0;
  for (CaseRecord const &record : run.cases)
    place = std::max(place, repeats.first_free[record.what.key()]);
  for (CaseRecord const &record : run.cases)
    repeats.first_free[record.what.key()] = place + 1;
  if (place == repeats.groups.size()) {
    repeats.groups.push_back(groups.size());
    groups.emplace_back();
  }
  return groups[repeats.groups[place]];
}

/// Adds to the names that are not yet unique what `detail` says, where that tells them apart.
template <class Detail>
void disambiguate(RunGroups &groups, Detail const &detail) {
  std::map<std::string, std::set<std::string>> details;
  for (RunGroup const &group : groups)
    details[group.name].insert(detail(group));
  for (RunGroup &group : groups)
    if (details[group.name].size() > 1)
      group.name += (group.name.empty() ? "" : " ") + detail(group);
}

} // namespace

RunGroups merge_runs(std::vector<Run> const &runs) {
  RunGroups groups;
  std::map<decltype(origin(RunRecord())), Repeats> origins;
  for (Run const &run : runs) {
    RunGroup &group = group_for(run, origins[origin(run.record)], groups);
    group.runs.push_back(&run);
    Selection const all = select_all(run.cases);
    for (CaseRecord const *const record : run.record.hosts.empty() ? all : typical_ranks(all))
      group.cases.push_back(record);
  }
  if (groups.size() == 1)
    return groups;
  auto const first = [](RunGroup const &group) -> auto & { return group.runs.front()->record; };
  bool const mixes_modes = std::any_of(runs.begin(), runs.end(), [&](Run const &run) {
    return run.record.mode != runs.front().record.mode;
  });
  for (RunGroup &group : groups) {
    group.name = first(group).label.empty() ? first(group).host : first(group).label;
    if (mixes_modes && first(group).mode != compare_mode)
      group.name += " " + first(group).mode;
  }
  disambiguate(groups, [&](RunGroup const &group) { return first(group).host; });
  disambiguate(groups, [&](RunGroup const &group) { return blas_name(first(group)); });
  disambiguate(groups, [&](RunGroup const &group) { return first(group).started; });
  disambiguate(groups, [&](RunGroup const &group) {
    return fmt::format("({})", &group - groups.data() + 1);
  });
  return groups;
}

Pool pool(RunGroups const &groups, std::function<Selection(RunGroup const &)> const &select) {
  Pool all;
  for (RunGroup const &group : groups)
    for (CaseRecord const *const record : select(group)) {
      all.cases.push_back(record);
      all.group_of[record] = &group;
    }
  return all;
}

Selection fastest_of_each_kernel(Selection const &cases) {
  Selection best;
  for (Selection const &variants : group_by(passed_in_one_process(cases), kernel_key))
    best.push_back(fastest(variants));
  return best;
}

Selection best_of_each_kernel(Selection const &cases) {
  Selection best;
  for (Selection const &variants : group_by(passed_in_one_process(cases), kernel_key))
    best.push_back(*std::max_element(variants.begin(), variants.end(), [](auto one, auto other) {
      return std::tuple(one->what.threads, one->gflops) <
             std::tuple(other->what.threads, other->gflops);
    }));
  return best;
}

} // namespace tilemul::app
