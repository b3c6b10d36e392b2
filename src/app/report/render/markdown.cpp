#include <app/report/render/document.hpp>
#include <app/report/render/escape.hpp>
#include <app/support/text.hpp>

#include <algorithm>
#include <map>

namespace tilemul::app {
namespace {

Table values_of(Plot const &plot) {
  Table table{"", {numbers(plot.x.label)}, {}, {"In the cells: " + plot.y.label + "."}};
  std::map<double, std::map<std::size_t, double>> rows;
  for (Series const &series : plot.series) {
    if (!series.has_markers) { // a guide for the eye
      if (!plot.x.of_counts)
        table.notes.push_back("Line: " + series.name + ".");
      continue;
    }
    for (Point const &point : series.points) {
      double &cell = rows[point.x][table.columns.size()];
      cell = std::max(cell, point.y);
    }
    table.columns.push_back(numbers(series.name));
  }
  for (auto const &[x, cells] : rows) {
    std::vector<std::string> &row = table.rows.emplace_back(table.columns.size());
    row[0] = plot.x.of_counts ? std::to_string(static_cast<long long>(x)) : format_number(x);
    for (auto const &[column, y] : cells)
      row[column] = format_number(y);
  }
  return table;
}

Table values_of(Bars const &chart) {
  Table table{"", {words("case"), numbers(chart.legend.empty() ? chart.label : "total")}, {}, {}};
  for (std::string const &part : chart.legend)
    table.columns.push_back(numbers(part));
  if (!chart.legend.empty())
    table.notes.push_back("The parts: " + chart.label + ".");
  for (Bar const &bar : chart.bars) {
    table.rows.push_back({bar.name, bar.value});
    for (std::size_t at = 0; at < chart.legend.size(); ++at)
      table.rows.back().push_back(format_number(bar.segments[at].value));
  }
  return table;
}

std::string to_markdown(Table const &table) {
  std::string text = table.title.empty() ? "" : "### " + escape_markdown(table.title) + "\n\n";
  std::string rule = "|\n";
  for (Column const &column : table.columns.empty() ? std::vector<Column>(2) : table.columns) {
    text += "| " + escape_markdown(column.name) + " ";
    rule += column.numeric ? "|--:" : "|---";
  }
  text += rule + "|\n";
  for (auto const &row : table.rows) {
    for (std::string const &cell : row)
      text += "| " + escape_markdown(cell) + " ";
    text += "|\n";
  }
  for (std::string const &note : table.notes)
    text += "\n" + escape_markdown(note) + "\n";
  return text + "\n";
}

} // namespace

std::string to_markdown(Document const &document) {
  std::string text = "# " + escape_markdown(document.verdict) + "\n\n";
  for (std::string const &remark : document.remarks)
    text += "- " + escape_markdown(remark) + "\n";
  text += "\n";
  for (Section const &section : document.sections) {
    text += "## " + escape_markdown(section.title) + "\n\n" +
            escape_markdown(section.introduction) + "\n\n";
    for (Chart const &chart : section.charts) {
      Table table =
          std::visit([](auto const &content) { return values_of(content); }, chart.content);
      table.title = chart.title;
      text += to_markdown(table);
    }
    for (Table const &table : section.tables)
      text += to_markdown(table);
  }
  text.pop_back();
  return text;
}

} // namespace tilemul::app
