#include <app/machine/host.hpp>

#include <app/support/text.hpp>
#include <tilemul/version.hpp>

#include <fmt/core.h>

#include <dlfcn.h>
#include <sched.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <ctime>
#include <fstream>

namespace tilemul::app {
namespace {

std::string variable(char const *name) {
  char const *const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string now_in_utc() {
  std::time_t const now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  return text.data();
}

std::string compiler() {
#ifdef __clang__
  return __VERSION__;
#else
  return "GCC " __VERSION__;
#endif
}

std::string cpu_model(char const *fallback) {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);)
    if (line.rfind("model name", 0) == 0 && line.find(": ") != std::string::npos)
      return line.substr(line.find(": ") + 2);
  return fallback;
}

int allowed_cpus() {
  // With OMP_PROC_BIND this thread is pinned already, and only OpenMP remembers the mask.
  if (void *const count = dlsym(RTLD_DEFAULT, "omp_get_num_procs"))
    return reinterpret_cast<int (*)()>(count)();
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 0;
}

/// Empty if threads are not bound.
std::string binding() {
  std::string settings;
  if (lower_case(variable("OMP_PROC_BIND")) == "false")
    return settings;
  for (char const *name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"})
    if (!variable(name).empty())
      settings += fmt::format("{}{}={}", settings.empty() ? "" : " ", name, variable(name));
  return settings;
}

} // namespace

RunRecord describe_host() {
  utsname system{};
  uname(&system);
  RunRecord run;
  run.version = TILEMUL_VERSION_STRING;
  run.started = now_in_utc();
  run.host = system.nodename;
  run.compiler = compiler();
  run.cpu = cpu_model(system.machine);
  run.cpus = allowed_cpus();
  run.binding = binding();
  run.slurm_job = variable("SLURM_JOB_ID");
  return run;
}

} // namespace tilemul::app
