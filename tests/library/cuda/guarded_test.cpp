// The guarded paths, split and residues, are right on any input: by themselves in the tiles that
// the guard certifies, and through the FP64 tensor cores in the others.

#include <library/cuda/forced.hpp>
#include <library/cuda/hostile_data.hpp>

#include <gmock/gmock.h>

namespace tilemul::test {
namespace {

class Guarded : public SubjectTest {
protected:
  template <class Body>
  void with_floating_type(Body const &body) {
    with_type([&](auto zero) {
      if constexpr (std::is_floating_point_v<detail::RealOf<decltype(zero)>>)
        body(zero);
    });
  }

  /// Checks the result, and returns the share of it that fell back.
  template <class T>
  double fallback_share(Call<T> const &call) const {
    auto const [result, plan] = run(GetParam().method, call);
    EXPECT_EQ(find_fault(call, result), "");
    EXPECT_EQ(plan.path, plan.fallback_share == 1 ? "dmma" : GetParam().method.forced->path);
    return plan.fallback_share;
  }
};

testing::Matcher<double> is_share_of(Fallback fallback) {
  using namespace testing;
  switch (fallback) {
  case Fallback::none: return Eq(0);
  case Fallback::some: return AllOf(Gt(0), Lt(1));
  case Fallback::all: return Eq(1);
  case Fallback::any: break;
  }
  return AllOf(Ge(0), Le(1));
}

TEST_P(Guarded, HostileDataIsRight) {
  with_floating_type([&](auto zero) {
    using T = decltype(zero);
    for (HostileData<T> const &data : hostile_data<T>()) {
      SCOPED_TRACE(data.name);
      Call<T> call = make_call<T>({Op::gemm, 40, 270, 400}, random_);
      call.beta = 2; // so that an entry which both paths wrote would show
      call.c.fill(0x1p-60F);
      data.change(call.a, call.b, random_);
      EXPECT_THAT(fallback_share(call), is_share_of(data.fallback));
    }
  });
}

TEST_P(Guarded, OneWildRowOfASymmetricProductCostsOnlyItsTiles) {
  with_floating_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::aah, 530, 530, 130}, random_);
    call.beta = 1;
    call.c.fill(1);
    call.a(529, 3) = poison<T>();
    Index const panels = detail::ceil_div(530, GetParam().method.forced->tile);
    EXPECT_DOUBLE_EQ(fallback_share(call), 2.0 / double(panels + 1)); // the last row of tiles
  });
}

TEST_P(Guarded, ATriangleFallsBackOnlyWhereItsRowsAreShort) {
  with_floating_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::gemm, 1024, 20, 1024}, random_);
    for (Index i = 0; i < call.a.rows(); ++i)
      for (Index p = i + 1; p < call.a.cols(); ++p)
        call.a(i, p) = 0;
    call.a(1023, 0) = call.b(0, 0) = 0x1p-30F; // or floats might need no rounding at all
    EXPECT_THAT(fallback_share(call), testing::AllOf(testing::Gt(0), testing::Le(0.25)));
  });
}

TEST_P(Guarded, ScatteredZerosDoNotStopSinglePrecision) {
  if (GetParam().method.forced->path != "split")
    GTEST_SKIP() << "residues has no proof for them";
  with_floating_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::gemm, 256, 20, 1024}, random_);
    call.a.generate([&] { return random_() % 5 == 0 ? random_value<T>(random_) : T(0); });
    call.a(0, 0) = call.b(1, 0) = 0x1p-30F;
    EXPECT_EQ(fallback_share(call), 0);
  });
}

// The spreads at which the guard gives up lie beyond those that the fewest moduli can serve.
TEST_P(Guarded, MoreModuliServeAWiderSpread) {
  if (GetParam().method.forced->path != "residues")
    GTEST_SKIP() << "split has one precision";
  with_floating_type([&](auto zero) {
    using T = decltype(zero);
    // One large entry takes the bits of all the others, and meets only zeros.
    for (int const lost_bits : {0, 5, 7, 12}) {
      Call<T> call = make_call<T>({Op::gemm, 30, 20, 1024}, random_);
      call.a(0, 0) = std::ldexp(12.0F, lost_bits);
      for (Index j = 0; j < call.b.cols(); ++j)
        call.b(0, j) = 0;
      EXPECT_EQ(fallback_share(call), lost_bits == 12 ? 1 : 0) << lost_bits;
    }
  });
}

TEST_P(Guarded, KMayPassWhatA32BitSumOfBytesHolds) {
  with_floating_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::gemm, 3, 5, 300'000}, random_);
    EXPECT_EQ(fallback_share(call), 0);
    // Equal terms have equal residues, whose sums never cancel.
    if (GetParam().method.forced->path == "residues") {
      call.a.fill(1);
      call.b.fill(-119);
      EXPECT_EQ(fallback_share(call), 0);
    }
  });
}

TEST_P(Guarded, ThePartsOfAComplexRowMayDifferInScale) {
  with_floating_type([&](auto zero) {
    using T = decltype(zero);
    if constexpr (detail::is_complex<T>) {
      Call<T> call = make_call<T>({Op::gemm, 70, 90, 500}, random_);
      for (Index p = 0; p < call.a.cols(); ++p)
        call.a(69, p).im *= 0x1p-30F;
      EXPECT_EQ(fallback_share(call), 0);
    } else {
      GTEST_SKIP() << "the type is real";
    }
  });
}

std::vector<Subject> guarded_subjects() {
  std::vector<Subject> all;
  for (detail::Signature const &signature : detail::signatures)
    for (char const *const path : {"split", "residues"})
      for (Subject const &subject : forced_subjects_of(path, signature.type))
        all.push_back(subject);
  return all;
}

INSTANTIATE_TEST_SUITE_P(Forced, Guarded, testing::ValuesIn(guarded_subjects()), subject_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Guarded);

} // namespace
} // namespace tilemul::test
