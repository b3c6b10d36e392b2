#include <app/report/sections/sections.hpp>

#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>
#include <tilemul/core/kernels.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

/// One case's part in a chart.
struct Reading {
  CaseRecord const *record;
  double value;
  std::string series;
  std::string hover;
};

/// KokkosBlas goes by its path too: the vendor's and the native one are different contenders.
std::string contender(CaseRecord const &record) {
  Case const &what = record.what;
  return describe_backend(what) + " " + what.kernel +
         (what.is_baseline() ? " (" + record.path + ")" : "");
}

/// Square sizes, if there are several, make one plot. Any other size gets bars of its own.
void chart_by_size(Source const &source, std::vector<Reading> const &readings,
                   std::string const &label, std::optional<double> mark, Section &section) {
  std::set<Index> sizes;
  for (Reading const &reading : readings)
    if (Shape const &shape = reading.record->what.input.shape; shape.is_cube())
      sizes.insert(shape.n);

  Plot plot{{"size (m = n = k)", true, true}, {label}, {}};
  std::map<std::string, int> strokes;
  std::map<decltype(Shape().key()), Chart> singles;
  for (Reading const &reading : readings) {
    Case const &what = reading.record->what;
    Shape const &shape = what.input.shape;
    int const colour = colour_of(what.kernel);
    if (shape.is_cube() && sizes.size() > 1) {
      int const place = strokes.emplace(describe_backend(what), strokes.size()).first->second;
      add_point(plot, {reading.series, colour, Stroke(place % 3), {}},
                {static_cast<double>(shape.n), reading.value, reading.hover});
      continue;
    }
    Chart const blank{source.titled(describe_problem(what)), Bars{label, {}, {}, mark}};
    std::get<Bars>(singles.emplace(shape.key(), blank).first->second.content)
        .bars.push_back({reading.series,
                         format_number(reading.value),
                         {{reading.value, colour, reading.hover}}});
  }
  if (!plot.series.empty()) {
    if (mark) {
      std::vector<Point> const ends{{double(*sizes.begin()), *mark, ""},
                                    {double(*sizes.rbegin()), *mark, ""}};
      plot.series.push_back({"KokkosBlas", neutral_colour, Stroke::solid, ends, true, false});
    }
    section.charts.push_back({source.titled(describe_workload(readings[0].record->what)), plot});
  }
  for (auto const &[size, chart] : singles)
    section.charts.push_back(chart);
}

std::vector<Selection> workloads_of(Source const &source) {
  return group_by(best_of_each_kernel(source.cases), describe_workload);
}

} // namespace

void add_point(Plot &plot, Series const &style, Point const &point) {
  auto const found = std::find_if(plot.series.begin(), plot.series.end(),
                                  [&](Series const &series) { return series.name == style.name; });
  auto &points = (found != plot.series.end() ? *found : plot.series.emplace_back(style)).points;
  points.insert(std::find_if(points.begin(), points.end(),
                             [&](Point const &other) { return other.x > point.x; }),
                point);
}

int colour_of(std::string const &kernel) {
  for (detail::KernelRow const &known : detail::kernel_table)
    if (known.name == kernel)
      return static_cast<int>(known.kernel);
  return detail::kernel_table.size() + (kernel == baseline_kernel ? 0 : 1);
}

std::string hover_text(CaseRecord const &record) {
  return fmt::format("{} ({}): {} {}, {}", describe(record.what),
                     record.plan.empty() ? record.path : record.plan, number_cell(record.gflops),
                     rate_unit(record.what.input.type), time_cell(&record));
}

Section rates(Sources const &sources) {
  Section section{"Rate",
                  "2·m·n·k operations over the median wall time, for A·Aᵀ too. Of each kernel's "
                  "cases, the fastest tile with the most threads."};
  for (Source const &source : sources)
    for (Selection const &workload : workloads_of(source)) {
      std::vector<Reading> readings;
      for (CaseRecord const *const record : workload)
        readings.push_back({record, *record->gflops, contender(*record), hover_text(*record)});
      chart_by_size(source, readings, rate_unit(workload[0]->what.input.type), {}, section);
    }
  return section;
}

Section runs_side_by_side(Sources const &sources) {
  Section section{
      "Runs side by side",
      "The fastest kernel on each backend, at the largest size that several runs have."};
  Selection all;
  std::map<CaseRecord const *, Source const *> source_of;
  auto const place = [](Case const &what) {
    return std::tuple(what.problem_key(), what.backend, what.transfers);
  };
  for (Source const &source : sources)
    for (Selection const &kernels : group_by(passed_in_one_process(source.cases), place)) {
      all.push_back(fastest(kernels));
      source_of[all.back()] = &source;
    }
  for (Selection const &workload : group_by(all, describe_workload)) {
    Selection largest;
    for (Selection const &problem : by_problem(workload))
      if (source_of[problem.front()] != source_of[problem.back()] &&
          (largest.empty() ||
           problem[0]->what.input.shape.operations() > largest[0]->what.input.shape.operations()))
        largest = problem;
    if (largest.empty())
      continue;
    Bars chart{rate_unit(largest[0]->what.input.type), {}, {}, {}};
    for (Selection const &backend : group_by(largest, describe_backend))
      for (CaseRecord const *const record : backend)
        chart.bars.push_back(
            {contender(*record) + ", " + source_of[record]->name,
             number_cell(record->gflops),
             {{*record->gflops, colour_of(record->what.kernel), hover_text(*record)}}});
    section.charts.push_back({describe_problem(largest[0]->what), chart});
  }
  return section;
}

Section ratios_to_baseline(Sources const &sources) {
  Section section{"Ratio to KokkosBlas",
                  "Above 1 is faster than KokkosBlas::gemm on the same backend and threads. Each "
                  "name ends with the path that KokkosBlas took: native is Kokkos Kernels' own "
                  "code, not a vendor's library."};
  bool has_aat = false;
  for (Source const &source : sources)
    for (Selection const &workload : workloads_of(source)) {
      std::vector<Reading> readings;
      for (Selection const &problem : by_problem(workload))
        for (CaseRecord const *const record : problem)
          if (CaseRecord const *const baseline = baseline_for(record->what, problem);
              baseline != nullptr && baseline != record)
            readings.push_back({record, *baseline->seconds / *record->seconds,
                                contender(*record) + " / " + baseline->path,
                                fmt::format("{} {}: {}", speedup_cell(record, baseline),
                                            baseline->path, hover_text(*record))});
      chart_by_size(source, readings, "times as fast as KokkosBlas", 1.0, section);
      has_aat = has_aat || (!readings.empty() && workload[0]->what.input.op == Op::aat);
    }
  if (has_aat)
    section.introduction += std::string(" ") + aat_note;
  return section;
}

Section energy(Sources const &sources) {
  Section section{"Energy", "The whole GPU board's, from its own counter; the host's is left out."};
  for (Source const &source : sources)
    for (Selection const &workload : workloads_of(source)) {
      std::vector<Reading> readings;
      for (CaseRecord const *const record : workload)
        if (record->gflop_per_joule > 0)
          readings.push_back(
              {record, *record->gflop_per_joule, contender(*record),
               fmt::format("{} GFLOP/J, {} J a product: {}", number_cell(record->gflop_per_joule),
                           number_cell(record->joules), hover_text(*record))});
      chart_by_size(source, readings, "GFLOP/J", {}, section);
    }
  return section;
}

} // namespace tilemul::app
