#pragma once

#include <cstddef>

namespace tilemul::detail::cpu {

/// A buffer for packed panels or partial sums, taken from a pool for the length of a call. Calls
/// that run at the same time get a buffer each, and later calls reuse them.
class Workspace {
public:
  explicit Workspace(std::size_t bytes) noexcept;
  ~Workspace();
  Workspace(Workspace const &) = delete;
  Workspace &operator=(Workspace const &) = delete;

  /// Aligned to a cache line; null if it could not be allocated.
  template <class T>
  T *data() const {
    return buffer_ ? reinterpret_cast<T *>(buffer_ + 1) : nullptr;
  }

  /// Frees every buffer that is not in use, and returns the bytes that they held.
  static std::size_t release_idle();

  struct alignas(64) Header {
    std::size_t bytes; // including this header
  };

private:
  Header *buffer_;
};

inline constexpr std::size_t thread_buffer_bytes = 48 << 10;

/// Memory of the calling thread's own, which stays in its cache from call to call, and which its
/// stack might be too small for. Aligned to a cache line; null if it could not be allocated.
void *thread_buffer() noexcept;

} // namespace tilemul::detail::cpu
