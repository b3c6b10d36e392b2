#pragma once

#include <app/compare/support.hpp>
#include <app/results/jsonl.hpp>

namespace tilemul::test {

/// A product whose f32 result is the only matrix of its size, and takes faulty_node's flips.
inline std::string const small_product = " --backend serial --type f32 --size 48x40x32";

/// Shell commands that load faulty_node.cpp with the settings.
inline std::string faulty(std::string const &settings) {
  std::string const tool = build_tree() / "lib/libfaulty_node.so";
  return "export KOKKOS_PROFILE_LIBRARY='" + tool + "' FAULT_BYTES=7680 " + settings;
}

inline std::string last_line(Outcome const &outcome) {
  return outcome.out.empty() ? "" : lines_of(outcome.out).back();
}

/// Runs the program in a folder of its own.
class InFolder : public testing::Test {
protected:
  Outcome run(std::string const &line, std::string const &shell_setup = "") const {
    return run_tilemul(arguments(line),
                       {"", "cd '" + folder_.path().string() + "'\n" + shell_setup});
  }

  app::Run saved() const {
    std::vector<app::Run> const runs = app::read_runs({folder_ / "r.jsonl"});
    EXPECT_EQ(runs.size(), 1U);
    return runs.back();
  }

  TemporaryFolder folder_;
};

} // namespace tilemul::test
