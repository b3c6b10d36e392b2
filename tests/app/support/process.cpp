#include <app/support/process.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace tilemul::test {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "tilemul-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(fs::path const &file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return content.str();
}

void write_file(fs::path const &file, std::string const &content) {
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
}

std::vector<std::string> lines_of(std::string const &text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line);
  return lines;
}

fs::path build_tree() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

Process::Process(std::vector<std::string> const &arguments, Launch const &launch) {
  char const *const chosen = std::getenv("TILEMUL_PROGRAM");
  std::vector<std::string> words{"sh", "-c", launch.shell_setup + "\nexec \"$0\" \"$@\"",
                                 chosen != nullptr ? chosen : build_tree() / "bin/tilemul"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char *> argv(words.size() + 1, nullptr);
  for (std::size_t at = 0; at < words.size(); ++at)
    argv[at] = words[at].data();

  write_file(streams_ / "in", launch.input);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, (streams_ / "in").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, (streams_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, 2, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  int const error = posix_spawn(&id_, "/bin/sh", &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start the program");
}

Process::~Process() {
  if (id_ == 0)
    return;
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (id_ != 0)
    kill(id_, number);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(streams_ / "out"), read_file(streams_ / "err")};
}

Outcome run_tilemul(std::vector<std::string> const &arguments, Launch const &launch) {
  return Process(arguments, launch).wait();
}

} // namespace tilemul::test
