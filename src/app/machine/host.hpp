#pragma once

#include <app/results/records.hpp>

namespace tilemul::app {

std::string host_name();

/// The part of a run's record that needs no backend: version, time, host, CPU, binding and job.
RunRecord describe_host();

} // namespace tilemul::app
