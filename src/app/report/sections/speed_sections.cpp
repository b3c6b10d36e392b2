#include <app/report/sections/sections.hpp>

#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

/// One case's part in a chart.
struct ChartValue {
  CaseRecord const *record;
  double value;
  std::string series;
  std::string hover;
};

/// The name of KokkosBlas includes its path, because vendor and native code differ widely.
std::string series_name(CaseRecord const &record) {
  Case const &what = record.what;
  return describe_backend(what) + " " + what.kernel +
         (what.is_baseline() ? " (" + record.path + ")" : "");
}

/// Square sizes, if there are several, make one plot. Any other size gets bars of its own.
void chart_by_size(RunGroup const &group, std::vector<ChartValue> const &values,
                   std::string const &label, std::optional<double> mark, Section &section) {
  std::set<Index> sizes;
  for (ChartValue const &entry : values)
    if (Shape const &shape = entry.record->what.input.shape; shape.is_cube())
      sizes.insert(shape.n);

  SeriesByName lines;
  std::map<std::string, int> strokes;
  std::map<decltype(Shape().key()), Chart> singles;
  for (ChartValue const &entry : values) {
    Case const &what = entry.record->what;
    Shape const &shape = what.input.shape;
    int const colour = colour_of(what.kernel);
    if (shape.is_cube() && sizes.size() > 1) {
      int const place = strokes.emplace(describe_backend(what), strokes.size()).first->second;
      lines.add({entry.series, colour, Stroke(place % 3), {}},
                {static_cast<double>(shape.n), entry.value, entry.hover});
      continue;
    }
    Chart const blank{group.titled(describe_problem(what)), Bars{label, {}, {}, mark}};
    std::get<Bars>(singles.emplace(shape.key(), blank).first->second.content)
        .bars.push_back(
            {entry.series, format_number(entry.value), {{entry.value, colour, entry.hover}}});
  }
  if (!lines.empty()) {
    Plot plot{{"size (m = n = k)", true, true}, {label}, lines.sorted()};
    if (mark) {
      std::vector<Point> const ends{{double(*sizes.begin()), *mark, ""},
                                    {double(*sizes.rbegin()), *mark, ""}};
      plot.series.push_back({"KokkosBlas", neutral_colour, Stroke::solid, ends, true, false});
    }
    section.charts.push_back({group.titled(describe_workload(values[0].record->what)), plot});
  }
  for (auto const &[size, chart] : singles)
    section.charts.push_back(chart);
}

Selection fastest_on_each_backend(RunGroup const &group) {
  auto const place = [](Case const &what) {
    return std::tuple(what.problem_key(), what.backend, what.transfers);
  };
  Selection best;
  for (Selection const &kernels : group_by(passed_in_one_process(group.cases), place))
    best.push_back(fastest(kernels));
  return best;
}

} // namespace

void SeriesByName::add(Series const &style, Point const &point) {
  auto const [place, is_new] = places_.emplace(style.name, series_.size());
  if (is_new)
    series_.push_back(style);
  series_[place->second].points.push_back(point);
}

std::vector<Series> SeriesByName::sorted() const {
  std::vector<Series> all = series_;
  for (Series &series : all)
    std::stable_sort(series.points.begin(), series.points.end(),
                     [](Point const &one, Point const &other) { return one.x < other.x; });
  return all;
}

int colour_of(std::string const &kernel) {
  if (KernelRow const *const row = find_kernel(kernel))
    return static_cast<int>(row->kernel);
  return detail::kernel_table.size() + (kernel == baseline_kernel ? 0 : 1);
}

std::string hover_text(CaseRecord const &record) {
  return fmt::format("{} ({}): {} {}, {}", describe(record.what),
                     record.plan.empty() ? record.path : record.plan, number_cell(record.gflops),
                     rate_unit(record.what.input.type), time_cell(&record));
}

Section rates(RunGroups const &groups) {
  Section section{"Rate",
                  "2·m·n·k operations over the median wall time, for A·Aᵀ too. Of each kernel's "
                  "cases, the fastest tile with the most threads."};
  for (RunGroup const &group : groups)
    for (Selection const &workload : workloads_of(group)) {
      std::vector<ChartValue> values;
      for (CaseRecord const *const record : workload)
        values.push_back({record, *record->gflops, series_name(*record), hover_text(*record)});
      chart_by_size(group, values, rate_unit(workload[0]->what.input.type), {}, section);
    }
  return section;
}

Section runs_side_by_side(RunGroups const &groups) {
  Section section{
      "Runs side by side",
      "The fastest kernel on each backend, at the largest size that several runs have."};
  auto const [all, group_of] = pool(groups, fastest_on_each_backend);
  for (Selection const &workload : group_by(all, describe_workload)) {
    Selection largest;
    for (Selection const &problem : by_problem(workload))
      if (group_of.at(problem.front()) != group_of.at(problem.back()) &&
          (largest.empty() ||
           problem[0]->what.input.shape.operations() > largest[0]->what.input.shape.operations()))
        largest = problem;
    if (largest.empty())
      continue;
    Bars chart{rate_unit(largest[0]->what.input.type), {}, {}, {}};
    for (Selection const &backend : group_by(largest, describe_backend))
      for (CaseRecord const *const record : backend)
        chart.bars.push_back(
            {series_name(*record) + ", " + group_of.at(record)->name,
             number_cell(record->gflops),
             {{*record->gflops, colour_of(record->what.kernel), hover_text(*record)}}});
    section.charts.push_back({describe_problem(largest[0]->what), chart});
  }
  return section;
}

Section ratios_to_baseline(RunGroups const &groups) {
  Section section{"Ratio to KokkosBlas",
                  "Above 1 is faster than KokkosBlas::gemm on the same backend and threads. Each "
                  "name ends with the path that KokkosBlas took: native is Kokkos Kernels' own "
                  "code, not a vendor's library."};
  bool has_aat = false;
  for (RunGroup const &group : groups)
    for (Selection const &workload : workloads_of(group)) {
      std::vector<ChartValue> values;
      for (Selection const &problem : by_problem(workload)) {
        Baselines const baselines(problem);
        for (CaseRecord const *const record : problem)
          if (CaseRecord const *const baseline = baselines.of(record->what);
              baseline != nullptr && baseline != record)
            values.push_back({record, *baseline->seconds / *record->seconds,
                              series_name(*record) + " / " + baseline->path,
                              fmt::format("{} {}: {}", speedup_cell(record, baseline),
                                          baseline->path, hover_text(*record))});
      }
      chart_by_size(group, values, "times as fast as KokkosBlas", 1.0, section);
      has_aat = has_aat || (!values.empty() && workload[0]->what.input.op == Op::aat);
    }
  if (has_aat)
    section.introduction += std::string(" ") + aat_note;
  return section;
}

Section energy(RunGroups const &groups) {
  Section section{"Energy", "The whole GPU board's, from its own counter; the host's is left out."};
  for (RunGroup const &group : groups)
    for (Selection const &workload : workloads_of(group)) {
      std::vector<ChartValue> values;
      for (CaseRecord const *const record : workload)
        if (record->gflop_per_joule > 0)
          values.push_back(
              {record, *record->gflop_per_joule, series_name(*record),
               fmt::format("{} GFLOP/J, {} J a product: {}", number_cell(record->gflop_per_joule),
                           number_cell(record->joules), hover_text(*record))});
      chart_by_size(group, values, "GFLOP/J", {}, section);
    }
  return section;
}

} // namespace tilemul::app
