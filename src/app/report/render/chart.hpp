#pragma once

// What a chart shows, apart from how it is drawn.

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tilemul::app {

struct Axis {
  std::string label; // with its unit
  bool logarithmic = true;
  bool of_counts = false; // sizes or threads, whose ticks are the values themselves
};

struct Point {
  double x;
  double y;
  std::string hover;
};

enum class Stroke { solid, dashed, dotted };

struct Series {
  std::string name;
  int colour = 0; // a place in the palette; each has a marker of its own too
  Stroke stroke = Stroke::solid;
  std::vector<Point> points; // by rising x
  bool has_line = true;
  bool has_markers = true;
};

inline constexpr int neutral_colour = 7;

struct Plot {
  Axis x;
  Axis y;
  std::vector<Series> series;
};

struct Segment {
  double value;
  int colour;
  std::string hover;
};

struct Bar {
  std::string name;
  std::string value; // printed at its end
  std::vector<Segment> segments;
};

struct Bars {
  std::string label; // of the axis, with its unit
  std::vector<Bar> bars;
  std::vector<std::string> legend; // by colour; empty if the bars' names say it all
  std::optional<double> mark;      // a value to draw a line at
};

struct Chart {
  std::string title;
  std::variant<Plot, Bars> content;
};

/// A complete <svg> element, with its title and legend.
std::string to_svg(Chart const &chart);

} // namespace tilemul::app
