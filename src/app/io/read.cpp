#include <app/io/read.hpp>

#include <app/io/decode.hpp>
#include <app/io/npy.hpp>
#include <app/io/npy_header.hpp>

namespace tilemul::app::io {

Array read_array(Input input, ReadOptions const & /*options*/, Notes &notes) {
  input = decompressed(std::move(input));
  if (!input.starts_with(npy_magic))
    input.fail("expected a .npy file");
  return read_npy(input, notes);
}

} // namespace tilemul::app::io
