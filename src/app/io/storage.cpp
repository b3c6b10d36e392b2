#include <app/io/storage.hpp>

#include <app/machine/memory.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace tilemul::app::io {
namespace {

constexpr std::size_t mib = 1 << 20;

/// Huge pages take one page fault per 2 MiB in place of 512. The advice covers whole pages, since
/// realloc can remap a block only while all of it has the same advice.
void prefer_huge_pages([[maybe_unused]] char *memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < 4 * mib)
    return;
  std::size_t const lead = reinterpret_cast<std::uintptr_t>(memory) % sysconf(_SC_PAGESIZE);
  madvise(memory - lead, lead + bytes + sizeof(void *), MADV_HUGEPAGE);
#endif
}

/// Touching a mapped page that its file no longer has raises SIGBUS.
void report_lost_input(int /*signal*/) {
  constexpr std::string_view message = "tilemul: an input file shrank or failed while in use\n";
  [[maybe_unused]] ssize_t const written = write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(ExitCode::environment));
}

} // namespace

void require_memory(double bytes, std::string_view what) {
  constexpr double too_small_to_ask = 2 * mib;
  constexpr double workspace = 32 * mib; // for kernels' panels and the readers' chunks
  if (bytes < too_small_to_ask)
    return;
  AvailableMemory const available = available_host_memory();
  double const usable = std::max(0.0, static_cast<double>(available.bytes) - workspace);
  if (bytes > usable)
    throw EnvironmentError(fmt::format("{} needs {} more of memory, but {} leaves {}", what,
                                       format_bytes(bytes), available.limited_by,
                                       format_bytes(usable)));
}

void Storage::Release::operator()(char *memory) const {
  if (mapped_bytes != 0)
    munmap(memory, mapped_bytes);
  else
    std::free(memory);
}

Storage Storage::map(int descriptor, std::size_t offset, std::size_t bytes) {
  Storage storage;
  void *const file =
      mmap(nullptr, offset + bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
  if (file != MAP_FAILED) {
    storage.memory_ = {static_cast<char *>(file), Release{offset + bytes, offset}};
    storage.size_ = bytes;
    std::signal(SIGBUS, report_lost_input);
  }
  return storage;
}

void Storage::resize(std::size_t bytes, std::string_view what) {
  if (is_mapped()) {
    Storage copy(bytes, what);
    std::memcpy(copy.data(), data(), std::min(bytes, size_));
    *this = std::move(copy);
    return;
  }
  if (bytes > size_)
    require_memory(static_cast<double>(bytes - size_), what);
  char *const old = memory_.release();
  char *const memory = static_cast<char *>(std::realloc(old, std::max<std::size_t>(bytes, 1)));
  memory_.reset(memory != nullptr ? memory : old);
  if (memory == nullptr)
    throw EnvironmentError(fmt::format("{} needs {} of memory, which the system refused", what,
                                       format_bytes(static_cast<double>(bytes))));
  size_ = bytes;
  prefer_huge_pages(memory, bytes);
}

void Storage::grow_to(std::size_t bytes, std::string_view what) {
  // Grow by at least 2 MiB, because require_memory does not check smaller requests.
  if (bytes > size_ || !memory_)
    resize(std::max(bytes, size_ + std::max(size_ / 8, std::min(size_, 2 * mib))), what);
}

} // namespace tilemul::app::io
