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
  /// Whether replacing it would lose anything.
  bool has_content() const;

  /// Drops all but the first `bytes`.
  void truncate(std::size_t bytes);
  void append(std::string_view text);
  /// Replaces the whole content in one step.
  void replace(std::string_view text) { replace(text, ""); }
  /// The same, but what was in the file is kept as PATH.~N~, with a warning.
  void back_up_and_replace(std::string_view text);

private:
  /// Opens and locks `file` in place of the one that is open.
  void open(std::string const &file);
  /// Moves the old file to `backup`, unless that is empty, only when the new one is whole.
  void replace(std::string_view text, std::string const &backup);

  std::string path_;
  int descriptor_ = -1;
  bool regular_ = false;
  bool is_blank_ = false; // created here, and still empty
};

} // namespace tilemul::app
