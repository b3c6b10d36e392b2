#include <app/machine/cores.hpp>

#include <fmt/core.h>

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace tilemul::app {
namespace {

/// Null in a build without OpenMP.
template <class Function>
Function *openmp(char const *name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
}

std::vector<int> cpus_of_places() {
  std::vector<int> cpus;
  for (int place = 0; place < openmp<int()>("omp_get_num_places")(); ++place) {
    std::size_t const known = cpus.size();
    cpus.resize(known + openmp<int(int)>("omp_get_place_num_procs")(place));
    openmp<void(int, int *)>("omp_get_place_proc_ids")(place, cpus.data() + known);
  }
  return cpus;
}

std::vector<int> cpus_of_mask() {
  std::vector<int> cpus;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0)
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
      if (CPU_ISSET(cpu, &mask))
        cpus.push_back(cpu);
  return cpus;
}

int core_of(int cpu) {
  std::ifstream siblings(
      fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
  int first = 0;
  return siblings >> first ? first : cpu;
}

} // namespace

bool openmp_binds() {
  auto *const policy = openmp<int()>("omp_get_proc_bind");
  return policy != nullptr && policy() != 0;
}

Cores own_cores() {
  Cores cores;
  for (int const cpu : openmp_binds() ? cpus_of_places() : cpus_of_mask())
    cores[core_of(cpu)].push_back(cpu);
  return cores;
}

Cores part_of(Cores const &cores, int index, int parts) {
  if (cores.empty())
    return {};
  int const count = static_cast<int>(cores.size());
  // Equal, so that the ranks' rates compare; spread, so that few straddle two sockets.
  auto const first =
      std::next(cores.begin(), parts > count ? index % count : index * count / parts);
  return {first, std::next(first, std::max(1, count / parts))};
}

void move_to(Cores const &cores) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (auto const &[core, cpus] : cores)
    for (int const cpu : cpus)
      CPU_SET(cpu, &mask);
  // A pthreads BLAS has started its threads already.
  std::error_code ignored;
  for (auto const &thread : std::filesystem::directory_iterator("/proc/self/task", ignored))
    sched_setaffinity(std::stoi(thread.path().filename()), sizeof mask, &mask);
  auto *const set_threads = openmp<void(int)>("omp_set_num_threads");
  if (set_threads != nullptr && std::getenv("OMP_NUM_THREADS") == nullptr && !cores.empty())
    set_threads(CPU_COUNT(&mask));
}

std::string to_string(Cores const &cores) {
  std::string text;
  for (auto const &[core, cpus] : cores)
    text += (text.empty() ? "" : " ") + std::to_string(core);
  return text;
}

} // namespace tilemul::app
