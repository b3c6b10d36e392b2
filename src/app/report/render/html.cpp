#include <app/report/render/document.hpp>
#include <app/report/render/escape.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

constexpr char const *head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #222; background: #fff;
       max-width: 1150px; margin: 0 auto; padding: 20px; overflow-wrap: anywhere }
header { border-left: 8px solid #0072b2; background: #eef5fa; padding: 10px 18px }
header.failed { border-color: #d55e00; background: #fcefe6 }
h1 { font-size: 22px; margin: 4px 0 }
h2 { font-size: 19px; margin: 34px 0 4px; border-bottom: 1px solid #ccc }
h3 { font-size: 14px; margin: 18px 0 4px }
header ul { margin: 6px 0; padding-left: 20px }
nav { margin-top: 12px; display: flex; flex-wrap: wrap; gap: 2px 18px }
a, summary { color: #0067a3 }
summary { cursor: pointer; margin: 10px 0 }
p { margin: 6px 0; color: #444 }
svg { max-width: 100%; height: auto; vertical-align: top; margin: 8px 8px 0 0 }
.point:hover { stroke: #000; stroke-width: 2 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums;
        overflow-wrap: break-word }
th, td { padding: 3px 10px; text-align: left; vertical-align: top; border-bottom: 1px solid #e6e6e6 }
th { background: #f4f4f4 }
.number { text-align: right }
td.number { white-space: nowrap }
.note { font-size: 13px; margin: 3px 0 }
</style>
)";

std::string to_html(Table const &table) {
  auto const cell = [&](char const *tag, std::size_t at, std::string const &text) {
    bool const numeric = !table.columns.empty() && table.columns[at].numeric;
    return fmt::format("<{0}{1}>{2}</{0}>", tag, numeric ? R"( class="number")" : "",
                       text.empty() ? "–" : escape_markup(text));
  };
  std::string html = table.title.empty() ? "" : "<h3>" + escape_markup(table.title) + "</h3>\n";
  html += R"(<div class="scroll"><table>)";
  for (std::size_t at = 0; at < table.columns.size(); ++at)
    html += (at == 0 ? "<tr>" : "") + cell("th", at, table.columns[at].name);
  for (auto const &row : table.rows) {
    html += "\n<tr>";
    for (std::size_t at = 0; at < row.size(); ++at)
      html += cell(table.columns.empty() && at == 0 ? "th" : "td", at, row[at]);
  }
  html += "</table></div>\n";
  for (std::string const &note : table.notes)
    html += R"(<p class="note">)" + escape_markup(note) + "</p>\n";
  return html;
}

/// The first few; the rest open with a click.
template <class Item, class Render>
std::string folded(std::vector<Item> const &items, char const *noun, Render const &render) {
  constexpr std::size_t shown = 4;
  bool const folds = items.size() > shown + 2;
  std::string html;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (folds && at == shown)
      html += fmt::format("<details><summary>{} more {}</summary>\n", items.size() - shown, noun);
    html += render(items[at]);
  }
  return html + (folds ? "</details>\n" : "\n");
}

} // namespace

std::string to_html(Document const &document) {
  std::string html =
      head + fmt::format("<title>tilemul: {0}</title>\n"
                         "<header class=\"{1}\"><h1>{0}</h1><ul>\n",
                         escape_markup(document.verdict), document.passed ? "passed" : "failed");
  for (std::string const &remark : document.remarks)
    html += "<li>" + escape_markup(remark) + "</li>\n";
  html += "</ul></header>\n<nav>\n";
  for (std::size_t at = 0; at < document.sections.size(); ++at)
    html +=
        fmt::format("<a href=\"#s{}\">{}</a>\n", at, escape_markup(document.sections[at].title));
  html += "</nav>\n";
  for (std::size_t at = 0; at < document.sections.size(); ++at) {
    Section const &section = document.sections[at];
    html += fmt::format("<h2 id=\"s{}\">{}</h2>\n<p>{}</p>\n", at, escape_markup(section.title),
                        escape_markup(section.introduction));
    html += folded(section.charts, "charts", to_svg);
    html += folded(section.tables, "tables", [](Table const &table) { return to_html(table); });
  }
  return html + "</html>\n";
}

} // namespace tilemul::app
