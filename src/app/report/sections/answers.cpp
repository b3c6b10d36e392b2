#include <app/report/sections/answers.hpp>

#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

/// Such as "gemm f32, row NN: serial tuned wins from 8, openmp x4 tuned from 256."
void note_changes_of_winner(Selection winners, std::vector<std::string> &notes) {
  std::stable_sort(winners.begin(), winners.end(), [](auto one, auto other) {
    return one->what.input.shape.operations() < other->what.input.shape.operations();
  });
  std::vector<std::string> reigns;
  std::string previous;
  for (CaseRecord const *const record : winners)
    if (std::string const name = describe_method(record->what); name != previous) {
      reigns.push_back(fmt::format("{} {}from {}", name, reigns.empty() ? "wins " : "",
                                   to_string(record->what.input.shape)));
      previous = name;
    }
  if (reigns.size() > 1)
    notes.push_back(fmt::format("{}: {}.", describe_workload(winners[0]->what), join(reigns)));
}

/// Whatever tells this line from another of the same problem and backend, or qualifies it.
std::string further_pairs(CaseRecord const &best, Selection const &rivals) {
  Case const &what = best.what;
  Case const usual;
  std::string pairs;
  auto const add = [&](bool applies, char const *key, auto const &value) {
    if (applies)
      pairs += fmt::format(" {}={}", key, value);
  };
  add(what.storage.layout != usual.storage.layout, "layout", name(what.storage.layout));
  add(what.storage.trans != usual.storage.trans, "trans", name(what.storage.trans));
  add(what.input.init != usual.input.init, "init", name(what.input.init));
  add(what.input.alpha != usual.input.alpha, "alpha", what.input.alpha);
  add(what.input.beta != usual.input.beta, "beta", what.input.beta);
  add(what.transfers, "transfers", true);
  add(group_by(rivals, std::mem_fn(&Case::placement_key)).size() > 1, "threads", what.threads);
  add(best.is_noisy(), "noisy", true);
  return pairs;
}

/// How the fastest valid case falls short; empty if it does not.
std::string shortfall_in(CaseRecord const *best, Requirements const &required) {
  if (best == nullptr)
    return "no case is valid";
  std::vector<std::string> misses;
  if (best->gflops < required.gflops)
    misses.push_back(fmt::format("{} {}, and --require-gflops is {}",
                                 format_number(*best->gflops, 4), rate_unit(best->what.input.type),
                                 *required.gflops));
  if (Measured const percent = best->percent_of_ceiling(); percent < required.percent_of_ceiling)
    misses.push_back(fmt::format("{}, and --require-peak is {}",
                                 percent ? format_number(*percent) + "% of its ceiling"
                                         : "a rate with no known ceiling",
                                 *required.percent_of_ceiling));
  if (misses.empty())
    return {};
  return fmt::format("{} reached {}{}", describe_kernel(best->what), join(misses, "; it reached "),
                     best->is_noisy() ? " (noisy: " + best->noise + ")" : "");
}

} // namespace

Table winners_table(Selection const &cases) {
  Table table{"The winner of each problem",
              {words("problem"), words("winner"), numbers("GFLOP/s"), numbers("of ceiling"),
               numbers("lead"), words("over")}};
  Selection winners;
  for (Selection const &problem : by_problem(passed(cases))) {
    if (problem.size() < 2)
      continue;
    CaseRecord const *const first = fastest(problem);
    CaseRecord const *const second =
        fastest(where(problem, [&](CaseRecord const &record) { return &record != first; }));
    if (first->is_noisy()) {
      table.rows.push_back({describe_problem(first->what), "none: too noisy", "", "", "", ""});
      continue;
    }
    winners.push_back(first);
    table.rows.push_back({describe_problem(first->what), describe_method(first->what),
                          rate_cell(*first), share_cell(*first), speedup_cell(first, second),
                          describe_method(second->what)});
  }
  for (Selection const &workload : group_by(winners, describe_workload))
    note_changes_of_winner(workload, table.notes);
  table.drop_empty_columns();
  return table;
}

Table ceilings_table(Selection const &cases) {
  Table table{"The fastest case of each backend, and its ceiling",
              {words("problem"), words("case"), numbers("GFLOP/s"), numbers("ceiling"),
               numbers("share"), words("set by")}};
  for (Selection const &rivals : by_problem_and_backend(passed(cases)))
    if (CaseRecord const &best = *fastest(rivals); best.ceiling)
      table.rows.push_back({describe_problem(best.what), describe_method(best.what),
                            rate_cell(best), number_cell(best.ceiling), share_cell(best),
                            best.ceiling_of});
  return table;
}

std::vector<std::string> best_lines(Selection const &cases) {
  std::vector<std::string> lines;
  for (Selection const &rivals : by_problem_and_backend(passed(cases))) {
    CaseRecord const &best = *fastest(rivals);
    Input const &input = best.what.input;
    lines.push_back(fmt::format(
        "BEST op={} type={} m={} n={} k={} backend={} kernel={} gflops={}{}", name(input.op),
        name(input.type), input.shape.m, input.shape.n, input.shape.k, best.what.backend,
        best.what.kernel, format_number(*best.gflops, 6), further_pairs(best, rivals)));
  }
  return lines;
}

std::vector<std::string> shortfalls_of(Run const &run) {
  Requirements const &required = run.latest().required;
  if (!required.any())
    return {};
  std::map<int, Selection> ranks;
  for (CaseRecord const &record : run.cases)
    ranks[record.rank].push_back(&record);
  std::vector<std::string> sentences;
  for (auto const &[rank, cases] : ranks)
    for (Selection const &rivals : by_problem_and_backend(cases)) {
      CaseRecord const &any = *rivals.front();
      if (std::string const miss = shortfall_in(fastest(rivals), required); !miss.empty())
        sentences.push_back(fmt::format(
            "{}{} on {}: {}",
            run.record.hosts.empty() ? "" : describe_rank(rank, any.host, any.gpu_uuid) + ": ",
            describe_problem(any.what), any.what.backend, miss));
    }
  return sentences;
}

} // namespace tilemul::app
