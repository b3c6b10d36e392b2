#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tilemul::app::io {

/// A file that takes its target's place only when it is complete. Pipes, devices
/// and /dev/stdout cannot be replaced, and are written directly.
/// Every failure is an EnvironmentError, and leaves an old file as it was.
class OutputFile {
public:
  /// Finds out whether `path` can be written, and leaves no trace. "-" is standard output.
  explicit OutputFile(std::string const &path);
  ~OutputFile();
  OutputFile(OutputFile const &) = delete;
  OutputFile &operator=(OutputFile const &) = delete;

  std::string const &name() const { return name_; }
  bool is_stream() const { return is_stream_; }
  /// Where the bytes are between the first write and commit.
  std::string const &temporary() const { return temporary_; }

  void write(std::string_view bytes);
  /// Waits for the disk, so that not even a power cut after the commit costs both versions.
  void sync();
  void commit();

private:
  void follow_links();
  void open();
  void create_temporary();
  void discard();
  [[noreturn]] void fail(int error) const;

  std::string name_;
  std::filesystem::path target_;
  int inherited_ = -1; // the descriptor that a name such as /dev/stdout stands for
  bool is_stream_ = false;
  std::string temporary_;
  int descriptor_ = -1;
};

} // namespace tilemul::app::io
