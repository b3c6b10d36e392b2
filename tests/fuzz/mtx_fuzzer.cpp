// A Matrix Market file after the first word of its banner.

#include "matrix_checks.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const *data, std::size_t size) {
  tilemul::fuzz::check_matrix_file("%%MatrixMarket " + std::string(data, data + size));
  return 0;
}
