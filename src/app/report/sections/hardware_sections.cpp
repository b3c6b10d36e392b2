#include <app/report/sections/sections.hpp>

#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <limits>

namespace tilemul::app {
namespace {

/// Operations per byte, if each matrix crossed the memory bus once.
double intensity(CaseRecord const &record) {
  return record.what.input.operations() / record.bytes();
}

Plot roofline(Selection const &cases) {
  std::string const unit = rate_unit(cases[0]->what.input.type);
  Plot plot{{"operations per byte"}, {unit}, {}};
  std::map<std::string, double> peaks; // by the units that have them
  auto const raise = [&](std::string_view units, double rate) {
    double &peak = peaks[std::string(units)];
    peak = std::max(peak, rate);
  };
  double bandwidth = 0;
  double least = std::numeric_limits<double>::max();
  double most = 0;
  for (Selection const &kernel : group_by(cases, [](Case const &what) { return what.kernel; })) {
    std::string const &name = kernel[0]->what.kernel;
    plot.series.push_back({name, colour_of(name), Stroke::solid, {}, false, true});
    for (CaseRecord const *const record : kernel) {
      double const x = intensity(*record);
      plot.series.back().points.push_back({x, *record->gflops, hover_text(*record)});
      if (record->peak_gflops)
        raise(vector_ceiling, *record->peak_gflops);
      else if (record->ceiling_of != bandwidth_ceiling)
        raise(record->ceiling_of, *record->ceiling);
      bandwidth = std::max(bandwidth, *record->bandwidth);
      least = std::min(least, x);
      most = std::max(most, x);
    }
  }
  for (auto const &[units, peak] : peaks) {
    least = std::min(least, peak / bandwidth / 4);
    most = std::max(most, peak / bandwidth * 4);
  }
  int stroke = 0;
  for (auto const &[units, peak] : peaks) {
    std::vector<Point> const roof{
        {least, least * bandwidth, ""}, {peak / bandwidth, peak, ""}, {most, peak, ""}};
    plot.series.push_back({fmt::format("{} GB/s, {} {} on {}", format_number(bandwidth),
                                       format_number(peak), unit, units),
                           neutral_colour, Stroke(stroke++ % 3), roof, true, false});
  }
  return plot;
}

Bars breakdown(Selection const &cases) {
  Bars chart{"share of the work (%)", {}, {"allocate", "upload", "kernel", "download"}, {}};
  for (CaseRecord const *const record : cases) {
    std::array const parts{record->allocate_seconds.value_or(0), record->upload_seconds.value_or(0),
                           record->kernel_seconds.value_or(0),
                           record->download_seconds.value_or(0)};
    double const sum = parts[0] + parts[1] + parts[2] + parts[3];
    Bar bar{to_string(record->what.input.shape) + " " + record->what.kernel, time_cell(record), {}};
    for (int at = 0; at < 4; ++at)
      bar.segments.push_back({100 * parts[at] / sum, at,
                              fmt::format("{} {}: {}", chart.legend[at], format_seconds(parts[at]),
                                          hover_text(*record))});
    chart.bars.push_back(bar);
  }
  return chart;
}

bool on_gpu(Case const &what) { return what.threads == 0; }

/// The GPU's best time on one problem, if it has one of the wanted kind.
Measured gpu_seconds(Selection const &problem, bool with_transfers) {
  if (CaseRecord const *const best = fastest(problem, [&](Case const &what) {
        return on_gpu(what) && what.transfers == with_transfers;
      }))
    return best->seconds;
  Measured least;
  for (CaseRecord const *const record : problem)
    if (!with_transfers && on_gpu(record->what) && record->kernel_seconds &&
        (!least || record->kernel_seconds < least))
      least = record->kernel_seconds;
  return least;
}

/// The size from which the GPU beats the host at every size that both ran.
std::string crossover(Selection const &workload, bool with_transfers) {
  std::map<double, std::pair<std::string, bool>> outcomes; // by operations
  for (Selection const &problem : by_problem(workload)) {
    CaseRecord const *const host = fastest(problem, [](Case const &what) { return !on_gpu(what); });
    Shape const &shape = problem[0]->what.input.shape;
    if (Measured const gpu = gpu_seconds(problem, with_transfers); gpu && host != nullptr)
      outcomes[shape.operations()] = {to_string(shape), gpu < host->seconds};
  }
  if (outcomes.empty())
    return {};
  auto const last_loss = std::find_if(outcomes.rbegin(), outcomes.rend(),
                                      [](auto const &outcome) { return !outcome.second.second; });
  if (last_loss == outcomes.rbegin())
    return "not up to " + last_loss->second.first;
  std::string const from = "from " + last_loss.base()->second.first;
  return last_loss == outcomes.rend() ? from + ", the smallest size run"
                                      : from + "; it loses at " + last_loss->second.first;
}

} // namespace

Section rooflines(RunGroups const &groups) {
  Section section{
      "Roofline",
      "gemm under the bandwidth and the multiply-add peaks measured in the same run. "
      "Bytes count each matrix once. Data that stays in a cache can pass this bandwidth."};
  auto const has_roof = [](CaseRecord const &record) {
    return record.what.input.op == Op::gemm && !record.what.transfers &&
           (record.peak_gflops > 0 || record.ceiling > 0) && record.bandwidth > 0;
  };
  auto const roof = [](Case const &what) {
    return fmt::format("{} on {}", name(what.input.type), describe_backend(what));
  };
  for (RunGroup const &group : groups)
    for (Selection const &cases : group_by(where(best_of_each_kernel(group.cases), has_roof), roof))
      section.charts.push_back({group.titled(roof(cases[0]->what)), roofline(cases)});
  return section;
}

Section transfers(RunGroups const &groups) {
  Section section{"Transfers, and where the GPU wins",
                  "The GPU's fastest kernel is set against the host's fastest. A bar, if any, "
                  "splits the work of a trip from host memory to host memory; the time at its end "
                  "is the trip's, which is less than the sum where the parts overlap."};
  Table wins{
      "The GPU wins",
      {words("run"), words("workload"), words("without transfers"), words("with transfers")}};
  auto const has_parts = [](CaseRecord const &record) { return record.kernel_seconds > 0; };
  for (RunGroup const &group : groups)
    for (Selection const &workload :
         group_by(fastest_of_each_kernel(group.cases), describe_workload)) {
      std::string const title = describe_workload(workload[0]->what);
      for (Selection const &backend : group_by(where(workload, has_parts), describe_backend))
        section.charts.push_back(
            {group.titled(title + ", " + backend[0]->what.backend), breakdown(backend)});
      std::string const without = crossover(workload, false);
      if (!without.empty())
        wins.rows.push_back({group.name, title, without, crossover(workload, true)});
    }
  wins.drop_empty_columns();
  if (!wins.rows.empty())
    section.tables.push_back(wins);
  return section;
}

} // namespace tilemul::app
