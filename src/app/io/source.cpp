#include <app/io/source.hpp>

#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace tilemul::app::io {
namespace {

class FileSource final : public Source {
public:
  FileSource(std::string const &path, OnProgress on_progress)
      : path_(path), on_progress_(std::move(on_progress)),
        descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status {};
    if (descriptor_ < 0 || fstat(descriptor_, &status) != 0)
      throw InputError(failure());
    // Files in /proc claim to be empty, and a shell may have read a part of standard input.
    if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor_, 0, SEEK_CUR) == 0)
      size_ = status.st_size;
  }
  ~FileSource() override { close(descriptor_); }
  FileSource(FileSource const &) = delete;
  FileSource &operator=(FileSource const &) = delete;

  std::size_t read(char *to, std::size_t bytes) override {
    constexpr std::size_t between_reports = 64 << 20;
    ssize_t count = 0;
    while ((count = ::read(descriptor_, to, std::min(bytes, between_reports))) < 0)
      if (errno != EINTR)
        throw Error(errno == EISDIR ? ExitCode::bad_input : ExitCode::environment, failure());
    offset_ += count;
    if (on_progress_ && size_)
      on_progress_(static_cast<double>(offset_) / static_cast<double>(*size_));
    return count;
  }

  std::optional<std::size_t> size() const override { return size_; }

  Storage map(std::size_t offset, std::size_t bytes) override {
    return size_ ? Storage::map(descriptor_, offset, bytes) : Storage();
  }

private:
  std::string failure() const {
    return fmt::format("cannot read {}: {}", path_ == "-" ? "standard input" : path_,
                       std::strerror(errno));
  }

  std::string path_;
  OnProgress on_progress_;
  int descriptor_;
  std::optional<std::size_t> size_;
  std::size_t offset_ = 0;
};

} // namespace

std::unique_ptr<Source> open_file(std::string const &path, OnProgress on_progress) {
  return std::make_unique<FileSource>(path, std::move(on_progress));
}

} // namespace tilemul::app::io
