// Options that a kernel cannot honour are refused with the limit.

#include <library/support/subjects.hpp>

#include <gmock/gmock.h>

namespace tilemul::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class OptionsOn : public testing::TestWithParam<std::string> {
protected:
  template <class T = float>
  static Plan plan_for(Options const &options) {
    Random random(1);
    return run({GetParam(), options}, make_call<T>({Op::gemm, 5, 6, 7}, random)).plan;
  }

  template <class T = float>
  static std::string refusal(Options const &options) {
    try {
      plan_for<T>(options);
    } catch (std::invalid_argument const &error) {
      return error.what();
    }
    return "accepted";
  }
};

TEST_P(OptionsOn, TheTileAndBlockAskedForAreUsed) {
  EXPECT_EQ(to_string(plan_for({Kernel::tiled, Fill::full, 12})), "tiled, tile 12");
  EXPECT_EQ(to_string(plan_for({Kernel::blocked, Fill::full, 64, 4, 8})),
            "blocked, tile 64, block 4x8");
  EXPECT_EQ(plan_for({Kernel::blocked, Fill::full, 32}).tile, 32);
  EXPECT_EQ(plan_for({Kernel::blocked, Fill::full, 0, 2, 2}).block_rows, 2);
}

TEST_P(OptionsOn, ATileTooLargeNamesTheLimit) {
  char const *const resource = is_host(GetParam()) ? "scratch" : "threads";
  for (int const tile : {256, std::numeric_limits<int>::max()})
    EXPECT_THAT(refusal({Kernel::tiled, Fill::full, tile}),
                AllOf(HasSubstr("tile " + std::to_string(tile)), HasSubstr(resource),
                      HasSubstr("the limit on " + GetParam())));
}

TEST_P(OptionsOn, AnUnknownBlockListsTheKnownOnes) {
  EXPECT_THAT(refusal({Kernel::blocked, Fill::full, 48, 3, 5}),
              AllOf(HasSubstr("no tile 48 with block 3x5"), HasSubstr("tile 128 with block 8x8")));
}

TEST_P(OptionsOn, SplitIsRefusedWhereItCannotRun) {
  EXPECT_THAT(refusal<std::uint32_t>({Kernel::split}), HasSubstr("cf64 only"));
  if (GetParam() != "Cuda") {
    EXPECT_THAT(refusal({Kernel::split}), HasSubstr("Hopper"));
  }
}

INSTANTIATE_TEST_SUITE_P(Spaces, OptionsOn, testing::ValuesIn(spaces()),
                         [](auto const &space) { return space.param; });

} // namespace
} // namespace tilemul::test
