// The order of a report, and the parts of it that only list things.

#include <app/report/sections/answers.hpp>
#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/sections.hpp>
#include <app/report/sections/summaries.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

/// Such as "incomplete: 1 of 6 cases"; empty if no run lacks any.
std::string incompleteness_of(std::vector<Run> const &runs) {
  std::uint64_t held = 0;
  std::uint64_t unfinished = 0;
  for (Run const &run : runs) {
    held += run.cases.size();
    unfinished += run.unfinished();
  }
  return unfinished == 0 ? "" : fmt::format("incomplete: {} of {} cases", held, held + unfinished);
}

std::string verdict_on(Tally const &tally, std::string const &incompleteness) {
  int const ran = tally.ok + tally.wrong + tally.error;
  std::string const rest =
      (tally.skipped > 0 ? fmt::format(", {} skipped", tally.skipped) : "") +
      (tally.shortfalls > 0 ? fmt::format("; {} short of the required rate", tally.shortfalls)
                            : "") +
      (incompleteness.empty() ? "" : "; " + incompleteness);
  if (ran == 0)
    return "FAIL: no case completed" + rest;
  if (ran == tally.ok)
    return fmt::format("{}: {} validated{}",
                       tally.passed() && incompleteness.empty() ? "PASS" : "FAIL",
                       counted(ran, "case"), rest);
  return fmt::format("FAIL: {} wrong, {} ended in an error, {} validated{}", tally.wrong,
                     tally.error, tally.ok, rest);
}

/// The cases of all ranks, where the group itself holds only the median rank's.
Selection noisy_cases(RunGroup const &group) {
  Selection all;
  for (Run const *const run : group.runs)
    for (CaseRecord const *const record : noisy(select_all(run->cases)))
      all.push_back(record);
  return all;
}

Selection winners_in(RunGroup const &group) {
  Selection winners;
  for (Selection const &problem : by_problem(group.cases))
    if (CaseRecord const *const best = winner(problem))
      winners.push_back(best);
  return winners;
}

std::vector<std::string> remarks_on(RunGroups const &groups) {
  std::vector<std::string> remarks;
  std::set<std::string> seen;
  auto const add = [&](std::string const &remark) {
    if (seen.insert(remark).second)
      remarks.push_back(remark);
  };
  auto const [winners, group_of] = pool(groups, winners_in);
  auto const kind = [](Case const &what) { return std::tuple(what.input.type, what.input.op); };
  for (Selection const &cases : group_by(winners, kind))
    add(group_of.at(fastest(cases))->titled("Fastest " + hover_text(*fastest(cases))));
  if (std::size_t const count = pool(groups, noisy_cases).cases.size(); count > 0)
    add(fmt::format("Noisy, and left out of the winners and headlines: {}.",
                    counted(count, "case")));
  for (RunGroup const &group : groups)
    if (!where(passed(group.cases), [](CaseRecord const &one) {
           return one.what.input.op != Op::gemm;
         }).empty())
      add(aat_note);
  for (RunGroup const &group : groups)
    if (!where(passed(group.cases), is_loop_of_calls).empty())
      add(loop_note);
  for (RunGroup const &group : groups)
    if (!where(passed(group.cases), is_narrow_baseline).empty())
      add(narrow_note);
  auto const add_warnings = [&](RunRecord const &run) {
    for (std::string const &warning : run.warnings)
      add("Warning: " + warning);
  };
  for (RunGroup const &group : groups)
    for (Run const *const run : group.runs) {
      add_warnings(run->record);
      std::for_each(run->resumptions.begin(), run->resumptions.end(), add_warnings);
    }
  return remarks;
}

Section failures(RunGroups const &groups) {
  Section section{"Failures", "These cases are in no chart and no ratio."};
  Table table{"", {words("verdict"), words("host"), words("case"), words("reason")}};
  for (RunGroup const &group : groups)
    for (CaseRecord const *const record : group.cases)
      if (record->failed())
        table.rows.push_back({std::string(name(record->status)), record->host,
                              group.titled(describe(record->what)), record->reason});
  if (!table.rows.empty())
    section.tables.push_back(table);
  return section;
}

Section requirements(RunGroups const &groups) {
  Section section{"Short of the required rate",
                  "The fastest valid case of each problem, backend and rank had to reach it."};
  for (RunGroup const &group : groups)
    for (Run const *const run : group.runs) {
      Table table{group.name, {words("shortfall")}};
      for (std::string const &sentence : shortfalls_of(*run))
        table.rows.push_back({sentence});
      if (!table.rows.empty())
        section.tables.push_back(table);
    }
  return section;
}

Section with_table_of_each(RunGroups const &groups, Table (*make)(Selection const &),
                           Section section) {
  for (RunGroup const &group : groups)
    if (Table const table = make(group.cases); !table.rows.empty())
      section.tables.push_back(group.titled(table));
  return section;
}

Section winners(RunGroups const &groups) {
  return with_table_of_each(
      groups, winners_table,
      {"Which is best", "Over all backends, kernels and thread counts. A noisy case cannot win."});
}

Section ceilings(RunGroups const &groups) {
  return with_table_of_each(
      groups, ceilings_table,
      {"Share of the ceiling",
       "A ceiling is the measured peak of the units that the path uses, or the bandwidth where "
       "that binds. It counts only the operations that are really done."});
}

Section noise(RunGroups const &groups) {
  Section section{"Noisy cases", "Their results are right, but their times cannot be trusted. "
                                 "Elsewhere a ~ marks their numbers."};
  Table table{
      "", {words("host"), numbers("rank"), words("case"), numbers("attempts"), words("reason")}};
  for (RunGroup const &group : groups)
    for (CaseRecord const *const record : noisy_cases(group))
      table.rows.push_back(
          {record->host,
           group.runs.front()->record.hosts.empty() ? "" : std::to_string(record->rank),
           group.titled(describe(record->what)),
           record->attempts > 0 ? std::to_string(record->attempts) : "", record->noise});
  table.drop_empty_columns();
  if (!table.rows.empty())
    section.tables.push_back(table);
  return section;
}

Section experiments(RunGroups const &groups) {
  Section section{"Experiments", "What each preset is about."};
  for (RunGroup const &group : groups)
    for (Run const *const run : group.runs)
      for (Table const &table :
           preset_summary(run->record.preset, typical_ranks(select_all(run->cases))))
        section.tables.push_back(group.titled(table));
  return section;
}

Section machines(RunGroups const &groups) {
  Section section{"Machines and commands", "One table for each run."};
  auto const add = [&](RunGroup const &group, RunRecord const &run) {
    Table &table = section.tables.emplace_back(machine_table(run));
    table.title = group.titled((run.resumed ? "Resumed " : "Started ") + run.started);
    table.rows.push_back({"seed", std::to_string(run.seed)});
    table.rows.push_back({"command", run.command});
    for (std::string const &warning : run.warnings)
      table.rows.push_back({"warning", warning});
  };
  for (RunGroup const &group : groups)
    for (Run const *const run : group.runs) {
      add(group, run->record);
      for (RunRecord const &resumption : run->resumptions)
        add(group, resumption);
    }
  return section;
}

Section all_cases(RunGroups const &groups) {
  Section section{"All cases", "As compare --wide prints them."};
  for (RunGroup const &group : groups)
    for (Selection const &problem : by_problem(group.cases))
      section.tables.push_back(group.titled(problem_table(problem)));
  return section;
}

} // namespace

Document compose_report(std::vector<Run> const &runs) {
  RunGroups const groups = merge_runs(runs);
  Tally tally;
  for (Run const &run : runs) {
    tally.add(run.cases);
    tally.shortfalls += static_cast<int>(shortfalls_of(run).size());
    if (run.cases.empty()) // a soak that was killed has only its samples
      tally.wrong += count_corrupt_ranks(run.samples);
  }
  std::string const incompleteness = incompleteness_of(runs);
  Document document{tally.passed() && incompleteness.empty(),
                    verdict_on(tally, incompleteness),
                    remarks_on(groups),
                    {}};
  for (auto const compose : {failures,
                             requirements,
                             winners,
                             ceilings,
                             noise,
                             screening,
                             soaks,
                             experiments,
                             runs_side_by_side,
                             baselines_side_by_side,
                             rates,
                             data_rates,
                             ratios_to_baseline,
                             thread_scaling,
                             rank_scaling,
                             rooflines,
                             transfers,
                             energy,
                             portability,
                             errors,
                             machines,
                             all_cases})
    if (Section section = compose(groups); !section.charts.empty() || !section.tables.empty())
      document.sections.push_back(std::move(section));
  return document;
}

} // namespace tilemul::app
