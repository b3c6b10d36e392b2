#include <tilemul/cpu/workspace.hpp>

#include <tilemul/core/index.hpp>

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

#include <pthread.h>
#include <sys/mman.h>

namespace tilemul::detail::cpu {
namespace {

using Header = Workspace::Header;

// With no lock and no destructor, the pool works in a forked child and at exit.
std::array<std::atomic<Header *>, 256> idle_buffers;

Header *take_idle() {
  for (std::atomic<Header *> &slot : idle_buffers)
    if (slot.load(std::memory_order_relaxed))
      if (Header *const buffer = slot.exchange(nullptr))
        return buffer;
  return nullptr;
}

/// Huge pages save TLB misses, and spread a panel evenly over the sets of L2. The pages are not
/// touched here, so that first touch places each on the NUMA node of the thread that packs it.
Header *allocate(std::size_t bytes) {
  constexpr Index huge_page = 2 << 20;
  auto const rounded = static_cast<std::size_t>(round_up(static_cast<Index>(bytes), huge_page));
  void *const memory = std::aligned_alloc(huge_page, rounded);
  if (!memory)
    return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(memory, rounded, MADV_HUGEPAGE);
#endif
  return new (memory) Header{rounded};
}

} // namespace

Workspace::Workspace(std::size_t bytes) noexcept : buffer_(take_idle()) {
  if (buffer_ && buffer_->bytes >= sizeof(Header) + bytes)
    return;
  std::free(buffer_);
  buffer_ = allocate(sizeof(Header) + bytes);
}

Workspace::~Workspace() {
  for (std::atomic<Header *> &slot : idle_buffers)
    if (Header *empty = nullptr; slot.compare_exchange_strong(empty, buffer_))
      return;
  std::free(buffer_);
}

std::size_t Workspace::release_idle() {
  std::size_t bytes = 0;
  while (Header *const buffer = take_idle()) {
    bytes += buffer->bytes;
    std::free(buffer);
  }
  return bytes;
}

// Not a thread_local: an array would be carved out of every thread's stack, and an owning pointer
// would be destroyed before the exit handlers, which may still multiply.
void *thread_buffer() noexcept {
  static pthread_key_t key;
  static bool const has_key = pthread_key_create(&key, std::free) == 0;
  if (!has_key)
    return nullptr;
  if (void *const buffer = pthread_getspecific(key))
    return buffer;
  void *const buffer = std::aligned_alloc(alignof(Header), thread_buffer_bytes);
  if (pthread_setspecific(key, buffer) == 0)
    return buffer;
  std::free(buffer);
  return nullptr;
}

} // namespace tilemul::detail::cpu
