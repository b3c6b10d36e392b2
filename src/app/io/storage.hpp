#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace tilemul::app::io {

/// Throws EnvironmentError, naming `what`, unless this many more bytes can be had.
/// Checking first matters: under a cgroup's limit malloc succeeds, and the process is killed later.
void require_memory(double bytes, std::string_view what);

/// Uninitialised bytes on the heap, or a read-only mapping of a file.
class Storage {
public:
  Storage() = default;
  Storage(std::size_t bytes, std::string_view what) { resize(bytes, what); }
  /// Empty if the file cannot be mapped.
  static Storage map(int descriptor, std::size_t offset, std::size_t bytes);

  char *data() const { return memory_.get() + memory_.get_deleter().offset; }
  std::size_t size() const { return size_; }
  bool is_mapped() const { return memory_.get_deleter().mapped_bytes != 0; }

  /// Keeps the contents, and leaves them writable. A large allocation grows without being copied.
  void resize(std::size_t bytes, std::string_view what);
  /// Makes the size at least `bytes`, with room to spare so that repeated calls are cheap.
  void grow_to(std::size_t bytes, std::string_view what);

private:
  struct Release {
    std::size_t mapped_bytes;
    std::size_t offset;
    void operator()(char *memory) const;
  };

  std::unique_ptr<char, Release> memory_{nullptr, Release{0, 0}};
  std::size_t size_ = 0;
};

} // namespace tilemul::app::io
