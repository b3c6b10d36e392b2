#pragma once

#include <tilemul/offload/tiling.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <utility>

namespace tilemul::detail::offload {

/// One kind of memory. `allocate` throws std::bad_alloc if there is too little.
struct Allocator {
  std::function<void *(std::size_t bytes)> allocate;
  std::function<void(void *memory, std::size_t bytes)> free;
};

class Buffer {
public:
  explicit Buffer(Allocator allocator) : allocator_(std::move(allocator)) {}
  ~Buffer() { release(); }
  Buffer(Buffer const &) = delete;
  Buffer &operator=(Buffer const &) = delete;

  /// Makes it at least this large. Growing loses the contents.
  void reserve(std::size_t bytes);
  void release();

  std::size_t size() const { return size_; }

  template <class T>
  T *at(std::size_t byte_offset) const {
    return reinterpret_cast<T *>(static_cast<char *>(data_) + byte_offset);
  }

private:
  Allocator allocator_;
  void *data_ = nullptr;
  std::size_t size_ = 0;
};

/// The staging and device buffers. One call uses them at a time, and the next one reuses them.
class Memory {
public:
  Memory(Allocator const &pinned, Allocator const &device)
      : staging(pinned), rings_{Buffer(device), Buffer(device), Buffer(device)} {}

  Buffer &ring(Operand operand) { return rings_[std::size_t(operand)]; }
  std::size_t device_bytes() const;
  void release_device();

  Buffer staging;

private:
  std::array<Buffer, 3> rings_;
};

} // namespace tilemul::detail::offload
