#pragma once

// The parts of a report. One with no data has neither charts nor tables.

#include <app/report/render/document.hpp>
#include <app/report/sections/run_groups.hpp>

namespace tilemul::app {

/// The whole report: every section below that has something to show.
Document compose_report(std::vector<Run> const &runs);

// speed_sections.cpp
Section rates(RunGroups const &groups);
Section runs_side_by_side(RunGroups const &groups);
Section baselines_side_by_side(RunGroups const &groups);
Section ratios_to_baseline(RunGroups const &groups);
Section data_rates(RunGroups const &groups);
Section energy(RunGroups const &groups);

// scaling_sections.cpp
Section thread_scaling(RunGroups const &groups);
Section rank_scaling(RunGroups const &groups);

// rank_sections.cpp
Section screening(RunGroups const &groups);
Section soaks(RunGroups const &groups);

// hardware_sections.cpp
Section rooflines(RunGroups const &groups);
Section transfers(RunGroups const &groups);

// score_sections.cpp
Section portability(RunGroups const &groups);
Section errors(RunGroups const &groups);

/// Collects the points of a plot, which may come in any order.
class SeriesByName {
public:
  /// Adds the point to the series that has the name of `style`, creating that series if need be.
  void add(Series const &style, Point const &point);
  bool empty() const { return series_.empty(); }
  std::vector<Series> sorted() const;

private:
  std::vector<Series> series_;
  std::map<std::string, std::size_t> places_;
};

/// A kernel has the same colour in every chart.
int colour_of(std::string const &kernel);
/// The case, its rate and its time.
std::string hover_text(CaseRecord const &record);

} // namespace tilemul::app
