#pragma once

// The parts of a report. One with no data has neither charts nor tables.

#include <app/report/render/document.hpp>
#include <app/report/sections/sources.hpp>

namespace tilemul::app {

/// The whole report: every section below that has something to show.
Document compose_report(std::vector<Run> const &runs);

// speed_sections.cpp
Section rates(Sources const &sources);
Section runs_side_by_side(Sources const &sources);
Section ratios_to_baseline(Sources const &sources);
Section energy(Sources const &sources);

// scaling_sections.cpp
Section thread_scaling(Sources const &sources);
Section rank_scaling(Sources const &sources);

// rank_sections.cpp
Section screening(Sources const &sources);
Section soaks(Sources const &sources);

// hardware_sections.cpp
Section rooflines(Sources const &sources);
Section transfers(Sources const &sources);

// score_sections.cpp
Section portability(Sources const &sources);
Section errors(Sources const &sources);

/// To the series named as `style`, which it adds if there is none.
void add_point(Plot &plot, Series const &style, Point const &point);
/// A kernel has the same colour in every chart.
int colour_of(std::string const &kernel);
/// The case, its rate and its time.
std::string hover_text(CaseRecord const &record);

} // namespace tilemul::app
