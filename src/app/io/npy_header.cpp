#include <app/io/npy_header.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace tilemul::app::io {
namespace {

constexpr std::size_t version_bytes = 2;
constexpr std::size_t longest_header = 1 << 20;

/// Reads the little of Python's literals that a header uses.
class Dictionary {
public:
  Dictionary(Reader const &input, std::string_view text) : input_(input), text_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string> keys;
    expect("{");
    for_each_item("}", [&] {
      std::size_t const start = at_;
      std::string const key = string();
      expect(":");
      bool const is_new = keys.insert(key).second;
      if (is_new && key == "descr") {
        header.descr = descr();
      } else if (is_new && key == "fortran_order") {
        header.fortran_order = boolean();
      } else if (is_new && key == "shape") {
        expect("(");
        for_each_item(")", [&] { header.shape.push_back(extent()); });
      } else {
        at_ = start;
        fail(all_keys);
      }
    });
    if (keys.size() != 3)
      fail(all_keys);
    return header;
  }

private:
  static constexpr char const *all_keys = "'descr', 'fortran_order' and 'shape', once each";

  [[noreturn]] void fail(std::string_view expected) const {
    input_.fail(fmt::format("expected {} at byte {} of the .npy header, not {}", expected,
                            input_.offset() + at_, excerpt(text_.substr(at_))));
  }

  bool accept(std::string_view token) {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    bool const found = text_.substr(at_, token.size()) == token;
    at_ += found ? token.size() : 0;
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      fail(excerpt(token));
  }

  template <class Item>
  void for_each_item(std::string_view closer, Item const &item) {
    while (!accept(closer)) {
      item();
      if (!accept(","))
        return expect(closer);
    }
  }

  std::string string() {
    if (!accept("'") && !accept("\"") && !accept("u'"))
      fail("a string");
    std::size_t const end = text_.find(text_[at_ - 1], at_);
    if (end == std::string_view::npos)
      fail("the end of a string");
    std::string value(text_.substr(at_, end - at_));
    at_ = end + 1;
    return value;
  }

  std::string descr() {
    if (accept("["))
      input_.fail("holds a structured array, with named fields; expected plain real numbers");
    return string();
  }

  bool boolean() {
    if (accept("True"))
      return true;
    if (!accept("False"))
      fail("True or False");
    return false;
  }

  Index extent() {
    Index value = 0;
    auto const [end, error] =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc() || value < 0)
      fail("an extent from 0 to 2^63");
    at_ = end - text_.data();
    accept("L"); // Python 2's long
    return value;
  }

  Reader const &input_;
  std::string_view text_;
  std::size_t at_ = 0;
};

std::string_view peek_exactly(Reader &input, std::size_t bytes) {
  std::string_view const text = input.peek(bytes);
  if (text.size() < bytes)
    input.fail(fmt::format("truncated: it ends at byte {}, but its .npy header reaches byte {}",
                           input.offset() + text.size(), input.offset() + bytes));
  return text;
}

} // namespace

NpyHeader read_npy_header(Reader &input) {
  std::size_t const fixed_bytes = npy_magic.size() + version_bytes;
  int const version = static_cast<unsigned char>(peek_exactly(input, fixed_bytes)[6]);
  if (version < 1 || version > 3)
    input.fail(fmt::format("byte 6 gives .npy version {}; expected 1, 2 or 3", version));
  input.skip(fixed_bytes);

  std::string_view const little_endian = peek_exactly(input, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t at = little_endian.size(); at-- > 0;)
    length = length << 8 | static_cast<unsigned char>(little_endian[at]);
  if (length > longest_header)
    input.fail(fmt::format("byte 8 gives a .npy header of {} bytes; expected at most {}", length,
                           longest_header));
  input.skip(little_endian.size());

  NpyHeader header = Dictionary(input, peek_exactly(input, length)).parse();
  input.skip(length);
  return header;
}

std::string format_npy_header(NpyHeader const &header) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t prefix_bytes = npy_magic.size() + version_bytes + 2;
  std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", header.descr,
                  header.fortran_order ? "True" : "False", format_tuple(header.shape));
  text.append(alignment - 1 - (prefix_bytes + text.size()) % alignment, ' ');
  text += '\n';
  std::string const version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string(npy_magic) + version_and_length + text;
}

std::string format_tuple(std::vector<Index> const &shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

} // namespace tilemul::app::io
