#pragma once

// What a reader of the results needs to know about the build and the machine.

#include <app/backends/host_blas.hpp>
#include <app/compute/backend.hpp>
#include <app/results/records.hpp>

namespace tilemul::app {

/// All but what the command line decides: command, label, preset, seed and warnings.
RunRecord describe_machine(Backends const &backends);

/// What would make host timings with up to `threads` threads misleading.
std::vector<std::string> timing_warnings(RunRecord const &machine, HostBlas const &blas,
                                         int threads);

} // namespace tilemul::app
