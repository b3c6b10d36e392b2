#include <app/report/sections/sections.hpp>

#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

/// The ranks that were slowest at some time, as many as a chart has colours.
std::vector<Samples> ranks_to_draw(Samples const &samples) {
  auto const is_slower = [](Sample const &one, Sample const &other) {
    return one.gflops < other.gflops;
  };
  auto const worst = [&](Samples const &rank) {
    return std::min_element(rank.begin(), rank.end(), is_slower)->gflops;
  };
  std::vector<Samples> ranks = by_rank(samples);
  if (ranks.size() > neutral_colour) {
    std::sort(ranks.begin(), ranks.end(),
              [&](Samples const &one, Samples const &other) { return worst(one) < worst(other); });
    ranks.resize(neutral_colour);
  }
  return ranks;
}

template <class Measure>
Plot over_time(std::vector<Samples> const &ranks, char const *unit, Measure const &measure) {
  Plot plot{{"seconds", false}, {unit, false}, {}};
  for (Samples const &rank : ranks) {
    std::string const name = describe_rank(rank.front().rank, rank.front().host, "");
    Series series{name, static_cast<int>(&rank - ranks.data()), Stroke::solid, {}};
    for (Sample const &sample : rank)
      if (Measured const value = measure(sample); value && sample.elapsed)
        series.points.push_back(
            {*sample.elapsed, *value, fmt::format("{}: {} {}", name, format_number(*value), unit)});
    if (!series.points.empty())
      plot.series.push_back(series);
  }
  return plot;
}

} // namespace

Section screening(RunGroups const &groups) {
  Section section{"Screening", "All ranks of a job. Other sections show the median rank."};
  for (RunGroup const &group : groups)
    for (Run const *const run : group.runs)
      if (!run->record.hosts.empty())
        for (Selection const &problem : by_problem(select_all(run->cases)))
          section.tables.push_back(group.titled(screening_table(problem)));
  return section;
}

Section soaks(RunGroups const &groups) {
  Section section{"Soak", "Of many ranks, the charts show the slowest seven."};
  for (RunGroup const &group : groups)
    for (Run const *const run : group.runs) {
      if (run->samples.empty())
        continue;
      std::vector<Samples> const ranks = ranks_to_draw(run->samples);
      // A soak that was cut short has no case to give its type.
      std::string const rate =
          rate_unit(run->cases.empty() ? ScalarType::f64 : run->cases.front().what.input.type);
      auto const draw = [&](char const *title, char const *unit, auto const &measure) {
        if (Plot const plot = over_time(ranks, unit, measure); !plot.series.empty())
          section.charts.push_back({group.titled(title), plot});
      };
      draw("Rate", rate.c_str(), [](Sample const &sample) { return sample.gflops; });
      draw("GPU clock", "MHz", [](Sample const &sample) { return sample.telemetry.clock_mhz; });
      draw("GPU power", "W", [](Sample const &sample) { return sample.telemetry.watts; });
      draw("GPU temperature", "°C", [](Sample const &sample) { return sample.telemetry.celsius; });
      section.tables.push_back(group.titled(soak_table(run->samples, rate)));
    }
  return section;
}

} // namespace tilemul::app
