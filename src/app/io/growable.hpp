#pragma once

#include <app/io/storage.hpp>
#include <app/support/errors.hpp>

#include <algorithm>
#include <string>

namespace tilemul::app::io {

/// A sequence of unknown length. Unlike std::vector, it grows without a second copy of
/// its entries, and checks that memory is available first.
template <class T>
class Growable {
public:
  Growable() = default;
  explicit Growable(std::string what) : what_(std::move(what)) {}

  std::size_t size() const { return size_; }
  T const *begin() const { return reinterpret_cast<T const *>(storage_.data()); }
  T const *end() const { return begin() + size_; }
  void clear() { size_ = 0; }

  /// Reserves room for an estimated final size, if there is that much memory. Memory taken in one
  /// piece gets huge pages, and costs nothing until it is used.
  void expect(double count) {
    try {
      require_memory(count * sizeof(T), what_);
      room_for(static_cast<std::size_t>(count));
    } catch (EnvironmentError const &) {
    }
  }

  /// Room for more entries, which count once they are confirmed.
  T *room_for(std::size_t count) {
    if ((size_ + count) * sizeof(T) > storage_.size())
      storage_.grow_to((size_ + count) * sizeof(T), what_);
    return reinterpret_cast<T *>(storage_.data()) + size_;
  }
  void confirm(std::size_t count) { size_ += count; }

  void push_back(T const &value) {
    *room_for(1) = value;
    confirm(1);
  }

  void append(Growable const &more) {
    std::copy(more.begin(), more.end(), room_for(more.size()));
    confirm(more.size());
  }

  Storage release() {
    storage_.resize(size_ * sizeof(T), what_);
    return std::move(storage_);
  }

private:
  std::string what_ = "parsing";
  Storage storage_;
  std::size_t size_ = 0;
};

} // namespace tilemul::app::io
