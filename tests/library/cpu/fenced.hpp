#pragma once

// Sanitizers do not see masked loads, so the tests of bounds use memory that ends where its pages
// do.

#include <tilemul/core/index.hpp>

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

namespace tilemul::test {

/// An array of ones, followed by a page that may not be touched.
template <class T>
class Fenced {
public:
  explicit Fenced(detail::Index size)
      : page_(sysconf(_SC_PAGESIZE)), bytes_(detail::round_up(size * sizeof(T), page_)),
        memory_(static_cast<char *>(mmap(nullptr, bytes_ + page_, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        size_(size) {
    mprotect(memory_ + bytes_, page_, PROT_NONE);
    std::fill(begin(), end(), T(1));
  }
  ~Fenced() { munmap(memory_, bytes_ + page_); }
  Fenced(Fenced const &) = delete;
  Fenced &operator=(Fenced const &) = delete;

  T *begin() const { return end() - size_; }
  T *end() const { return reinterpret_cast<T *>(memory_ + bytes_); }

private:
  detail::Index page_;
  detail::Index bytes_;
  char *memory_;
  detail::Index size_;
};

} // namespace tilemul::test
