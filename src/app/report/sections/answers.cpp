#include <app/report/sections/answers.hpp>

#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <functional>

namespace tilemul::app {
namespace {

/// Whether the times differ by more than their spreads.
bool clearly_beats(CaseRecord const &one, CaseRecord const &other) {
  return *other.seconds > *one.seconds * (1 + one.spread.value_or(0) + other.spread.value_or(0));
}

/// Such as "gemm f32, row NN: serial tuned wins from 8, openmp x4 tuned from 256."
/// A tie changes nothing, or two equal kernels would swap places at every size.
void note_changes_of_winner(Selection const &workload, std::vector<std::string> &notes) {
  std::vector<Selection> problems = by_problem(workload);
  std::stable_sort(problems.begin(), problems.end(), [](auto const &one, auto const &other) {
    return one[0]->what.input.operations() < other[0]->what.input.operations();
  });
  std::vector<std::string> changes;
  std::string leader;
  for (Selection const &problem : problems) {
    CaseRecord const *const best = winner(problem);
    CaseRecord const *const former =
        fastest(problem, [&](Case const &what) { return describe_method(what) == leader; });
    if (best == nullptr ||
        (former != nullptr && (former->is_noisy() || !clearly_beats(*best, *former))))
      continue;
    leader = describe_method(best->what);
    changes.push_back(fmt::format("{} {}from {}", leader, changes.empty() ? "wins " : "",
                                  to_string(best->what.input.shape)));
  }
  if (changes.size() > 1)
    notes.push_back(fmt::format("{}: {}.", describe_workload(workload[0]->what), join(changes)));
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
  add(what.input.batch > 0, "batch", what.input.batch);
  add(what.transfers, "transfers", true);
  add(group_by(rivals, std::mem_fn(&Case::placement_key)).size() > 1, "threads", what.threads);
  add(best.is_widened(), "widened", true);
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
  // A case on a CPU's matrix units may have no ceiling.
  bool const is_held_to_peak = best->uses_matrix_units() && !best->ceiling && best->peak_gflops > 0;
  Measured const percent =
      is_held_to_peak ? 100 * *best->gflops / *best->peak_gflops : best->percent_of_ceiling();
  char const *const of = is_held_to_peak ? "% of the vector units' peak" : "% of its ceiling";
  if (percent < required.percent_of_ceiling)
    misses.push_back(
        fmt::format("{}, and --require-peak is {}",
                    percent ? format_number(*percent) + of : "a rate with no known ceiling",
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
  for (Selection const &problem : by_problem(passed(cases))) {
    if (problem.size() < 2)
      continue;
    CaseRecord const *const first = fastest(problem);
    CaseRecord const *const second =
        fastest(where(problem, [&](CaseRecord const &record) { return &record != first; }));
    if (winner(problem) == nullptr) {
      table.rows.push_back({describe_problem(first->what), "none: too noisy", "", "", "", ""});
      continue;
    }
    if (std::size_t const rivals = noisy(problem).size(); rivals > 0)
      table.notes.push_back(fmt::format("{}: {} could not be ranked.",
                                        describe_problem(first->what),
                                        counted(rivals, "noisy case")));
    table.rows.push_back(
        {describe_problem(first->what), describe_method(first->what), rate_cell(*first),
         share_cell(*first),
         clearly_beats(*first, *second) || second->is_noisy() ? speedup_cell(first, second) : "tie",
         describe_method(second->what)});
  }
  auto const sweep = [](Case const &what) {
    return std::tuple(describe_workload(what), what.input.shape.is_cube());
  };
  for (Selection const &workload : group_by(passed(cases), sweep))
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
      // A widened baseline says nothing about the units of the narrow type.
      Selection const eligible = where(rivals, std::not_fn(&CaseRecord::is_widened));
      if (std::string const miss = shortfall_in(fastest(eligible), required); !miss.empty())
        sentences.push_back(fmt::format(
            "{}{} on {}: {}",
            run.record.hosts.empty() ? "" : describe_rank(rank, any.host, any.gpu_uuid) + ": ",
            describe_problem(any.what), any.what.backend, miss));
    }
  return sentences;
}

} // namespace tilemul::app
