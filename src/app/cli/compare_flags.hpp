#pragma once

// The flags of compare, from their text to what they ask for.

#include <app/cli/shared_flags.hpp>
#include <app/report/sections/summaries.hpp>
#include <app/study/runner.hpp>
#include <app/study/sweep.hpp>

namespace tilemul::app {

/// The flags as the user typed them. Those that were not given are empty.
struct CompareFlags {
  using List = std::vector<std::string>;
  using Value = std::optional<std::string>;

  List op, backend, kernel, type, size, batch, layout, trans, init, threads, tile, block, output;
  Value alpha, beta, seed, repeat, min_time, case_limit, label, preset, device_memory, graph;
  bool transfers = false;
  bool resume = false;
  VerdictFlags verdict;
  RankTimeout rank_timeout;

  std::vector<Flag> describe();
};

/// The flags that a preset stands for.
CompareFlags flags_of(Preset preset);
/// A paragraph of help, with a line for each preset.
std::string describe_presets();

struct CompareRequest {
  Sweep sweep;
  RunSettings settings;
  std::string preset;
  Requirements required;
};

/// Takes unset flags from the preset, then from the defaults. Throws InputError.
CompareRequest parse_request(CompareFlags flags);

} // namespace tilemul::app
