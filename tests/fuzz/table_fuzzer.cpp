// Delimited text. A first byte from 128 on is not part of it, but stands for flags.

#include "matrix_checks.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const *data, std::size_t size) {
  tilemul::app::io::ReadOptions options;
  if (size > 0 && data[0] >= 128) {
    int flags = data[0] - 128;
    auto const choose = [&](auto &option, auto const &values) {
      int const choices = static_cast<int>(values.size()) + 1;
      if (flags % choices > 0)
        option = values[flags % choices - 1];
      flags /= choices;
    };
    choose(options.header, std::vector{true, false});
    choose(options.index_column, std::vector{true, false});
    choose(options.decimal, std::string(".,"));
    choose(options.delimiter, std::string(",; \t"));
    ++data;
    --size;
  }
  tilemul::fuzz::check_matrix_file({data, data + size}, options);
  return 0;
}
