#pragma once

// What compare and soak print on standard output.

#include <app/report/render/table.hpp>
#include <app/results/records.hpp>

namespace tilemul::app {

struct Console {
  bool wide = false;
  bool quiet = false; // only what went wrong, and the lines for a harness

  /// Prints nothing for a table without rows.
  void show(Table const &table) const;
  void show(std::string const &text) const;

  /// Prints the shortfalls, the BEST lines and the RESULT line of a whole run.
  ExitCode conclude(Run const &run) const;
};

} // namespace tilemul::app
