#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

namespace tilemul::detail {

/// Remembers the last few plans. Planning takes up to a few microseconds, which shows in a small
/// product on a GPU, and programs tend to repeat their shapes. Any thread may use it.
template <class Key, class Value>
class PlanCache {
public:
  static constexpr std::size_t capacity = 8;

  /// Returns make(), which must depend on the key alone.
  template <class Make>
  Value get(Key const &key, Make const &make) {
    std::lock_guard<std::mutex> const lock(mutex_);
    for (auto const &entry : entries_)
      if (entry && entry->first == key)
        return entry->second;
    Value const value = make();
    entries_[oldest_].emplace(key, value);
    oldest_ = (oldest_ + 1) % capacity;
    return value;
  }

private:
  std::mutex mutex_;
  std::array<std::optional<std::pair<Key, Value>>, capacity> entries_;
  std::size_t oldest_ = 0;
};

} // namespace tilemul::detail
