#include <app/support/atomic_file.hpp>

#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <random>
#include <utility>

namespace tilemul::app {
namespace {

namespace fs = std::filesystem;

std::atomic<char const *> unfinished_file{nullptr};

void remove_and_die(int number) {
  if (char const *const file = unfinished_file.load())
    unlink(file);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void remove_on_signals(char const *file) {
  unfinished_file = file;
  for (int const number : {SIGHUP, SIGINT, SIGTERM, SIGXCPU}) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      std::signal(number, remove_and_die); // what nohup ignores stays ignored
  }
}

/// N for /dev/fd/N and its other names, else -1.
int descriptor_named(fs::path const &path) {
  std::error_code ignored;
  std::string const name = path.filename();
  int number = -1;
  if (fs::equivalent(path.parent_path(), "/dev/fd", ignored))
    std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

} // namespace

void fail_to_write(std::string const &name, int error) {
  throw EnvironmentError(fmt::format("cannot write {}: {}", name, std::strerror(error)));
}

void write_all(int descriptor, std::string_view bytes, std::string const &name) {
  while (!bytes.empty()) {
    ssize_t const count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (errno != EINTR)
      fail_to_write(name, errno);
  }
}

AtomicFile::AtomicFile(std::string const &path)
    : name_(path == "-" ? "standard output" : path), target_(path),
      inherited_(path == "-" ? STDOUT_FILENO : -1) {
  follow_links();
  if (inherited_ >= 0) {
    is_stream_ = true;
    int const mode = fcntl(inherited_, F_GETFL);
    if (mode < 0 || (mode & O_ACCMODE) == O_RDONLY)
      fail_to_write(name_, EBADF);
    return;
  }
  struct stat status {};
  if (stat(target_.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode))
      fail_to_write(name_, EISDIR);
    if (access(target_.c_str(), W_OK) != 0) // rename() would replace a read-only file
      fail_to_write(name_, errno);
    is_stream_ = !S_ISREG(status.st_mode);
  } else if (errno != ENOENT || target_.filename().empty()) {
    fail_to_write(name_, errno);
  }
  if (!is_stream_) {
    create_temporary();
    discard();
  }
}

AtomicFile::~AtomicFile() { discard(); }

/// A link stays a link: it is the file behind it that gets replaced.
void AtomicFile::follow_links() {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; inherited_ < 0 && links < most_links; ++links) {
    inherited_ = descriptor_named(target_);
    fs::path const next = fs::read_symlink(target_, error);
    if (error)
      return;
    target_ = target_.parent_path() / next;
  }
}

void AtomicFile::create_temporary() {
  std::string const name = target_.parent_path() /
                           fmt::format(".tilemul-{}-{:08x}.part", getpid(), std::random_device()());
  struct stat old {};
  bool const replaces = stat(target_.c_str(), &old) == 0;
  descriptor_ =
      ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (descriptor_ < 0)
    fail_to_write(name_, errno);
  temporary_ = name;
  remove_on_signals(temporary_.c_str());
  if (replaces) {
    // Only root may give a file away, but a member of its group may keep that.
    [[maybe_unused]] bool const kept = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                                       fchown(descriptor_, geteuid(), old.st_gid) == 0;
    fchmod(descriptor_, old.st_mode & 0777);
  }
}

void AtomicFile::open() {
  if (descriptor_ >= 0)
    return;
  if (!is_stream_)
    return create_temporary();
  descriptor_ = inherited_ >= 0 ? dup(inherited_) : ::open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0)
    fail_to_write(name_, errno);
}

void AtomicFile::write(std::string_view bytes) {
  open();
  write_all(descriptor_, bytes, name_);
}

void AtomicFile::sync() {
  open();
  if (!is_stream_ && fsync(descriptor_) != 0 && errno != EINVAL)
    fail_to_write(name_, errno);
}

void AtomicFile::commit() {
  open();
  if (close(std::exchange(descriptor_, -1)) != 0) // where NFS reports a full disk
    fail_to_write(name_, errno);
  if (!is_stream_ && rename(temporary_.c_str(), target_.c_str()) != 0)
    fail_to_write(name_, errno);
  unfinished_file = nullptr;
  temporary_.clear();
}

void AtomicFile::discard() {
  if (descriptor_ >= 0)
    close(std::exchange(descriptor_, -1));
  if (!temporary_.empty())
    unlink(temporary_.c_str());
  unfinished_file = nullptr;
  temporary_.clear();
}

} // namespace tilemul::app
