#pragma once

// Death tests give each case a new process, with a library that has not been called yet.

#include <gtest/gtest.h>

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilemul::test {

/// Expects `body` to return true on three threads, having written what `log` matches.
inline void expect_in_new_process(bool (*body)(), char const *log) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  auto const run = [&] {
    setenv("TILEMUL_VERBOSE", "1", 1);
    omp_set_num_threads(3);
    std::exit(body() ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), log);
}

inline bool in_forked_child(bool (*body)()) {
  pid_t const child = fork();
  if (child == 0) {
    alarm(120); // a hang fails the test
    std::_Exit(body() ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

} // namespace tilemul::test
