#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tilemul::app {

/// Throws an EnvironmentError that names the file and the errno.
[[noreturn]] void fail_to_write(std::string const &name, int error);
void write_all(int descriptor, std::string_view bytes, std::string const &name);

/// A file that takes its target's place only when it is complete. Pipes, devices
/// and /dev/stdout cannot be replaced, and are written directly.
/// Every failure is an EnvironmentError, and leaves an old file as it was.
class AtomicFile {
public:
  /// Throws now if `path` cannot be written; commit is what creates it. "-" is standard output.
  explicit AtomicFile(std::string const &path);
  ~AtomicFile();
  AtomicFile(AtomicFile const &) = delete;
  AtomicFile &operator=(AtomicFile const &) = delete;

  std::string const &name() const { return name_; }
  bool is_stream() const { return is_stream_; }
  /// Where the bytes are between the first write and commit.
  std::string const &temporary() const { return temporary_; }

  void write(std::string_view bytes);
  /// Waits for the disk, so that a power cut just after the commit cannot lose both versions.
  void sync();
  void commit();

private:
  void follow_links();
  void open();
  void create_temporary();
  void discard();

  std::string name_;
  std::filesystem::path target_;
  int inherited_ = -1; // the descriptor that a name such as /dev/stdout stands for
  bool is_stream_ = false;
  std::string temporary_;
  int descriptor_ = -1;
};

} // namespace tilemul::app
