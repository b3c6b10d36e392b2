#include <app/report/sections/sections.hpp>

#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <set>
#include <utility>

namespace tilemul::app {
namespace {

/// One case's part in a chart.
struct ChartValue {
  CaseRecord const *record;
  double value;
  std::string series;
  std::string hover;
  int colour = colour_of(record->what.kernel);
  std::string mark = noise_mark(*record);
};

/// The name of KokkosBlas includes its path, because vendor and native code differ widely.
std::string series_name(CaseRecord const &record, bool threads_vary = false) {
  Case what = record.what;
  what.threads = threads_vary ? 0 : what.threads;
  return describe_backend(what) + " " + what.kernel +
         (what.is_baseline() ? " (" + record.path + ")" : "") +
         (threads_vary ? ", best threads" : "");
}

/// Names what the cases of a chart share. They differ in their shapes and the counts of their
/// batches.
std::string describe_sweep(Case what) {
  bool const is_batch = std::exchange(what.input.batch, 0) > 0;
  return describe_workload(what) + (is_batch ? ", batched" : "");
}

std::vector<Selection> sweeps_in(Selection const &cases) { return group_by(cases, describe_sweep); }

using Size = std::pair<Shape, Index>; // with the count of the batch

Size size_of(Case const &what) { return {what.input.shape, what.input.batch}; }

/// For each axis, the sizes that lie along it, and where.
using SizeAxes = std::map<std::string, std::map<Size, double>>;

/// Two cubes make an axis, and so do three sizes that differ in one dimension or in their batch.
SizeAxes size_axes(std::vector<ChartValue> const &values) {
  std::string const cubes = "size (m = n = k";
  SizeAxes axes;
  for (ChartValue const &entry : values) {
    Size const size = size_of(entry.record->what);
    auto const &[shape, batch] = size;
    std::string const rest = batch > 0 ? fmt::format(", batch {})", batch) : ")";
    if (shape.is_cube())
      axes[cubes + rest][size] = shape.n;
    axes[fmt::format("m (n = {}, k = {}{}", shape.n, shape.k, rest)][size] = shape.m;
    axes[fmt::format("n (m = {}, k = {}{}", shape.m, shape.k, rest)][size] = shape.n;
    axes[fmt::format("k (m = {}, n = {}{}", shape.m, shape.n, rest)][size] = shape.k;
    axes[fmt::format("batch (size {})", to_string(shape))][size] = batch;
  }
  for (auto axis = axes.begin(); axis != axes.end();)
    axis = axis->second.size() < (axis->first.rfind(cubes, 0) == 0 ? 2 : 3) ? axes.erase(axis)
                                                                            : std::next(axis);
  return axes;
}

/// A value to draw a line at, and the line's name.
struct Mark {
  std::optional<double> value;
  std::string name;
};

/// A plot for each axis of sizes, and bars for each size that is on none.
void chart_by_size(RunGroup const &group, std::vector<ChartValue> const &values,
                   std::string const &label, Mark const &mark, Section &section) {
  std::set<Size> plotted;
  for (auto const &[axis, places] : size_axes(values)) {
    SeriesByName lines;
    std::map<std::tuple<std::string, bool>, int> strokes;
    for (ChartValue const &entry : values) {
      Case const &what = entry.record->what;
      if (places.count(size_of(what)) == 0)
        continue;
      int const stroke =
          strokes.try_emplace({what.backend, what.transfers}, strokes.size()).first->second;
      lines.add({entry.series, entry.colour, Stroke(stroke % 3), {}},
                {places.at(size_of(what)), entry.value, entry.hover});
      plotted.insert(size_of(what));
    }
    Plot plot{{axis, true, true}, {label}, lines.sorted()};
    if (mark.value) {
      std::vector<Point> const ends{{places.begin()->second, *mark.value, ""},
                                    {places.rbegin()->second, *mark.value, ""}};
      plot.series.push_back({mark.name, neutral_colour, Stroke::solid, ends, true, false});
    }
    section.charts.push_back({group.titled(describe_sweep(values[0].record->what)), plot});
  }

  std::map<Size, Chart> singles;
  for (ChartValue const &entry : values) {
    Case const &what = entry.record->what;
    if (plotted.count(size_of(what)) > 0)
      continue;
    Chart const blank{group.titled(describe_problem(what)), Bars{label, {}, {}, mark.value}};
    std::get<Bars>(singles.emplace(size_of(what), blank).first->second.content)
        .bars.push_back({entry.series,
                         entry.mark + format_number(entry.value),
                         {{entry.value, entry.colour, entry.hover}}});
  }
  for (auto const &[size, chart] : singles)
    section.charts.push_back(chart);
}

Selection fastest_on_each_backend(RunGroup const &group) {
  Selection best;
  for (Selection const &kernels : by_problem_and_backend(passed_in_one_process(group.cases)))
    best.push_back(fastest(kernels));
  return best;
}

Selection baselines_in(RunGroup const &group) {
  return where(passed_in_one_process(group.cases),
               [](CaseRecord const &record) { return record.what.is_baseline(); });
}

/// The library that a baseline called, and its run.
std::string library_name(CaseRecord const &baseline, RunGroup const &group) {
  RunRecord const &run = group.runs.front()->record;
  std::string const path = baseline.path.substr(0, baseline.path.find(' '));
  std::string const how = baseline.path.substr(path.size()); // such as " loop" for a batch
  std::string const library = (path == run.blas   ? blas_name(run)
                               : path == "cublas" ? "cuBLAS " + run.cublas
                                                  : path) +
                              how;
  return group.name.find(library) != std::string::npos ? group.name : library + ", " + group.name;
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
  return fmt::format("{} ({}): {} {}, {}{}", describe(record.what),
                     record.plan.empty() ? record.path : record.plan, number_cell(record.gflops),
                     rate_unit(record.what.input.type), time_cell(&record),
                     record.is_noisy() ? " (noisy)" : "");
}

Section rates(RunGroups const &groups) {
  Section section{"Rate", "2·m·n·k operations over the median wall time, for A·Aᵀ too, and four "
                          "times as many for complex types. Of each kernel's "
                          "cases, the fastest tile and thread count."};
  auto const line = [](Case const &what) {
    return std::tuple(what.backend, what.transfers, what.kernel);
  };
  for (RunGroup const &group : groups)
    for (Selection const &workload : sweeps_in(fastest_of_each_kernel(group.cases))) {
      std::vector<ChartValue> values;
      for (Selection const &kernel : group_by(workload, line)) {
        bool const threads_vary = group_by(kernel, describe_backend).size() > 1;
        for (CaseRecord const *const record : kernel)
          values.push_back(
              {record, *record->gflops, series_name(*record, threads_vary), hover_text(*record)});
      }
      chart_by_size(group, values, rate_unit(workload[0]->what.input.type), {}, section);
    }
  return section;
}

Section data_rates(RunGroups const &groups) {
  Section section{"GB/s against the bandwidth",
                  "Batches, and other products whose ceiling is the bandwidth. Bytes count each "
                  "matrix once, and the line is the bandwidth that was measured in the same run. "
                  "Data that stays in a cache can pass it."};
  auto const is_shown = [](CaseRecord const &record) {
    return record.what.input.batch > 0 || record.ceiling_of == bandwidth_ceiling;
  };
  for (RunGroup const &group : groups)
    for (Selection const &sweep : sweeps_in(where(best_of_each_kernel(group.cases), is_shown)))
      for (Selection const &backend : group_by(sweep, describe_backend)) {
        std::vector<ChartValue> values;
        Measured bandwidth;
        for (CaseRecord const *const record : backend) {
          values.push_back({record, record->data_rate(), series_name(*record),
                            format_number(record->data_rate()) + " GB/s: " + hover_text(*record)});
          bandwidth = std::max(bandwidth, record->bandwidth);
        }
        std::string const label =
            bandwidth ? "GB/s, of a bandwidth of " + number_cell(bandwidth) : "GB/s";
        chart_by_size(group, values, label, {bandwidth, "bandwidth"}, section);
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
           problem[0]->what.input.operations() > largest[0]->what.input.operations()))
        largest = problem;
    if (largest.empty())
      continue;
    Bars chart{rate_unit(largest[0]->what.input.type), {}, {}, {}};
    for (Selection const &backend : group_by(largest, describe_backend))
      for (CaseRecord const *const record : backend)
        chart.bars.push_back(
            {series_name(*record) + ", " + group_of.at(record)->name,
             rate_cell(*record),
             {{*record->gflops, colour_of(record->what.kernel), hover_text(*record)}}});
    section.charts.push_back({describe_problem(largest[0]->what), chart});
  }
  return section;
}

Section baselines_side_by_side(RunGroups const &groups) {
  Section section{"BLAS libraries",
                  "KokkosBlas::gemm in each run, named by the library that it called."};
  auto const [all, group_of] = pool(groups, baselines_in);
  auto const place = [](Case const &what) {
    return std::tuple(describe_sweep(what), describe_backend(what));
  };
  for (Selection const &baselines : group_by(all, place)) {
    std::map<RunGroup const *, int> colours;
    std::vector<ChartValue> values;
    for (CaseRecord const *const record : baselines) {
      RunGroup const *const group = group_of.at(record);
      int const colour = colours.emplace(group, colours.size() % neutral_colour).first->second;
      values.push_back(
          {record, *record->gflops, library_name(*record, *group), hover_text(*record), colour});
    }
    Case const &first = baselines.front()->what;
    if (colours.size() > 1)
      chart_by_size({describe_backend(first), {}, {}}, values, rate_unit(first.input.type), {},
                    section);
  }
  return section;
}

Section ratios_to_baseline(RunGroups const &groups) {
  Section section{"Ratio to KokkosBlas",
                  "Above 1 is faster than KokkosBlas::gemm on the same backend and threads. Each "
                  "name ends with the path that KokkosBlas took: native is Kokkos Kernels' own "
                  "code, not a vendor's library."};
  bool has_aat = false;
  bool has_narrow = false;
  for (RunGroup const &group : groups)
    for (Selection const &workload : sweeps_in(best_of_each_kernel(group.cases))) {
      std::vector<ChartValue> values;
      for (Selection const &problem : by_problem(workload)) {
        Baselines const baselines(problem);
        for (CaseRecord const *const record : problem)
          if (CaseRecord const *const baseline = baselines.of(record->what);
              baseline != nullptr && baseline != record)
            values.push_back({record, *baseline->seconds / *record->seconds,
                              series_name(*record) + " / " + baseline->path,
                              fmt::format("{} {}: {}", speedup_cell(record, baseline),
                                          baseline->path, hover_text(*record)),
                              colour_of(record->what.kernel),
                              noise_mark(record->is_noisy() ? *record : *baseline)});
      }
      chart_by_size(group, values, "times as fast as KokkosBlas", {1.0, "KokkosBlas"}, section);
      has_aat = has_aat || (!values.empty() && workload[0]->what.input.op != Op::gemm);
      has_narrow = has_narrow || (!values.empty() && is_narrow_type(workload[0]->what.input.type));
    }
  if (has_narrow)
    section.introduction += std::string(" ") + narrow_note;
  if (has_aat)
    section.introduction += std::string(" ") + aat_note;
  return section;
}

Section energy(RunGroups const &groups) {
  Section section{"Energy", "The whole GPU board's, from its own counter; the host's is left out."};
  for (RunGroup const &group : groups)
    for (Selection const &workload : sweeps_in(best_of_each_kernel(group.cases))) {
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
