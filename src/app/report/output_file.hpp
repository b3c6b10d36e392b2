#pragma once

#include <string>
#include <string_view>

namespace tilemul::app {

/// A file of results that this process alone writes. Nothing is buffered: what
/// a call wrote survives SIGKILL. Failures throw EnvironmentError.
class OutputFile {
public:
  /// Opens or creates the file, and changes nothing in it yet.
  explicit OutputFile(std::string path);
  /// Removes a file that it created and never wrote to.
  ~OutputFile();
  OutputFile(OutputFile const &) = delete;
  OutputFile &operator=(OutputFile const &) = delete;

  std::string const &path() const { return path_; }
  /// False for a pipe or a device, which cannot be rewritten.
  bool is_regular() const { return regular_; }

  /// Starts afresh. What was in the file is kept as PATH.~N~, with a warning.
  void set_aside();
  /// Goes on after the first `bytes`.
  void keep(std::size_t bytes);
  void append(std::string_view text);
  /// Replaces the whole content in one step.
  void replace(std::string_view text);

private:
  /// Opens with the given flags besides the usual ones.
  OutputFile(std::string path, int flags);
  void open(int flags = 0);

  std::string path_;
  int descriptor_ = -1;
  bool regular_ = false;
  bool is_blank_ = false; // created here, and still empty
};

} // namespace tilemul::app
