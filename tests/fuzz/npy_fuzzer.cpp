// A .npy file after its magic string.

#include "matrix_checks.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const *data, std::size_t size) {
  tilemul::fuzz::check_matrix_file("\x93NUMPY" + std::string(data, data + size));
  return 0;
}
