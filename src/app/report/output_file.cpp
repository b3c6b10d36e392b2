#include <app/report/output_file.hpp>

#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

namespace tilemul::app {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string const &path) {
  throw EnvironmentError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

/// Behind a symbolic link it is the target that is replaced.
std::string real_path(std::string const &path) {
  return fs::is_symlink(path) ? fs::canonical(path).string() : path;
}

} // namespace

OutputFile::OutputFile(std::string path) : OutputFile(std::move(path), 0) {}

OutputFile::OutputFile(std::string path, int flags) : path_(std::move(path)) { open(flags); }

OutputFile::~OutputFile() {
  if (is_blank_)
    unlink(path_.c_str());
  close(descriptor_);
}

void OutputFile::open(int flags) {
  struct stat status {};
  bool const is_new = lstat(path_.c_str(), &status) != 0;
  int const opened = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | flags, 0666);
  if (opened < 0)
    fail(path_);
  regular_ = fstat(opened, &status) == 0 && S_ISREG(status.st_mode);
  // Some cluster file systems have no locks at all, which must not stop a run.
  if (regular_ && flock(opened, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(opened);
    throw EnvironmentError(
        fmt::format("cannot write {}: another run is writing it; give each its own file", path_));
  }
  if (descriptor_ >= 0)
    close(descriptor_);
  descriptor_ = opened;
  is_blank_ = is_new;
}

void OutputFile::set_aside() {
  if (!regular_ || lseek(descriptor_, 0, SEEK_END) == 0)
    return;
  std::string const real = real_path(path_);
  std::string kept;
  for (int number = 1; kept.empty() || fs::exists(fs::symlink_status(kept)); ++number)
    kept = fmt::format("{}.~{}~", real, number);
  if (rename(real.c_str(), kept.c_str()) != 0)
    fail(kept);
  warn(fmt::format("{} exists: its results are kept as {}", path_, kept));
  open();
}

void OutputFile::keep(std::size_t bytes) {
  if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0)
    fail(path_);
}

void OutputFile::append(std::string_view text) {
  while (!text.empty()) {
    ssize_t const written = write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR)
      fail(path_);
    text.remove_prefix(std::max<ssize_t>(written, 0));
    is_blank_ = false;
  }
}

void OutputFile::replace(std::string_view text) {
  if (!regular_)
    return append(text);
  std::string const real = real_path(path_);
  OutputFile next(fmt::format("{}.{:08x}.part", real, std::random_device()()), O_EXCL);
  try {
    next.append(text);
    if (rename(next.path_.c_str(), real.c_str()) != 0)
      fail(path_);
  } catch (Error const &) {
    next.is_blank_ = true;
    throw;
  }
  std::swap(descriptor_, next.descriptor_); // and with it the lock
  is_blank_ = false;
}

} // namespace tilemul::app
