#pragma once

#include <app/results/records.hpp>
#include <app/support/process.hpp>

#include <gmock/gmock.h>

namespace tilemul::test {

using app::CaseRecord;
using app::Status;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Splits at spaces.
std::vector<std::string> arguments(std::string const &line);

struct Compared : Outcome {
  app::Run run; // as saved; empty if nothing was
  std::string last_line;
};

/// Runs compare with the flags and --wide, sampling once unless they say otherwise, and reads its
/// results.
Compared compare(std::string const &flags, std::string const &shell_setup = "");

/// The backends in the program's build, the fastest first.
std::vector<std::string> const &built_backends();
bool has_backend(std::string const &name);

/// A made-up case that passed: gemm, f32, with one thread on the host and none on cuda.
CaseRecord timed(std::string const &backend, std::string const &kernel, app::Index size,
                 double seconds);
app::Run run_of(app::Cases const &cases, std::string const &host = "node1");
/// Returns the path.
std::string save(app::Run const &run, std::string const &path);

std::size_t occurrences(std::string const &text, std::string const &part);
bool is_installed(std::string const &program);

} // namespace tilemul::test
