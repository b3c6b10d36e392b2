#include <app/machine/memory.hpp>
#include <app/support/process.hpp>

#include <gmock/gmock.h>

namespace tilemul::test {
namespace {

class AvailableMemory : public testing::Test {
protected:
  AvailableMemory() { put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"); }
  void put(std::string const &file, std::string const &text) { write_file(root_ / file, text); }
  app::AvailableMemory available() const { return app::available_host_memory(root_.path()); }

private:
  TemporaryFolder root_;
};

TEST_F(AvailableMemory, IsTheMachinesWithoutALimit) {
  put("proc/self/cgroup", "0::/user\n");
  put("sys/fs/cgroup/user/memory.max", "max\n");
  EXPECT_EQ(available().bytes, 8000 * 1024);
}

TEST_F(AvailableMemory, HeedsAJobsCgroupAboveTheTasksAndCountsCachedFilesAsFree) {
  put("proc/self/cgroup", "0::/job/step/task\n");
  put("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  put("sys/fs/cgroup/job/memory.max", "5000\n");
  put("sys/fs/cgroup/job/memory.current", "4000\n");
  put("sys/fs/cgroup/job/memory.stat", "anon 1000\nactive_file 2000\ninactive_file 1000\n");
  EXPECT_EQ(available().bytes, 4000);
  EXPECT_EQ(available().limited_by, "the cgroup's memory limit");
}

TEST_F(AvailableMemory, HeedsCgroupsOfVersion1) {
  put("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n0::/\n");
  put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  put("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "3000\n");
  put("sys/fs/cgroup/memory/job/memory.stat", "total_inactive_file 500\n");
  EXPECT_EQ(available().bytes, 2500);
}

} // namespace
} // namespace tilemul::test
