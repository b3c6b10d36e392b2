#pragma once

// Runs the tilemul program as a user would.

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace tilemul::test {

/// A new, empty folder that is removed with its contents.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(TemporaryFolder const &) = delete;
  TemporaryFolder &operator=(TemporaryFolder const &) = delete;

  std::filesystem::path const &path() const { return path_; }
  std::string operator/(std::string const &name) const { return path_ / name; }

private:
  std::filesystem::path path_;
};

std::string read_file(std::filesystem::path const &file);
/// Makes the folders above the file too.
void write_file(std::filesystem::path const &file, std::string const &content);
std::vector<std::string> lines_of(std::string const &text);

/// The build tree that the running test is in, even if it was moved.
std::filesystem::path build_tree();

struct Launch {
  std::string input;       // standard input
  std::string shell_setup; // shell commands that run first, such as "ulimit -v 4000000; export A=b"
};

struct Outcome {
  int exit_code; // 128 + N after signal N
  std::string out;
  std::string err;
};

/// The program, running: TILEMUL_PROGRAM if that is set, else the build tree's.
class Process {
public:
  explicit Process(std::vector<std::string> const &arguments, Launch const &launch = {});
  ~Process();
  Process(Process const &) = delete;
  Process &operator=(Process const &) = delete;

  void signal(int number) const;
  Outcome wait();

private:
  TemporaryFolder streams_;
  pid_t id_ = 0;
};

Outcome run_tilemul(std::vector<std::string> const &arguments, Launch const &launch = {});

} // namespace tilemul::test
