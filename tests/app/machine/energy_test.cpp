#include <app/compare/support.hpp>
#include <app/machine/sensors.hpp>

#include <chrono>
#include <thread>

namespace tilemul::test {
namespace {

using app::Sensors;

std::optional<Sensors> mock_meter(std::string const &uuid) {
  return Sensors::open(uuid, (build_tree() / "lib/libmock_nvml.so").c_str());
}

auto pause(int milliseconds) {
  return [=] { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); };
}

TEST(Energy, ReadsTheGpuWithTheGivenUuid) {
  EXPECT_NEAR(mock_meter("GPU-busy").value().watts_during(pause(1000)).value(), 400, 80);
}

TEST(Energy, GivesNothingForAWindowTooShortForTheCounter) {
  EXPECT_FALSE(mock_meter("GPU-busy").value().watts_during(pause(20)));
}

TEST(Energy, IsAbsentWithoutTheLibraryTheGpuOrItsCounter) {
  EXPECT_FALSE(Sensors::open("GPU-busy", "libabsent.so"));
  EXPECT_FALSE(mock_meter("GPU-unknown"));
  EXPECT_FALSE(mock_meter("GPU-old").value().has_energy_counter());
  EXPECT_TRUE(mock_meter("GPU-busy").value().has_energy_counter());
}

TEST(Energy, LetsAFailureOfTheWorkThrough) {
  EXPECT_THROW(mock_meter("GPU-idle").value().watts_during([] { throw std::range_error("work"); }),
               std::range_error);
}

TEST(Energy, IsRecordedOnARealGpu) {
  if (run_tilemul({"info"}).out.find("from NVML") == std::string::npos)
    GTEST_SKIP() << "there is no GPU with an energy counter";
  Compared const result = compare("--backend cuda --op gemm --kernel tuned --min-time 0.2");
  CaseRecord const &record = result.run.cases.at(0);
  double const watts = record.joules.value() / record.seconds.value();
  EXPECT_TRUE(watts > 5 && watts < 2000) << watts;
  EXPECT_THAT(result.run.record.gpu_uuid, testing::StartsWith("GPU-"));
}

} // namespace
} // namespace tilemul::test
