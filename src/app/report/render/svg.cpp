#include <app/report/render/chart.hpp>

#include <app/report/render/escape.hpp>
#include <app/report/render/scale.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace tilemul::app {
namespace {

constexpr double width = 560;
constexpr double margin = 14;
constexpr double letter_width = 6.4; // on average, at the size of the labels
constexpr double line_height = 18;

/// Okabe and Ito's colours, which stay apart in every kind of colour blindness.
constexpr std::array palette{"#e69f00", "#56b4e9", "#009e73", "#0072b2",
                             "#cc79a7", "#d55e00", "#000000", "#777777"};
constexpr std::array markers{
    "m-3.5-3.5h7v7h-7z",      "m0-4.5 4.5 8h-9z",
    "m0-5 5 5-5 5-5-5z",      "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "m0 4.5 4.5-8h-9z",       "m-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z",
    "m-3.5-4.5 8 4.5-8 4.5z", "m3.5-4.5-8 4.5 8 4.5z"};
constexpr std::array dashes{"none", "7 4", "2 3"};

char const *colour(int place) { return palette[place % palette.size()]; }

std::string hover(std::string const &text) { return "<title>" + escape_markup(text) + "</title>"; }

/// Text that may be too long for its place, and is then whole only on hover.
std::string fitted(std::string const &text, double room) {
  auto letters = static_cast<std::size_t>(room / letter_width);
  if (text.size() <= letters)
    return escape_markup(text);
  for (--letters; letters > 0 && (text[letters] & 0xc0) == 0x80;) // not inside a character
    --letters;
  return escape_markup(text.substr(0, letters)) + "…" + hover(text);
}

/// Draws from the top down.
class Canvas {
public:
  explicit Canvas(std::string const &title) : title_(title) {
    body_ += fmt::format(R"(<text x="{}" y="22" font-size="13" font-weight="600">{}</text>)",
                         margin, fitted(title, (width - 2 * margin) / 1.12));
  }

  void operator()(Plot const &plot) {
    constexpr double left = 70;
    constexpr double right = width - 24;
    double const bottom = top_ + 250;
    std::vector<double> xs;
    std::vector<double> ys;
    for (Series const &series : plot.series)
      for (Point const &point : series.points) {
        xs.push_back(point.x);
        ys.push_back(point.y);
      }
    Scale const x(plot.x, xs, left, right);
    Scale const y(plot.y, ys, bottom, top_);
    for (double const tick : y.ticks()) {
      line(left, y(tick), right, y(tick), "#e3e3e3");
      text(left - 6, y(tick) + 4, "end", tick_label(tick));
    }
    body_ += fmt::format(
        R"svg(<text transform="translate(16 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
        (top_ + bottom) / 2, escape_markup(plot.y.label));
    horizontal_axis(x, plot.x.label, (left + right) / 2, bottom);
    for (Series const &series : plot.series)
      draw(series, x, y);
    legend(plot.series);
  }

  void operator()(Bars const &chart) {
    std::size_t longest = 0;
    std::vector<double> totals;
    for (Bar const &bar : chart.bars) {
      longest = std::max(longest, bar.name.size());
      totals.push_back(0);
      for (Segment const &segment : bar.segments)
        totals.back() += segment.value;
    }
    totals.push_back(chart.mark.value_or(0));
    double const left = margin + 8 + std::min(longest * letter_width + 1, 250.0);
    double const right = width - 64;
    double const first = top_;
    double const bottom = top_ + line_height * chart.bars.size();
    Scale const x({chart.label, false}, totals, left, right);
    horizontal_axis(x, chart.label, (left + right) / 2, bottom);
    for (std::size_t at = 0; at < chart.bars.size(); ++at)
      draw(chart.bars[at], x, first + at * line_height);
    if (chart.mark)
      line(x(*chart.mark), first - 3, x(*chart.mark), bottom, "#555");
    std::vector<Series> keys;
    keys.reserve(chart.legend.size());
    for (std::string const &name : chart.legend)
      keys.push_back({name, static_cast<int>(keys.size()), Stroke::solid, {}, false, false});
    legend(keys);
  }

  std::string finish() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" )"
        R"(role="img" aria-label="{2}" font-family="Helvetica, Arial, sans-serif" font-size="12" )"
        R"(fill="#222"><rect width="{0}" height="{1}" fill="#fff"/>{3}</svg>)",
        width, top_, escape_markup(title_), body_);
  }

private:
  void line(double x1, double y1, double x2, double y2, char const *stroke) {
    body_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1, y1, x2, y2,
                         stroke);
  }

  void text(double x, double y, char const *anchor, std::string const &words, double room = width) {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                         fitted(words, room));
  }

  void horizontal_axis(Scale const &x, std::string const &label, double centre, double bottom) {
    for (double const tick : x.ticks()) {
      line(x(tick), top_, x(tick), bottom + 3, "#e3e3e3");
      text(x(tick), bottom + 16, "middle", tick_label(tick));
    }
    text(centre, bottom + 34, "middle", label);
    top_ = bottom + 46;
  }

  void stroke(Series const &series, std::string const &points, std::string const &tip) {
    body_ += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2" )"
                         R"(stroke-dasharray="{}">{}</polyline>)",
                         points, colour(series.colour),
                         dashes[static_cast<std::size_t>(series.stroke)], hover(tip));
  }

  void marker(Series const &series, double x, double y, std::string const &tip) {
    body_ +=
        fmt::format(R"(<path class="point" d="M{:.1f} {:.1f}{}" fill="{}" stroke="{}">{}</path>)",
                    x, y, markers[series.colour % markers.size()],
                    series.stroke == Stroke::solid ? colour(series.colour) : "#fff",
                    colour(series.colour), hover(tip));
  }

  void draw(Series const &series, Scale const &x, Scale const &y) {
    std::string points;
    for (Point const &point : series.points)
      points += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
    if (series.has_line)
      stroke(series, points, series.name);
    if (series.has_markers)
      for (Point const &point : series.points)
        marker(series, x(point.x), y(point.y), point.hover);
  }

  void draw(Bar const &bar, Scale const &x, double y) {
    text(x(0) - 8, y + 13, "end", bar.name, x(0) - 8 - margin);
    double sum = 0;
    for (Segment const &segment : bar.segments) {
      body_ += fmt::format(
          R"(<rect class="point" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="13" fill="{}">{}</rect>)",
          x(sum), y + 2, std::max(x(sum + segment.value) - x(sum), 1.0), colour(segment.colour),
          hover(segment.hover));
      sum += segment.value;
    }
    text(x(sum) + 5, y + 13, "start", bar.value);
  }

  void legend(std::vector<Series> const &keys) {
    constexpr double sample = 34;
    std::size_t longest = 0;
    for (Series const &key : keys)
      longest = std::max(longest, key.name.size());
    double const column = std::min(sample + 10 + longest * letter_width, width - 2 * margin);
    auto const columns = static_cast<std::size_t>((width - 2 * margin) / column);
    std::size_t const rows = (keys.size() + columns - 1) / columns;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      std::size_t const across = at / rows;
      double const x = margin + across * column;
      double const y = top_ + at % rows * line_height + 8;
      if (keys[at].has_line)
        stroke(keys[at], fmt::format("{:.1f},{} {:.1f},{}", x, y, x + 28, y), keys[at].name);
      if (keys[at].has_markers)
        marker(keys[at], x + 14, y, keys[at].name);
      else if (!keys[at].has_line)
        body_ += fmt::format(R"(<rect x="{:.1f}" y="{}" width="20" height="12" fill="{}"/>)", x + 8,
                             y - 6, colour(keys[at].colour));
      text(x + sample, y + 4, "start", keys[at].name, column - sample);
    }
    top_ += rows * line_height + 6;
  }

  std::string title_;
  std::string body_;
  double top_ = 40; // of what is still blank
};

} // namespace

std::string to_svg(Chart const &chart) {
  Canvas canvas(chart.title);
  std::visit(canvas, chart.content);
  return canvas.finish();
}

} // namespace tilemul::app
