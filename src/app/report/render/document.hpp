#pragma once

// A report, before it is HTML or Markdown. All its strings are plain text.

#include <app/report/render/chart.hpp>
#include <app/report/render/table.hpp>

namespace tilemul::app {

struct Section {
  std::string title;
  std::string introduction;
  std::vector<Chart> charts{};
  std::vector<Table> tables{};
};

struct Document {
  bool passed = false;
  std::string verdict;
  std::vector<std::string> remarks;
  std::vector<Section> sections; // none is empty
};

/// One page that needs no other file and no script.
std::string to_html(Document const &document);
/// Charts become the tables of their values.
std::string to_markdown(Document const &document);

} // namespace tilemul::app
