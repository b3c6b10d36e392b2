#include <app/machine/sensors.hpp>
#include <app/support/process.hpp>

#include <gmock/gmock.h>

#include <unistd.h>

namespace tilemul::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::optional<app::Sensors> sensors_of(std::string const &uuid,
                                       char const *library = "libmock_nvml.so") {
  return app::Sensors::open(uuid, (build_tree() / "lib" / library).c_str());
}

TEST(Sensors, KeepWhatHappenedAtAnyTime) {
  for (char const *library : {"libmock_nvml.so", "libmock_new_nvml.so"}) {
    SCOPED_TRACE(library);
    app::Telemetry const hot =
        sensors_of("GPU-hot", library).value().watch([] { usleep(350'000); });
    EXPECT_EQ(hot.clock_mhz, 1410);
    EXPECT_EQ(hot.watts, 699.5);
    EXPECT_EQ(hot.celsius, 88);
    EXPECT_THAT(hot.throttled, ElementsAre("power cap", "thermal"));
  }
}

TEST(Sensors, GiveAMigSliceTheReadingsOfItsGpuButNotItsEnergy) {
  app::Sensors const slice = sensors_of("MIG-of-busy").value();
  EXPECT_EQ(slice.watch([] {}).watts, 699.5);
  EXPECT_FALSE(slice.has_energy_counter());
  EXPECT_TRUE(sensors_of("GPU-busy").value().has_energy_counter());
}

TEST(Sensors, InventNothing) {
  app::Telemetry const shy = sensors_of("GPU-shy").value().watch([] {});
  EXPECT_EQ(shy.clock_mhz, 1410);
  EXPECT_FALSE(shy.watts || shy.celsius);
  EXPECT_THAT(shy.throttled, IsEmpty());
  EXPECT_FALSE(sensors_of("GPU-gone"));
  EXPECT_FALSE(app::Sensors::open("GPU-hot", "libnothing.so"));
}

TEST(Sensors, StopWhenTheWorkThrows) {
  EXPECT_THROW(sensors_of("GPU-shy").value().watch([] { throw std::bad_alloc(); }), std::bad_alloc);
}

} // namespace
} // namespace tilemul::test
