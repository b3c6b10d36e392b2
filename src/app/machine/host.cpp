#include <app/machine/host.hpp>

#include <app/machine/topology.hpp>
#include <app/support/text.hpp>
#include <tilemul/version.hpp>

#include <fmt/chrono.h>

#include <sys/utsname.h>

#include <cstdlib>
#include <ctime>

namespace tilemul::app {
namespace {

std::string variable(char const *name) {
  char const *const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string compiler() {
#ifdef __clang__
  return __VERSION__;
#else
  return "GCC " __VERSION__;
#endif
}

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

/// Those of the variables that are set, as NAME=value.
std::string settings_of(std::initializer_list<char const *> names) {
  std::string settings;
  for (char const *name : names)
    if (!variable(name).empty())
      settings += fmt::format("{}{}={}", settings.empty() ? "" : " ", name, variable(name));
  return settings;
}

/// Empty if threads are not bound.
std::string binding() {
  if (lower_case(variable("OMP_PROC_BIND")) == "false")
    return {};
  return settings_of({"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"});
}

} // namespace

std::string cublas_settings() {
  return settings_of({"CUBLAS_EMULATE_SINGLE_PRECISION", "CUBLAS_EMULATE_DOUBLE_PRECISION",
                      "CUBLAS_EMULATION_STRATEGY", "CUBLAS_EMULATION_SPECIAL_VALUES_SUPPORT_MASK",
                      "CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "NVIDIA_TF32_OVERRIDE"});
}

std::string host_name() { return system_names().nodename; }

RunRecord describe_host() {
  RunRecord run;
  run.version = TILEMUL_VERSION_STRING;
  run.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  run.host = host_name();
  run.compiler = compiler();
  run.cpu = topology().cpu_model();
  if (run.cpu.empty())
    run.cpu = system_names().machine;
  run.cpus = topology().usable_cpus();
  run.binding = binding();
  run.slurm_job = variable("SLURM_JOB_ID");
  return run;
}

} // namespace tilemul::app
