#pragma once

#include <app/distributed/npy_files.hpp>
#include <app/flags/distributed_flags.hpp>
#include <app/results/case.hpp>

namespace tilemul::app::distributed {

/// The flags, checked, with every default filled in.
struct Request {
  Input input;
  std::vector<NpyInput> files; // none if the inputs are generated
  ProcessGrid grid;
  Index block = 0;
  Index panel_depth = 0;
  std::uint64_t seed = 1;
  int repeats = 1;
  std::string product_file; // may be empty
  std::vector<std::string> results_files;
};

/// Reads the headers of the input files. Throws InputError.
Request parse_request(DistributedFlags const &flags, int ranks);

} // namespace tilemul::app::distributed
