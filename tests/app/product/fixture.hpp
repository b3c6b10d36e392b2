#pragma once

#include <app/io/support.hpp>
#include <app/support/process.hpp>

namespace tilemul::test {

/// The backends of the program under test.
std::vector<std::string> const &backends_in_build();

/// Runs the program in a folder of its own.
class InFolder : public testing::Test {
protected:
  void put(std::string const &name, std::string const &bytes) { write_file(folder_ / name, bytes); }
  void put_rows(std::string const &name, Rows const &rows) { put(name, npy_file(rows)); }
  std::string bytes_in(std::string const &name) const { return read_file(folder_ / name); }
  std::filesystem::path path_of(std::string const &name) const { return folder_ / name; }
  std::vector<std::string> files() const;

  Launch here(Launch launch = {}) const;
  /// `words` are separated by single spaces.
  Outcome run(std::string const &words, Launch const &launch = {}) const;
  /// Adds "-o out.npy", expects success, and reads that file.
  Read result_of(std::string const &words) const;
  /// Expects this exit code, one line on standard error and no output. Returns the line.
  std::string failure_of(std::string const &words, int exit_code = 2,
                         Launch const &launch = {}) const;

private:
  TemporaryFolder folder_;
};

class OnEachBackend : public InFolder, public testing::WithParamInterface<std::string> {
protected:
  /// Adds the backend and --verify.
  Read verified(std::string const &words) const {
    return result_of(words + " --verify --backend " + GetParam());
  }
};

#define TILEMUL_ON_EACH_BACKEND(Suite)                                                             \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(backends_in_build()),                        \
                           [](auto const &backend) { return backend.param; })

} // namespace tilemul::test
