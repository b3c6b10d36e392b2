// Any bytes as a file, as gzip data, and as UTF-16 in either byte order.

#include "matrix_checks.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const *data, std::size_t size) {
  using namespace std::string_literals;
  std::string const bytes(data, data + size);
  for (std::string const &start : {""s, "\x1F\x8B\x08\0\0\0\0\0\0\x03"s, "\xFF\xFE"s, "\xFE\xFF"s})
    tilemul::fuzz::check_matrix_file(start + bytes);
  return 0;
}
