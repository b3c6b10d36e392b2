#pragma once

#include <string>
#include <string_view>

namespace tilemul::app {

/// A file that grows during a run, locked against other runs. Nothing is buffered: what
/// a call wrote survives SIGKILL. Failures throw EnvironmentError.
class LockedFile {
public:
  /// Opens or creates the file, and changes nothing in it yet.
  explicit LockedFile(std::string path);
  /// Removes a file that it created and never wrote to.
  ~LockedFile();
  LockedFile(LockedFile const &) = delete;
  LockedFile &operator=(LockedFile const &) = delete;

  std::string const &path() const { return path_; }
  /// False for a pipe or a device, which cannot be rewritten.
  bool is_regular() const { return regular_; }

  /// Starts afresh. What was in the file is kept as PATH.~N~, with a warning.
  void back_up();
  /// Drops all but the first `bytes`.
  void truncate(std::size_t bytes);
  void append(std::string_view text);
  /// Replaces the whole content in one step.
  void replace(std::string_view text);

private:
  /// Opens and locks `file` in place of the one that is open.
  void open(std::string const &file);

  std::string path_;
  int descriptor_ = -1;
  bool regular_ = false;
  bool is_blank_ = false; // created here, and still empty
};

} // namespace tilemul::app
