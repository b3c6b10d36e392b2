#pragma once

// From the lists on the command line to the cases that they stand for.

#include <app/compute/backend.hpp>
#include <app/results/case.hpp>

#include <vector>

namespace tilemul::app {

inline constexpr std::size_t most_cases = 1'000'000;

/// No list holds a value twice.
struct Sweep {
  std::vector<Op> ops;
  std::vector<ScalarType> types;
  std::vector<Init> inits;
  std::vector<Shape> shapes;
  std::vector<Index> batches{0};
  std::vector<Layout> layouts;
  std::vector<Trans> transposes;
  std::vector<std::string> backends;
  std::vector<int> threads; // empty for each backend's default
  std::vector<std::string> kernels;
  std::vector<int> tiles{0};
  std::vector<RegisterBlock> blocks{RegisterBlock{}};
  double alpha = 1;
  double beta = 0;
  bool transfers = false;
  std::uint64_t device_memory = 0;

  // A combination that cannot run is reported if the user asked for it by name,
  // and left out if a default or a preset brought it in.
  bool ops_named = false;
  bool kernels_named = false;
  bool tiles_named = false;
  // Host backends run the task graph only if the user typed --transfers and chose no GPU backend.
  bool transfers_named = false;
};

struct PlannedCase {
  Case what;
  std::string obstacle; // why it cannot run; empty if it can
};

/// Cases that share an input are neighbours, and so are those that share
/// matrices. Throws InputError if there are too many, if none can run, or none with a named tile or
/// block.
std::vector<PlannedCase> plan_cases(Sweep const &sweep, Backends const &backends);

} // namespace tilemul::app
