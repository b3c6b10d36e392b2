// Ceilings on a made-up GPU whose peaks are known.

#include <app/compare/support.hpp>
#include <app/study/ceilings.hpp>

#include <thread>

namespace tilemul::app {
namespace {

template <class T>
struct MadeUpOperations : Operations<T> {
  std::string obstacle(Kernel) const override { return {}; }
  Plan multiply(Problem<T> const &, Options const &) override { return {}; }
  Plan offload(Problem<T> const &, OffloadOptions const &, Trace *) override { return {}; }
  bool cublas(Problem<T> const &) override { return false; }
  void kokkosblas(Problem<T> const &, Layout) override {}
  std::string_view kokkosblas_path(Problem<T> const &, Layout) override { return {}; }
  void generate(BatchRef<T> const &, Generator const &) override {}
  void poison(BatchRef<T> const &, Expectation<T> const &) override {}
  Deviation compare(BatchRef<T const> const &, Expectation<T> const &) override { return {}; }
  Spin spin(Index steps) override { return {1e3 * steps, 1e3 * steps / (gflops * 1e9)}; }
  double gflops = 100;
};

struct MadeUpGpu : Backend {
  std::string_view name() const override { return "cuda"; }
  std::optional<Gpu> const &gpu() const override { return device; }
  int default_threads() const override { return 0; }
  bool has_thread_choice() const override { return false; }
  void use_threads(int) override {}
  std::size_t available_memory() const override { return std::size_t{1} << 40; }
  std::shared_ptr<void> allocate(std::size_t) override { return nullptr; }
  void upload(void *, void const *, std::size_t) override {}
  void download(void *, void const *, std::size_t) override {}
  void stream(double *, double const *, Index) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
  Spin spin_tensor_cores(Units units, Index steps) override {
    std::map<Units, double> const gflops{{Units::fp64_mma, 200},
                                         {Units::fp16_mma, 2000},
                                         {Units::fp16_wgmma, 3000},
                                         {Units::int8_mma, 4000},
                                         {Units::int8_wgmma, 3000}};
    return {1e3 * steps, 1e3 * steps / (gflops.at(units) * 1e9)};
  }
  AnyOperations &operations(ScalarType type) override {
    return *with_scalar(type, [&](auto zero) -> AnyOperations * {
      return &std::get<MadeUpOperations<OutputOf<decltype(zero)>>>(each);
    });
  }

  std::optional<Gpu> device = Gpu{"", "", "", "", "", 0, 50'000'000};
  std::tuple<MadeUpOperations<scalars::f32>, MadeUpOperations<scalars::f64>,
             MadeUpOperations<scalars::i32>, MadeUpOperations<scalars::cf32>,
             MadeUpOperations<scalars::cf64>>
      each;
};

class Ceiling : public testing::Test {
protected:
  CaseRecord rated(std::string const &kernel, std::string const &path, double gflops,
                   Input const &input = {Op::gemm, ScalarType::f64, Init::random, {99, 99, 99}}) {
    CaseRecord record = test::timed("cuda", kernel, 1, 1);
    record.what.input = input;
    record.path = path;
    record.gflops = gflops;
    ceilings.prepare(gpu, record.what);
    ceilings.add_to(gpu, record);
    return record;
  }

  static double ceiling_of(CaseRecord const &record) {
    return std::round(record.ceiling.value_or(-1));
  }

  MadeUpGpu gpu;
  Ceilings ceilings;
};

TEST_F(Ceiling, IsThatOfTheUnitsThatThePathUses) {
  EXPECT_EQ(ceiling_of(rated("blocked", "blocked", 50)), 100);
  EXPECT_EQ(ceiling_of(rated("tuned", "streaming", 50)), 100);
  EXPECT_EQ(ceiling_of(rated("tuned", "dmma", 150)), 200);
  EXPECT_EQ(ceiling_of(rated("kokkosblas", "cublas loop", 50)), 200);
  EXPECT_EQ(ceiling_of(rated("kokkosblas", "cublas", 50)), 200);
  EXPECT_EQ(ceiling_of(rated("kokkosblas", "native", 50)), 100);
  EXPECT_EQ(ceiling_of(rated("split", "split", 500)), 1000);
  EXPECT_EQ(ceiling_of(rated("tuned", "limbs", 50)), 300);
  Input const ones{Op::gemm, ScalarType::f64, Init::constant, {99, 99, 10}};
  EXPECT_EQ(ceiling_of(rated("split", "residues", 50, ones)), std::round(3000.0 / 14));
  Input const complex{Op::gemm, ScalarType::cf64, Init::random, {99, 99, 10}};
  EXPECT_EQ(ceiling_of(rated("split", "residues", 50, complex)), std::round(3000.0 * 4 / 30));
  EXPECT_FALSE(rated("tuned", "dmma", 150).peak_gflops) << "that is the vector units' peak";
}

TEST_F(Ceiling, IsThatOfTheFastestTensorCoresForCublasOnANarrowType) {
  Input const bf16{Op::gemm, ScalarType::bf16, Init::random, {99, 99, 99}};
  Input const i8{Op::gemm, ScalarType::i8, Init::random, {99, 99, 99}};
  EXPECT_EQ(ceiling_of(rated("kokkosblas", "cublas direct", 500, bf16)), 3000);
  EXPECT_EQ(ceiling_of(rated("kokkosblas", "cublas direct", 500, i8)), 4000);
  EXPECT_EQ(ceiling_of(rated("kokkosblas", "cublas widened", 50, bf16)), 100);
  EXPECT_EQ(ceiling_of(rated("blocked", "blocked", 50, i8)), 100);
}

TEST_F(Ceiling, IsUnknownOnTheMatrixUnitsOfACpu) {
  Input const i32{Op::gemm, ScalarType::i32, Init::random, {99, 99, 99}};
  for (char const *const path : {"amx", "vnni"})
    for (double const gflops : {50, 900}) {
      CaseRecord const record = rated("tuned", path, gflops, i32);
      EXPECT_FALSE(record.ceiling);
      EXPECT_EQ(std::round(record.peak_gflops.value()), 100);
    }
  EXPECT_EQ(ceiling_of(rated("blocked", "blocked", 50, i32)), 100);
}

TEST_F(Ceiling, CountsOnlyTheTriangleThatIsComputed) {
  Input const aat{Op::aat, ScalarType::f32, Init::random, {99, 99, 10}};
  EXPECT_EQ(ceiling_of(rated("tiled", "tiled", 150, aat)), 198);
  EXPECT_EQ(ceiling_of(rated("naive", "naive", 50, aat)), 100);
  EXPECT_EQ(ceiling_of(rated("kokkosblas", "cublas", 50, aat)), 100);
}

TEST_F(Ceiling, IsTheBandwidthForAThinProductThatNoCacheHolds) {
  Input const thin{Op::gemm, ScalarType::f64, Init::random, {1, 1, 100'000'000}};
  CaseRecord const record = rated("naive", "naive", 1e-3, thin);
  EXPECT_EQ(record.ceiling_of, "bandwidth");
  EXPECT_NEAR(record.ceiling.value(), record.bandwidth.value() * 2e8 / (16e8 - 5e7), 1e-6);
  double const faster = 1.2 * *record.ceiling;
  EXPECT_DOUBLE_EQ(rated("naive", "naive", faster, thin).ceiling.value(), faster);
  EXPECT_FALSE(rated("naive", "naive", 90, thin).bandwidth) << "it was measured wrongly";
}

TEST_F(Ceiling, CountsTheBytesOfEveryMatrixInABatch) {
  Input const batch{Op::gemm, ScalarType::f64, Init::random, {2, 2, 2}, 1, 0, 10'000'000};
  CaseRecord const record = rated("tuned", "streaming", 1e-3, batch);
  EXPECT_EQ(record.ceiling_of, "bandwidth");
  EXPECT_NEAR(record.ceiling.value(), record.bandwidth.value() * 16e7 / (96e7 - 5e7), 1e-6);
}

TEST_F(Ceiling, IsNeverBelowARateThatWasReached) {
  EXPECT_EQ(ceiling_of(rated("naive", "naive", 105)), 105);
  EXPECT_EQ(ceiling_of(rated("naive", "naive", 10)), 105);
  CaseRecord const beyond = rated("naive", "naive", 150);
  EXPECT_FALSE(beyond.ceiling || beyond.peak_gflops);
  EXPECT_FALSE(rated("naive", "naive", 10).ceiling);
  std::get<1>(gpu.each).gflops = 160; // the disturbance has passed
  EXPECT_EQ(ceiling_of(rated("naive", "naive", 150)), 160);
}

} // namespace
} // namespace tilemul::app
