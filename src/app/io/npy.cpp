#include <app/io/npy.hpp>

#include <app/io/npy_header.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::io {
namespace {

struct Dtype {
  std::string_view code; // NumPy's kind, and the size in the file
  Element element;

  std::size_t size() const { return size_of(element); }
};

constexpr std::array<Dtype, 14> dtypes{{{"i1", Element::i8},
                                        {"u1", Element::u8},
                                        {"i2", Element::i16},
                                        {"u2", Element::u16},
                                        {"i4", Element::i32},
                                        {"u4", Element::u32},
                                        {"i8", Element::i64},
                                        {"u8", Element::u64},
                                        {"f4", Element::f32},
                                        {"f8", Element::f64},
                                        {"c8", Element::cf32},
                                        {"c16", Element::cf64},
                                        {"b1", Element::u8},
                                        {"f2", Element::f16}}};

std::string_view kind_in_words(std::string_view code) {
  switch (code.empty() ? ' ' : code.front()) {
  case 'O': return "Python objects";
  case 'S':
  case 'U': return "strings";
  case 'M':
  case 'm': return "dates or durations";
  case 'c':
  case 'f': return "extended-precision numbers";
  default: return "an unknown type";
  }
}

Dtype dtype_of(Reader const &input, NpyHeader const &header) {
  for (Dtype const &dtype : dtypes)
    if (dtype.code == header.code())
      return dtype;
  input.fail(fmt::format(
      "holds {} (dtype {}); expected booleans, integers, or real or complex numbers of up "
      "to double precision",
      kind_in_words(header.code()), excerpt(header.descr)));
}

Extents shape_of(Reader const &input, std::vector<Index> const &extents) {
  if (extents.empty() || extents.size() > 3)
    input.fail(fmt::format(
        "holds a {}-D array of shape {}; expected a vector, a matrix or a 3-D batch of matrices",
        extents.size(), format_tuple(extents)));
  int const rank = static_cast<int>(extents.size());
  Extents const shape = rank == 3 ? Extents{extents[1], extents[2], rank, extents[0]}
                                  : Extents{extents[0], rank == 2 ? extents[1] : 1, rank};
  if (!is_addressable(shape))
    input.fail(fmt::format("its header claims the shape {}, which no file or memory can hold",
                           format_tuple(extents)));
  return shape;
}

template <std::size_t Size>
void reverse_each(char *data, Index count) {
  for (char *entry = data; entry != data + count * Size; entry += Size)
    std::reverse(entry, entry + Size);
}

void swap_bytes(char *data, Index count, std::size_t size) {
  if (size == 2)
    reverse_each<2>(data, count);
  else if (size == 4)
    reverse_each<4>(data, count);
  else if (size == 8)
    reverse_each<8>(data, count);
}

} // namespace

Array read_npy(Reader &input, Notes &notes) {
  NpyHeader const header = read_npy_header(input);
  Dtype const dtype = dtype_of(input, header);
  Array array{input.name(), shape_of(input, header.shape), dtype.element, header.fortran_order, {}};
  Index const count = array.extents.count();
  std::size_t const bytes = count * dtype.size();
  std::size_t const start = input.offset();
  auto const require_all = [&](std::size_t present) {
    if (present < bytes)
      input.fail(fmt::format("truncated: it ends at byte {}, but shape {} of dtype {} needs {}",
                             start + present, format_tuple(header.shape), excerpt(header.descr),
                             start + bytes));
  };
  require_all(input.remaining().value_or(bytes));
  require_memory(static_cast<double>(count * size_of(array.element)), array.description());

  bool const is_native = !header.is_swapped() && dtype.code != "b1";
  if (is_native && bytes > 0 && start % dtype.size() == 0)
    array.storage = input.map(bytes);
  if (!array.storage.is_mapped()) {
    array.allocate();
    require_all(input.read(array.storage.data(), bytes));
  }

  char *const data = array.storage.data();
  if (int const parts = has_two_parts(array.element) ? 2 : 1; header.is_swapped())
    swap_bytes(data, parts * count, dtype.size() / parts);
  if (dtype.code == "b1")
    std::transform(data, data + count, data, [](char truth) { return truth != 0 ? 1 : 0; });

  // Reading on to the end also makes zlib check its sum.
  if (input.remaining().value_or(0) > 0 || !input.peek(1).empty())
    notes.push_back(
        fmt::format("ignored what follows the first array, from byte {}", start + bytes));
  return array;
}

std::string npy_header_of(Array const &array) {
  std::vector<Index> extents{array.extents.rows, array.extents.cols};
  if (array.extents.rank == 3)
    extents.insert(extents.begin(), array.extents.matrices);
  extents.resize(array.extents.rank);
  auto const holds_element = [&](Dtype const &dtype) { return dtype.element == array.element; };
  std::string_view const code = std::find_if(dtypes.begin(), dtypes.end(), holds_element)->code;
  return format_npy_header(
      {native_order + std::string(code), array.column_major && array.extents.rank >= 2, extents});
}

} // namespace tilemul::app::io
