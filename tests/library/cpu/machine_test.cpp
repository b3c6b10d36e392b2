#include <tilemul/cpu/machine.hpp>

#include <gmock/gmock.h>

#include <algorithm>

namespace tilemul::detail::cpu {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Machine, TheDefaultIsTheFirstIsaThatRuns) {
  std::vector<Isa> const isas = known_isas();
  auto const runs = [](Isa const &isa) { return isa.microkernels != nullptr; };
  EXPECT_EQ(choose_isa("").name, std::find_if(isas.begin(), isas.end(), runs)->name);
}

TEST(Machine, AnIsaIsNamedInAnyCase) { EXPECT_EQ(choose_isa("Generic").name, "generic"); }

TEST(Machine, OnlyAnEnginesNameForcesItAndAnIsasNameLeavesNone) {
  EXPECT_FALSE(choose_engines("").are_forced);
  EXPECT_TRUE(choose_engines("AMX").are_forced);
  EXPECT_EQ(choose_engines("amx").fastest_first, choose_engines("").fastest_first);
  EXPECT_THAT(choose_engines("vnni").fastest_first,
              testing::ElementsAre(choose_engines("").fastest_first[1], nullptr));
  EXPECT_THAT(choose_engines("avx512").fastest_first, testing::Each(nullptr));
}

TEST(Machine, AnEngineComesWithAvx512OrIsRefused) {
  for (char const *const name : {"amx", "vnni"})
    if (choose_engines(name).fastest_first[0])
      EXPECT_EQ(choose_isa(name).name, "avx512");
    else
      EXPECT_THAT([&] { choose_isa(name); },
                  ThrowsMessage<std::invalid_argument>(HasSubstr("does not support")));
}

TEST(Machine, AnUnknownIsaListsThoseThatRun) {
  EXPECT_THAT([] { choose_isa("sse9"); }, ThrowsMessage<std::invalid_argument>(AllOf(
                                              HasSubstr("TILEMUL_ISA is 'sse9'"),
                                              HasSubstr("not a known"), HasSubstr("generic"))));
}

TEST(Machine, AnIsaOfAnotherCpuIsRefused) {
  // No CPU has both.
  auto const choose_both = [] {
    choose_isa("avx2");
    choose_isa("neon");
  };
  EXPECT_THAT(choose_both, ThrowsMessage<std::invalid_argument>(HasSubstr("does not support")));
}

} // namespace
} // namespace tilemul::detail::cpu
