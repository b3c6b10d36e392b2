#include <app/report/sections/run_groups.hpp>

#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/settings.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

auto origin(RunRecord const &run) {
  return std::tie(run.mode, run.label, run.host, run.gpu_uuid, run.version);
}

bool can_join(RunGroup const &group, Run const &run) {
  RunRecord const &first = group.runs.front()->record;
  if (origin(first) != origin(run.record) || !differing_settings(first, run.record).empty())
    return false;
  std::set<decltype(Case().key())> keys;
  for (CaseRecord const *const record : group.cases)
    keys.insert(record->what.key());
  return std::none_of(run.cases.begin(), run.cases.end(),
                      [&](CaseRecord const &record) { return keys.count(record.what.key()) > 0; });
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
  for (Run const &run : runs) {
    auto const found = std::find_if(groups.begin(), groups.end(),
                                    [&](RunGroup const &group) { return can_join(group, run); });
    RunGroup &group = found != groups.end() ? *found : groups.emplace_back();
    group.runs.push_back(&run);
    Selection const all = select_all(run.cases);
    for (CaseRecord const *const record : run.record.hosts.empty() ? all : typical_ranks(all))
      group.cases.push_back(record);
  }
  if (groups.size() == 1)
    return groups;
  auto const first = [](RunGroup const &group) { return group.runs.front()->record; };
  bool const mixes_modes = std::any_of(runs.begin(), runs.end(), [&](Run const &run) {
    return run.record.mode != runs.front().record.mode;
  });
  for (RunGroup &group : groups) {
    group.name = first(group).label.empty() ? first(group).host : first(group).label;
    if (mixes_modes && first(group).mode != compare_mode)
      group.name += " " + first(group).mode;
  }
  disambiguate(groups, [&](RunGroup const &group) { return first(group).host; });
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
