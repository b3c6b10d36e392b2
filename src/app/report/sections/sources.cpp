#include <app/report/sections/sources.hpp>

#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/settings.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

auto origin(RunRecord const &run) {
  return std::tie(run.mode, run.label, run.host, run.gpu_uuid, run.version);
}

bool can_join(Source const &source, Run const &run) {
  RunRecord const &first = source.runs.front()->record;
  if (origin(first) != origin(run.record) || !differing_settings(first, run.record).empty())
    return false;
  std::set<decltype(Case().key())> keys;
  for (CaseRecord const *const record : source.cases)
    keys.insert(record->what.key());
  return std::none_of(run.cases.begin(), run.cases.end(),
                      [&](CaseRecord const &record) { return keys.count(record.what.key()) > 0; });
}

/// Adds to the names that are not yet unique what `detail` says, where that tells them apart.
template <class Detail>
void tell_apart(Sources &sources, Detail const &detail) {
  std::map<std::string, std::set<std::string>> details;
  for (Source const &source : sources)
    details[source.name].insert(detail(source));
  for (Source &source : sources)
    if (details[source.name].size() > 1)
      source.name += (source.name.empty() ? "" : " ") + detail(source);
}

} // namespace

Sources merge_runs(std::vector<Run> const &runs) {
  Sources sources;
  for (Run const &run : runs) {
    auto const found = std::find_if(sources.begin(), sources.end(),
                                    [&](Source const &source) { return can_join(source, run); });
    Source &source = found != sources.end() ? *found : sources.emplace_back();
    source.runs.push_back(&run);
    Selection const all = select_all(run.cases);
    for (CaseRecord const *const record : run.record.hosts.empty() ? all : typical_ranks(all))
      source.cases.push_back(record);
  }
  if (sources.size() == 1)
    return sources;
  auto const first = [](Source const &source) { return source.runs.front()->record; };
  bool const mixes_modes = std::any_of(runs.begin(), runs.end(), [&](Run const &run) {
    return run.record.mode != runs.front().record.mode;
  });
  for (Source &source : sources) {
    source.name = first(source).label.empty() ? first(source).host : first(source).label;
    if (mixes_modes && first(source).mode != compare_mode)
      source.name += " " + first(source).mode;
  }
  tell_apart(sources, [&](Source const &source) { return first(source).host; });
  tell_apart(sources, [&](Source const &source) { return first(source).started; });
  tell_apart(sources, [&](Source const &source) {
    return fmt::format("({})", &source - sources.data() + 1);
  });
  return sources;
}

Selection best_of_each_kernel(Selection const &cases) {
  Selection best;
  for (Selection const &variants : group_by(passed_in_one_process(cases), contender_key))
    best.push_back(*std::max_element(variants.begin(), variants.end(), [](auto one, auto other) {
      return std::tuple(one->what.threads, one->gflops) <
             std::tuple(other->what.threads, other->gflops);
    }));
  return best;
}

} // namespace tilemul::app
