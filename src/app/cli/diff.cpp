#include <app/cli/commands.hpp>
#include <app/flags/values.hpp>
#include <app/report/sections/changes.hpp>
#include <app/report/sections/settings.hpp>
#include <app/results/jsonl.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

namespace tilemul::app {
namespace {

struct DiffFlags {
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::optional<std::string> tolerance;
  bool wide = false;
};

std::map<std::string, RunRecord const *> first_of_each_mode(std::vector<Run> const &runs) {
  std::map<std::string, RunRecord const *> firsts;
  for (Run const &run : runs)
    firsts.emplace(run.record.mode, &run.record);
  return firsts;
}

/// If any old run differs from any new one, then some run differs from the other file's first.
void warn_of_other_settings(std::vector<Run> const &before, std::vector<Run> const &after) {
  std::set<std::string_view> warned;
  auto const compare = [&](RunRecord const &one, RunRecord const &other) {
    for (Difference const &found : differing_settings(one, other))
      if (warned.insert(found.setting).second)
        warn(fmt::format("the runs differ in {}: '{}' and '{}'", found.setting, found.before,
                         found.after));
  };
  auto const first_before = first_of_each_mode(before);
  auto const first_after = first_of_each_mode(after);
  for (Run const &run : after)
    if (auto const first = first_before.find(run.record.mode); first != first_before.end())
      compare(*first->second, run.record);
  for (Run const &run : before)
    if (auto const first = first_after.find(run.record.mode); first != first_after.end())
      compare(run.record, *first->second);
}

void warn_if_incomplete(std::string const &path, std::vector<Run> const &runs) {
  for (Run const &run : runs)
    if (run.unfinished() > 0)
      warn(fmt::format("{} is incomplete: {} of {} cases", path, run.cases.size(), run.planned()));
}

ExitCode diff(DiffFlags const &flags) {
  double const tolerance = parse_percent("--tolerance", flags.tolerance.value_or("5")) / 100;
  std::vector<Run> const before = read_runs({*flags.before});
  std::vector<Run> const after = read_runs({*flags.after});
  std::vector<CaseChange> const changes = find_changes(before, after, tolerance);

  auto const ran = [](CaseRecord const *record) {
    return record != nullptr && record->status != Status::skipped;
  };
  if (!has_regression(changes) &&
      std::none_of(changes.begin(), changes.end(),
                   [&](CaseChange const &one) { return ran(one.before) && ran(one.after); }))
    throw InputError(
        fmt::format("no case ran in both {} and {}; modes and thread counts must match too",
                    *flags.before, *flags.after));
  warn_of_other_settings(before, after);
  warn_if_incomplete(*flags.before, before);
  warn_if_incomplete(*flags.after, after);
  if (Table const table = changes_table(changes); !table.rows.empty())
    print(table, flags.wide);
  if (int const noisy = count_of(Change::inconclusive, changes); noisy > 0)
    warn(fmt::format("the RESULT line leaves out {}: measure again on a quiet machine",
                     counted(noisy, "inconclusive case")));
  std::puts(result_line(changes).c_str());
  return has_regression(changes) ? ExitCode::wrong_result : ExitCode::ok;
}

} // namespace

Command diff_command() {
  auto const flags = std::make_shared<DiffFlags>();
  return {"diff",
          "List what is slower, faster, missing or newly wrong between two results",
          "Exits 1 if a case is slower, newly wrong, newly skipped, or cut off by a kill.",
          {{"old", "OLD", "a .jsonl file from compare", &flags->before},
           {"new", "NEW", "a later one", &flags->after},
           {"--tolerance", "PERCENT",
            "the change allowed beyond the cases' own spread (default: 5)", &flags->tolerance},
           {"--wide", "", "do not wrap lines", &flags->wide}},
          [flags](Invocation const & /*invocation*/) { return diff(*flags); }};
}

} // namespace tilemul::app
