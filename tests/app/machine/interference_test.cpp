#include <app/machine/interference.hpp>
#include <app/support/process.hpp>

#include <gmock/gmock.h>

#include <thread>

namespace tilemul::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class MadeUpSystem : public testing::Test {
protected:
  void put(std::string const &file, std::string const &content) const {
    std::filesystem::create_directories((root.path() / file).parent_path());
    write_file(root / file, content);
  }

  TemporaryFolder root;
  app::Interference watcher{nullptr, root.path()};
};

TEST_F(MadeUpSystem, SilenceIsNoInterference) {
  watcher.watch([] { std::this_thread::sleep_for(1ms); });
  EXPECT_EQ(watcher.describe(), "");
}

TEST_F(MadeUpSystem, OnlyWaitingDuringTheWorkCounts) {
  put("proc/self/task/7/schedstat", "1 900000000000 1");
  watcher.watch([] { std::this_thread::sleep_for(1ms); });
  EXPECT_EQ(watcher.lost_share(), 0);
  watcher.watch([&] { put("proc/self/task/7/schedstat", "1 900050000000 1001"); });
  EXPECT_EQ(watcher.lost_share(), 0) << "50 us is an ordinary wake-up";
  watcher.watch([&] {
    put("proc/self/task/8/schedstat", "1 900000000000 1");
    std::this_thread::sleep_for(std::chrono::duration<double>(watcher.seconds()));
  });
  EXPECT_THAT(watcher.describe(), HasSubstr("a thread waited for a CPU"));
}

TEST_F(MadeUpSystem, AHotCpuIsNamed) {
  watcher.watch([&] {
    for (unsigned cpu = 0; cpu < std::thread::hardware_concurrency(); ++cpu)
      put("sys/devices/system/cpu/cpu" + std::to_string(cpu) +
              "/thermal_throttle/package_throttle_count",
          "3");
  });
  EXPECT_EQ(watcher.describe(), "the CPU was throttled (thermal)");
}

TEST_F(MadeUpSystem, AHotGpuIsNamedButItsPowerCapIsNot) {
  auto const gpu =
      app::Sensors::open("GPU-sagging", (build_tree() / "lib/libmock_nvml.so").c_str());
  app::Interference on_gpu(&gpu.value(), root.path());
  on_gpu.watch([] {});
  EXPECT_EQ(on_gpu.describe(), "the GPU was throttled (thermal)");
}

} // namespace
} // namespace tilemul::test
