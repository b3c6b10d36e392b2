#include <tilemul/offload/memory.hpp>

namespace tilemul::detail::offload {

void Buffer::reserve(std::size_t bytes) {
  if (bytes <= size_)
    return;
  release();
  data_ = allocator_.allocate(bytes);
  size_ = bytes;
}

void Buffer::release() {
  if (data_ != nullptr)
    allocator_.free(data_, size_);
  data_ = nullptr;
  size_ = 0;
}

std::size_t Memory::device_bytes() const {
  return rings_[0].size() + rings_[1].size() + rings_[2].size();
}

void Memory::release_device() {
  for (Buffer &buffer : rings_)
    buffer.release();
}

} // namespace tilemul::detail::offload
