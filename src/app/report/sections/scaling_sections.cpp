#include <app/report/sections/sections.hpp>

#include <app/report/sections/tables.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

Selection largest_first(Selection cases) {
  std::stable_sort(cases.begin(), cases.end(), [](auto one, auto other) {
    return one->what.input.operations() > other->what.input.operations();
  });
  return cases;
}

} // namespace

Section thread_scaling(RunGroups const &groups) {
  Section section{"Thread scaling", "The speed-up over the fewest threads that ran."};
  auto const variant = [](Case const &what) {
    return std::tuple(what.backend, what.transfers, describe_kernel(what));
  };
  auto const fewer_threads = [](auto one, auto other) {
    return one->what.threads < other->what.threads;
  };
  for (RunGroup const &group : groups)
    for (Selection const &problem : by_problem(largest_first(passed_in_one_process(group.cases)))) {
      SeriesByName lines;
      Series ideal{"ideal", neutral_colour, Stroke::dashed, {}, true, false};
      std::map<std::string, int> variants_seen;
      for (Selection const &counts : group_by(problem, variant)) {
        auto const [least, most] = std::minmax_element(counts.begin(), counts.end(), fewer_threads);
        double const fewest = (*least)->what.threads;
        double const widest = (*most)->what.threads;
        if (fewest == 0 || fewest == widest)
          continue;
        Case const &what = counts[0]->what;
        Series const style{describe_kernel(what),
                           colour_of(what.kernel),
                           Stroke(variants_seen[what.kernel]++ % 3),
                           {}};
        for (CaseRecord const *const record : counts)
          lines.add(style, {double(record->what.threads), *(*least)->seconds / *record->seconds,
                            speedup_cell(record, *least) + ": " + hover_text(*record)});
        if (ideal.points.empty() || widest / fewest > ideal.points.back().y)
          ideal.points = {{fewest, 1, ""}, {widest, widest / fewest, ""}};
      }
      if (lines.empty())
        continue;
      Plot plot{{"threads", true, true}, {"speed-up"}, lines.sorted()};
      plot.series.push_back(ideal);
      section.charts.push_back({group.titled(describe_problem(problem[0]->what)), plot});
    }

  return section;
}

Section rank_scaling(RunGroups const &groups) {
  Section section{"Across MPI ranks", "The fastest grid and block size for each number of ranks."};
  // Each number of ranks is a job of its own, and may start on another host.
  Selection const all = where(passed(pool(groups, &RunGroup::cases).cases),
                              [](CaseRecord const &record) { return record.what.ranks > 0; });
  auto const series_name = [](Case const &what) {
    return fmt::format("{} x{} {}", what.backend, what.threads, what.kernel);
  };
  for (Selection const &problem : by_problem(all)) {
    SeriesByName lines;
    int colour = 0;
    for (Selection const &cases : group_by(problem, series_name)) {
      Series const style{series_name(cases[0]->what), colour++, Stroke::solid, {}};
      for (Selection const &grids : group_by(cases, [](Case const &what) { return what.ranks; })) {
        CaseRecord const &best = *fastest(grids);
        lines.add(style, {double(best.what.ranks), *best.gflops, hover_text(best)});
      }
    }
    Plot const plot{
        {"ranks", true, true}, {rate_unit(problem[0]->what.input.type)}, lines.sorted()};
    section.charts.push_back({describe_problem(problem[0]->what), plot});
  }
  return section;
}

} // namespace tilemul::app
