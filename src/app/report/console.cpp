#include <app/report/console.hpp>

#include <app/report/sections/answers.hpp>
#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <cstdio>

namespace tilemul::app {
namespace {

/// Exit code 3 comes with a message on standard error.
void explain_exit(Tally const &tally, Cases const &cases) {
  Status const cause = tally.error > 0 ? Status::error : Status::skipped;
  CaseRecord const &first = *std::find_if(
      cases.begin(), cases.end(), [&](CaseRecord const &record) { return record.status == cause; });
  print_error(fmt::format("{}{}: {}", tally.ok == 0 ? "no case completed; " : "",
                          describe(first.what), first.reason));
}

} // namespace

void Console::show(Table const &table) const {
  if (!quiet && !table.rows.empty())
    print(table, wide);
}

void Console::show(std::string const &text) const {
  if (quiet)
    return;
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

ExitCode Console::conclude(Run const &run) const {
  Tally tally;
  tally.add(run.cases);
  Table faults;
  for (CaseRecord const &record : run.cases)
    if (quiet && record.failed()) // otherwise the tables have said so
      faults.notes.push_back(fmt::format("{}: {}: {}: {}", record.verdict(),
                                         describe_rank(record.rank, record.host, record.gpu_uuid),
                                         describe(record.what), record.reason));
  for (std::string const &sentence : shortfalls_of(run)) {
    faults.notes.push_back("short: " + sentence);
    ++tally.shortfalls;
  }
  std::fputs(to_text(faults, wide || quiet).c_str(), stdout);
  if (tally.exit_code() == ExitCode::environment)
    explain_exit(tally, run.cases);
  for (std::string const &line : best_lines(typical_ranks(select_all(run.cases))))
    std::puts(line.c_str());
  std::puts(result_line(tally).c_str());
  return tally.exit_code();
}

} // namespace tilemul::app
