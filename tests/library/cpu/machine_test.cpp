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
