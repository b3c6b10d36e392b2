// Plants faults in products on every backend, a GPU too, and sees them caught.

#include <app/backends/runtime.hpp>
#include <app/compare/support.hpp>
#include <app/validation/reference.hpp>

namespace tilemul::app {
namespace {

using testing::HasSubstr;

class KokkosEnvironment : public testing::Environment {
public:
  void SetUp() override { runtime.emplace(std::vector<std::string>{}); }
  void TearDown() override { runtime.reset(); }
  static inline std::optional<Runtime> runtime;
};

auto const *const environment = testing::AddGlobalTestEnvironment(new KokkosEnvironment);

Backend &ready(std::string const &name) {
  Backend &backend = KokkosEnvironment::runtime->backend(name);
  backend.use_threads(backend.default_threads());
  return backend;
}

template <class T>
constexpr ScalarType type_of = detail::SignatureOf<T>::type;

/// A poisoned C, ready to be multiplied into.
template <class T>
struct Trial {
  Trial(Backend &on, Op op, Shape shape, Storage storage = {}, Init init = Init::random,
        Index panel = default_panel_entries)
      : backend(on), input{op, type_of<T>, init, shape}, operands(backend, input, storage),
        reference(backend, input, Generators(input, 7), panel), problem(operands.problem()) {
    operands.generate(backend, Generators(input, 7));
    reference.poison(backend, problem.c);
  }

  void multiply(Problem<T> const &part, Kernel kernel = Kernel::tuned) const {
    backend.on<T>().multiply(part, {kernel});
  }

  T get(T const &entry) const {
    T value{};
    backend.download(&value, &entry, sizeof value);
    return value;
  }

  void set(T const &entry, T value) const {
    backend.upload(const_cast<T *>(&entry), &value, sizeof value);
  }

  Verdict judge() { return reference.judge(backend, problem.c.as_const()); }

  Backend &backend;
  Input input;
  Operands<T> operands;
  Reference<T> reference;
  Problem<T> problem;
};

class Validation : public testing::TestWithParam<std::string> {
protected:
  template <class Body>
  void for_each_type_and_op(Body const &body) {
    for (ScalarType const type : {ScalarType::f32, ScalarType::f64, ScalarType::i32})
      for (Op const op : {Op::gemm, Op::aat}) {
        SCOPED_TRACE(std::string(name(op)) + " " + std::string(name(type)));
        with_scalar(type, [&](auto zero) { body(zero, op); });
      }
  }

  Backend &backend = ready(GetParam());
  Shape const ragged{67, 67, 129};
};

TEST_P(Validation, FindsOneCorruptedEntryAndNamesIt) {
  for_each_type_and_op([&](auto zero, Op op) {
    using T = decltype(zero);
    for (Layout const layout : {Layout::row, Layout::col, Layout::strided}) {
      Trial<T> trial(backend, op, ragged, {layout, Trans::tn});
      trial.multiply(trial.problem);
      ASSERT_EQ(trial.judge().status, Status::ok);
      T const slight = std::is_integral_v<T> ? 1 : sizeof(T) == 4 ? 1e-3 : 1e-11;
      trial.set(trial.problem.c(41, 13), trial.get(trial.problem.c(41, 13)) + slight);
      Verdict const verdict = trial.judge();
      EXPECT_EQ(verdict.status, Status::wrong);
      EXPECT_GT(verdict.deviation.error_ratio, 1);
      EXPECT_THAT(verdict.reason, HasSubstr("(41, 13)"));
    }
  });
}

TEST_P(Validation, FindsAnUnwrittenEntry) {
  for_each_type_and_op([&](auto zero, Op op) {
    for (Init const init : {Init::random, Init::constant}) {
      Trial<decltype(zero)> trial(backend, op, ragged, {}, init);
      auto const poison = trial.get(trial.problem.c(5, 60));
      trial.multiply(trial.problem);
      ASSERT_EQ(trial.judge().status, Status::ok);
      trial.set(trial.problem.c(5, 60), poison);
      EXPECT_EQ(trial.judge().status, Status::wrong);
    }
  });
}

TEST_P(Validation, PassesSequentialSumsAndFindsADroppedTermAtAnyDepth) {
  for_each_type_and_op([&](auto zero, Op op) {
    for (Index const k : {8, 1000, 262'144}) {
      Trial<decltype(zero)> trial(backend, op, {6, 6, k});
      trial.multiply(trial.problem, Kernel::naive);
      EXPECT_EQ(trial.judge().status, Status::ok) << k;
      trial.multiply(trial.operands.corner({6, 6, k - 1}));
      EXPECT_EQ(trial.judge().status, Status::wrong) << k;
    }
  });
}

TEST_P(Validation, FindsTf32PassedOffAsF32) {
  for (Op const op : {Op::gemm, Op::aat})
    for (Index const k : {8, 1000, 16'384}) {
      Trial<float> trial(backend, op, {32, 32, k});
      for (float const *const factor : {trial.problem.a.data, trial.problem.b.data}) {
        std::vector<std::uint32_t> bits(32 * k);
        backend.download(bits.data(), factor, bits.size() * sizeof(float));
        for (std::uint32_t &entry : bits)
          entry = (entry + 0x1000) & ~0x1fffU;
        backend.upload(const_cast<float *>(factor), bits.data(), bits.size() * sizeof(float));
      }
      trial.multiply(trial.problem);
      EXPECT_EQ(trial.judge().status, Status::wrong) << name(op) << " " << k;
    }
}

TEST_P(Validation, NeverPassesNanOrInfinity) {
  for (double const special : {NAN, INFINITY, -INFINITY}) {
    Trial<double> trial(backend, Op::gemm, {3, 5000, 2});
    trial.multiply(trial.problem);
    trial.set(trial.problem.c(1, 4500), special);
    EXPECT_EQ(trial.judge().status, Status::wrong) << special;
  }
}

TEST_P(Validation, AssemblesTheReferenceFromPanels) {
  for_each_type_and_op([&](auto zero, Op op) {
    for (Index const panel : {67 * 3, 67 * 50}) {
      Trial<decltype(zero)> trial(backend, op, ragged, {}, Init::random, panel);
      trial.multiply(trial.problem);
      EXPECT_EQ(trial.judge().status, Status::ok) << panel;
    }
  });
}

TEST_P(Validation, OneReferenceServesEveryBackendAndStorage) {
  Trial<float> first(backend, Op::gemm, {33, 45, 21});
  for (std::string const &other : backend_names())
    for (Layout const layout : {Layout::row, Layout::col, Layout::mixed, Layout::strided})
      for (Trans const trans : {Trans::nn, Trans::nt, Trans::tn, Trans::tt}) {
        Trial<float> trial(ready(other), Op::gemm, {33, 45, 21}, {layout, trans});
        trial.multiply(trial.problem);
        EXPECT_EQ(first.reference.judge(trial.backend, trial.problem.c.as_const()).status,
                  Status::ok);
      }
}

TEST_P(Validation, LaysMatricesOutAsTheFlagsSay) {
  auto const strides = [&](Layout layout, Trans trans) {
    Problem<float> const x =
        Operands<float>(backend, {Op::gemm, {}, {}, {3, 5, 7}}, {layout, trans}).problem();
    return std::vector{x.a.row_stride, x.a.col_stride, x.b.row_stride,
                       x.b.col_stride, x.c.row_stride, x.c.col_stride};
  };
  using testing::ElementsAre;
  EXPECT_THAT(strides(Layout::row, Trans::nn), ElementsAre(7, 1, 5, 1, 5, 1));
  EXPECT_THAT(strides(Layout::row, Trans::tn), ElementsAre(1, 3, 5, 1, 5, 1));
  EXPECT_THAT(strides(Layout::col, Trans::nt), ElementsAre(1, 3, 5, 1, 1, 3));
  EXPECT_THAT(strides(Layout::mixed, Trans::nn), ElementsAre(7, 1, 1, 7, 5, 1));
  EXPECT_THAT(strides(Layout::strided, Trans::nn), ElementsAre(14, 2, 10, 2, 10, 2));
}

TEST_P(Validation, ReachesEntriesBeyond32BitOffsets) {
  constexpr Index edge = 47'000;
  if (backend.on_host() || backend.available_memory() < 10e9)
    GTEST_SKIP() << "it needs a GPU with 10 GB free";
  Trial<std::uint32_t> trial(backend, Op::gemm, {edge, edge, 2}, {}, Init::constant);
  trial.multiply(trial.problem);
  ASSERT_EQ(trial.judge().status, Status::ok);
  trial.set(trial.problem.c(edge - 2, 9), 0);
  EXPECT_THAT(trial.judge().reason, HasSubstr("(46998, 9)"));
}

INSTANTIATE_TEST_SUITE_P(, Validation, testing::ValuesIn(backend_names()),
                         [](auto const &backend) { return backend.param; });

TEST(Generator, FillsTheOpenIntervalAndFollowsTheSeed) {
  Input const input{Op::gemm, ScalarType::f32, Init::random, {}};
  Generators const generators(input, 1);
  float least = 0;
  float most = 0;
  for (Index i = 0; i < 10'000; ++i) {
    least = std::min(least, generators.a.at<float>(i, i % 7));
    most = std::max(most, generators.a.at<float>(i, i % 7));
    ASSERT_EQ(generators.a.at<double>(i, 3), generators.a.at<float>(i, 3));
  }
  EXPECT_TRUE(least > -1 && least < -0.99 && most > 0.99 && most < 1);
  EXPECT_NE(generators.a.at<float>(2, 3), generators.b.at<float>(2, 3));
  EXPECT_NE(generators.a.at<float>(2, 3), Generators(input, 2).a.at<float>(2, 3));
}

} // namespace
} // namespace tilemul::app
