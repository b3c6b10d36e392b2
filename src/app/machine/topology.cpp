#include <app/machine/topology.hpp>

#include <app/support/errors.hpp>

#include <dlfcn.h>
#include <hwloc.h>

#include <algorithm>
#include <cstdlib>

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

auto empty_cpu_set() {
  return std::shared_ptr<hwloc_bitmap_s>(hwloc_bitmap_alloc(), hwloc_bitmap_free);
}

} // namespace

Topology::Topology() {
  // Sites cache the topology in a file. hwloc would take that for another machine's, and then
  // neither read nor set affinity masks. Its flag for this has no effect on such a file.
  if (std::getenv("HWLOC_XMLFILE") != nullptr)
    setenv("HWLOC_THISSYSTEM", "1", 0);
  hwloc_topology_t created = nullptr;
  if (hwloc_topology_init(&created) != 0)
    throw EnvironmentError("hwloc cannot start");
  hwloc_.reset(created, hwloc_topology_destroy);
  // Ranks in different cgroups must give a core the same number.
  hwloc_topology_set_flags(created, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  // This component would run on each CPU in turn, and disturb the ranks that are timing there.
  hwloc_topology_set_components(created, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (hwloc_topology_load(created) != 0)
    throw EnvironmentError("hwloc cannot discover this machine's CPUs");
}

std::string Topology::cpu_model() const {
  for (hwloc_obj_t object = hwloc_get_obj_by_type(hwloc_.get(), HWLOC_OBJ_PU, 0); object != nullptr;
       object = object->parent)
    if (char const *const model = hwloc_obj_get_info_by_name(object, "CPUModel"))
      return model;
  return {};
}

std::size_t Topology::l3_bytes() const {
  hwloc_obj const *const cache = hwloc_get_obj_by_type(hwloc_.get(), HWLOC_OBJ_L3CACHE, 0);
  return cache != nullptr ? cache->attr->cache.size : 0;
}

std::size_t Topology::cache_bytes(int threads) const {
  std::size_t bytes = 0;
  for (hwloc_obj_type_t const level : {HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE})
    for (int at = 0; at < std::min(threads, hwloc_get_nbobjs_by_type(hwloc_.get(), level)); ++at)
      bytes += hwloc_get_obj_by_type(hwloc_.get(), level, at)->attr->cache.size;
  return bytes;
}

std::vector<int> Topology::bound_cpus() const {
  auto const mask = empty_cpu_set();
  hwloc_get_cpubind(hwloc_.get(), mask.get(), HWLOC_CPUBIND_THREAD);
  std::vector<int> cpus;
  for (int cpu = -1; (cpu = hwloc_bitmap_next(mask.get(), cpu)) >= 0;)
    cpus.push_back(cpu);
  return cpus;
}

int Topology::usable_cpus() const {
  auto *const count = openmp<int()>("omp_get_num_procs");
  return count != nullptr ? count() : static_cast<int>(bound_cpus().size());
}

Cores Topology::own_cores() const {
  Cores cores;
  for (int const cpu : openmp_binds() ? cpus_of_places() : bound_cpus()) {
    hwloc_obj const *const thread = hwloc_get_pu_obj_by_os_index(hwloc_.get(), cpu);
    bool const has_core = thread != nullptr && thread->parent->type == HWLOC_OBJ_CORE;
    cores[has_core ? hwloc_bitmap_first(thread->parent->cpuset) : cpu].push_back(cpu);
  }
  return cores;
}

void Topology::bind_process(Cores const &cores) const {
  auto const mask = empty_cpu_set();
  for (auto const &[core, cpus] : cores)
    for (int const cpu : cpus)
      hwloc_bitmap_set(mask.get(), cpu);
  // The whole process, because a pthreads BLAS has started its threads already.
  hwloc_set_cpubind(hwloc_.get(), mask.get(), HWLOC_CPUBIND_PROCESS);
  auto *const set_threads = openmp<void(int)>("omp_set_num_threads");
  if (set_threads != nullptr && std::getenv("OMP_NUM_THREADS") == nullptr && !cores.empty())
    set_threads(hwloc_bitmap_weight(mask.get()));
}

Topology const &topology() {
  static Topology const discovered;
  return discovered;
}

bool openmp_binds() {
  auto *const policy = openmp<int()>("omp_get_proc_bind");
  return policy != nullptr && policy() != 0;
}

Cores part_of(Cores const &cores, int index, int parts) {
  if (cores.empty())
    return {};
  int const count = static_cast<int>(cores.size());
  // Equal parts keep the ranks' rates comparable. Spacing them evenly keeps most within a socket.
  auto const first =
      std::next(cores.begin(), parts > count ? index % count : index * count / parts);
  return {first, std::next(first, std::max(1, count / parts))};
}

std::string to_string(Cores const &cores) {
  std::string text;
  for (auto const &[core, cpus] : cores)
    text += (text.empty() ? "" : " ") + std::to_string(core);
  return text;
}

} // namespace tilemul::app
