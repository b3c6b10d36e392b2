#include <app/support/locked_file.hpp>

#include <app/support/atomic_file.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace tilemul::app {
namespace {

namespace fs = std::filesystem;

/// The file behind a symbolic link, so that replacing it keeps the link.
std::string real_path(std::string const &path) {
  return fs::is_symlink(path) ? fs::canonical(path).string() : path;
}

} // namespace

LockedFile::LockedFile(std::string path) : path_(std::move(path)) {
  struct stat status {};
  is_blank_ = lstat(path_.c_str(), &status) != 0;
  open(path_);
}

LockedFile::~LockedFile() {
  if (is_blank_)
    unlink(path_.c_str());
  close(descriptor_);
}

void LockedFile::open(std::string const &file) {
  struct stat status {};
  int const opened = ::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (opened < 0)
    fail_to_write(path_, errno);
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
}

bool LockedFile::has_content() const { return regular_ && lseek(descriptor_, 0, SEEK_END) != 0; }

void LockedFile::truncate(std::size_t bytes) {
  if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0)
    fail_to_write(path_, errno);
}

void LockedFile::append(std::string_view text) {
  write_all(descriptor_, text, path_);
  is_blank_ = is_blank_ && text.empty();
}

void LockedFile::back_up_and_replace(std::string_view text) {
  if (!has_content())
    return replace(text);
  std::string backup;
  for (int number = 1; backup.empty() || fs::exists(fs::symlink_status(backup)); ++number)
    backup = fmt::format("{}.~{}~", real_path(path_), number);
  replace(text, backup);
  warn(fmt::format("{} exists: its results are kept as {}", path_, backup));
}

void LockedFile::replace(std::string_view text, std::string const &backup) {
  if (!regular_)
    return append(text);
  std::string const real = real_path(path_);
  AtomicFile next(real);
  next.write(text);
  open(next.temporary()); // so that the new file is locked before it gets its name
  if (!backup.empty() && rename(real.c_str(), backup.c_str()) != 0)
    fail_to_write(backup, errno);
  try {
    next.commit();
  } catch (EnvironmentError const &) {
    if (!backup.empty())
      rename(backup.c_str(), real.c_str());
    throw;
  }
  is_blank_ = false;
}

} // namespace tilemul::app
