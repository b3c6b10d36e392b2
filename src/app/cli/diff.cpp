#include <app/cli/command.hpp>
#include <app/cli/values.hpp>
#include <app/report/changes.hpp>
#include <app/report/jsonl.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace tilemul::app {
namespace {

struct DiffFlags {
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::optional<std::string> tolerance;
};

void warn_of_other_hardware(RunRecord const &before, RunRecord const &after) {
  if (before.cpu != after.cpu)
    warn(fmt::format("the CPUs differ: '{}' and '{}'", before.cpu, after.cpu));
  if (before.gpu != after.gpu)
    warn(fmt::format("the GPUs differ: '{}' and '{}'", before.gpu, after.gpu));
}

ExitCode diff(DiffFlags const &flags) {
  std::string percent = flags.tolerance.value_or("5");
  if (percent.size() > 1 && percent.back() == '%')
    percent.pop_back();
  double const tolerance = parse_amount("--tolerance", percent) / 100;
  std::vector<Run> const before = read_runs({*flags.before});
  std::vector<Run> const after = read_runs({*flags.after});
  std::vector<CaseChange> const changes = find_changes(before, after, tolerance);

  auto const ran = [](CaseRecord const *record) {
    return record != nullptr && record->status != Status::skipped;
  };
  if (!has_regression(changes) &&
      std::none_of(changes.begin(), changes.end(),
                   [&](CaseChange const &one) { return ran(one.before) && ran(one.after); }))
    throw InputError(fmt::format("no case ran in both {} and {}; thread counts must match too",
                                 *flags.before, *flags.after));
  warn_of_other_hardware(before.front().record, after.front().record);
  if (Table const table = changes_table(changes); !table.rows.empty())
    std::puts(to_text(table).c_str());
  std::puts(result_line(changes).c_str());
  return has_regression(changes) ? ExitCode::wrong_result : ExitCode::ok;
}

} // namespace

Command diff_command() {
  auto const flags = std::make_shared<DiffFlags>();
  return {"diff",
          "List what is slower, faster, missing or newly wrong between two results",
          "Exits 1 if a case is slower or newly wrong.",
          {{"old", "OLD", "a .jsonl file from compare", &flags->before},
           {"new", "NEW", "a later one", &flags->after},
           {"--tolerance", "PERCENT",
            "the change allowed beyond the cases' own spread (default: 5)", &flags->tolerance}},
          [flags](Invocation const & /*invocation*/) { return diff(*flags); }};
}

} // namespace tilemul::app
