#pragma once

#include <app/results/records.hpp>

namespace tilemul::app {

std::string host_name();

/// The environment variables that are set and let cuBLAS compute in other arithmetic.
std::string cublas_settings();

/// The part of a run's record that needs no backend: version, time, host, CPU, binding and job.
RunRecord describe_host();

} // namespace tilemul::app
