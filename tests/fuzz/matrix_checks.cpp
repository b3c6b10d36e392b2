#include "matrix_checks.hpp"

#include <app/io/memory_source.hpp>
#include <app/io/read.hpp>
#include <app/io/write.hpp>
#include <app/machine/memory.hpp>
#include <app/support/errors.hpp>

#include <cstdio>
#include <cstdlib>

// Stands in for the real one, so that a large claim is refused and not carried out.
tilemul::app::AvailableMemory
tilemul::app::available_host_memory(std::filesystem::path const & /*root*/) {
  return {33 << 20, "the fuzzer"};
}

namespace tilemul::fuzz {
namespace {

namespace io = app::io;

void require(bool holds, char const *property) {
  if (holds)
    return;
  std::fprintf(stderr, "violated: %s\n", property);
  std::abort();
}

std::optional<io::Array> read(std::string const &bytes, io::ReadOptions const &options) {
  try {
    io::Notes notes;
    return io::read_array({"file", std::make_unique<test::MemorySource>(bytes)}, options, notes);
  } catch (app::Error const &error) {
    require(std::string_view(error.what()).find('\n') == std::string_view::npos, "one line");
    return std::nullopt;
  }
}

std::string written(io::Array const &array, io::Format format) {
  std::string bytes;
  write_array(array, format, [&](std::string_view more) { bytes += more; });
  return bytes;
}

void check_round_trip(io::Array const &array, io::Format format) {
  std::string const bytes = written(array, format);
  std::optional<io::Array> const back = read(bytes, {});
  require(back && written(*back, format) == bytes, "what is written reads back the same");
}

} // namespace

void check_matrix_file(std::string const &bytes, io::ReadOptions options) {
  options.chunk_bytes = 1 << 12;
  std::optional<io::Array> const array = read(bytes, options);
  if (!array || array->extents.count() > 1000) // slow, and short of memory at another point
    return;
  options.chunk_bytes = 1 + bytes.size() % 13;
  std::optional<io::Array> const again = read(bytes, options);
  require(again && written(*again, io::Format::npy) == written(*array, io::Format::npy),
          "the size of blocks does not matter");

  check_round_trip(*array, io::Format::npy);
  if (array->extents.rank == 3) // no other format holds it
    return;
  if (array->element != io::Element::u64)
    check_round_trip(*array, io::Format::mtx);
  if (!is_integer(array->element) && array->extents.count() > 0)
    check_round_trip(*array, bytes.size() % 2 == 0 ? io::Format::csv : io::Format::txt);
}

} // namespace tilemul::fuzz
