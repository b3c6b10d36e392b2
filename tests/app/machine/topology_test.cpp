#include <app/machine/host.hpp>
#include <app/machine/topology.hpp>
#include <app/support/process.hpp>

#include <gmock/gmock.h>

#include <hwloc.h>
#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <future>

namespace tilemul::test {
namespace {

app::Topology made_up(char const *description) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  app::Topology topology;
  unsetenv("HWLOC_SYNTHETIC");
  return topology;
}

/// This machine, read from an XML file as on a site that caches its topology.
app::Topology cached() {
  std::string const file = testing::TempDir() + "topology-" + std::to_string(getpid()) + ".xml";
  hwloc_topology_t machine = nullptr;
  hwloc_topology_init(&machine);
  hwloc_topology_load(machine);
  EXPECT_EQ(hwloc_topology_export_xml(machine, file.c_str(), 0), 0);
  hwloc_topology_destroy(machine);

  setenv("HWLOC_XMLFILE", file.c_str(), 1);
  app::Topology topology;
  unsetenv("HWLOC_XMLFILE");
  unsetenv("HWLOC_THISSYSTEM");
  std::remove(file.c_str());
  return topology;
}

std::vector<int> affinity() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &mask))
      cpus.push_back(cpu);
  return cpus;
}

TEST(Topology, GroupsHardwareThreadsByCore) {
  if (app::openmp_binds())
    GTEST_SKIP() << "OpenMP's places take the place of the affinity mask";
  EXPECT_EQ(made_up("package:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)").own_cores(),
            (app::Cores{{0, {0, 4}}, {1, {1, 5}}, {2, {2, 6}}, {3, {3, 7}}}));
  EXPECT_EQ(made_up("pu:2").own_cores(), (app::Cores{{0, {0}}, {1, {1}}}));
}

TEST(Topology, GivesTheSizeOfOneCache) {
  EXPECT_EQ(made_up("package:2 l3:1(size=1048576) core:2 pu:1").l3_bytes(), 1048576U);
  EXPECT_EQ(made_up("core:2 pu:1").l3_bytes(), 0U);
}

TEST(Topology, NamesTheCpuAsTheKernelDoes) {
  std::string const cpuinfo = read_file("/proc/cpuinfo");
  if (cpuinfo.find("model name") == std::string::npos)
    GTEST_SKIP() << "the kernel names no model";
  EXPECT_THAT(cpuinfo, testing::HasSubstr("model name\t: " + app::describe_host().cpu + "\n"));
}

TEST(Topology, BindsThreadsThatRunAlready) {
  std::vector<int> const before = affinity();
  EXPECT_EQ(app::topology().bound_cpus(), before);
  std::promise<void> bound;
  auto other_thread = std::async(std::launch::async, [&] {
    bound.get_future().wait();
    return affinity();
  });
  app::topology().bind_process({{0, {before.back()}}});
  bound.set_value();
  EXPECT_THAT(other_thread.get(), testing::ElementsAre(before.back()));
  app::topology().bind_process({{0, before}});
  EXPECT_EQ(affinity(), before);
}

TEST(Topology, FromAFileStillSetsAndReadsTheMask) {
  std::vector<int> const before = affinity();
  if (before.size() < 2)
    GTEST_SKIP() << "a mask of one CPU cannot be narrowed";
  app::Topology const topology = cached();
  topology.bind_process({{0, {before.back()}}});
  EXPECT_THAT(affinity(), testing::ElementsAre(before.back()));
  EXPECT_THAT(topology.bound_cpus(), testing::ElementsAre(before.back()));
  topology.bind_process({{0, before}});
}

TEST(Cores, AreDividedEquallyAndKeepTheirSiblings) {
  app::Cores const five{{0, {0, 5}}, {1, {1, 6}}, {2, {2, 7}}, {3, {3, 8}}, {4, {4, 9}}};
  EXPECT_EQ(app::part_of(five, 0, 2), (app::Cores{{0, {0, 5}}, {1, {1, 6}}}));
  EXPECT_EQ(app::part_of(five, 1, 2), (app::Cores{{2, {2, 7}}, {3, {3, 8}}}));
  EXPECT_EQ(app::part_of(five, 4, 5), (app::Cores{{4, {4, 9}}}));
  EXPECT_EQ(app::part_of(five, 6, 7), (app::Cores{{1, {1, 6}}}));
}

} // namespace
} // namespace tilemul::test
