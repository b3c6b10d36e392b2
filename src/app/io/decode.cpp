#include <app/io/decode.hpp>

#include <fmt/core.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

namespace tilemul::app::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view gzip_magic = "\x1f\x8b";
constexpr std::size_t portion = 1 << 16;

class GzipSource final : public Source {
public:
  explicit GzipSource(Reader packed) : packed_(std::move(packed)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, gzip_wrapper + MAX_WBITS) != Z_OK)
      throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }
  GzipSource(GzipSource const &) = delete;
  GzipSource &operator=(GzipSource const &) = delete;

  std::size_t read(char *to, std::size_t bytes) override {
    auto const room = static_cast<uInt>(std::min<std::size_t>(bytes, 1 << 30));
    stream_.next_out = reinterpret_cast<Bytef *>(to);
    stream_.avail_out = room;
    while (stream_.avail_out == room && (in_member_ || start_member()))
      inflate_portion();
    return room - stream_.avail_out;
  }

private:
  /// Appending to a .gz file, as pigz and bgzip do, gives it several members.
  bool start_member() {
    while (packed_.starts_with("\0"sv)) // gzip allows zeros as padding
      packed_.skip(1);
    if (packed_.peek(1).empty())
      return false;
    if (!packed_.starts_with(gzip_magic))
      packed_.fail(fmt::format("expected the end of the gzip data at byte {}", packed_.offset()));
    inflateReset(&stream_);
    return in_member_ = true;
  }

  void inflate_portion() {
    std::string_view const packed = packed_.peek(portion);
    stream_.next_in = reinterpret_cast<Bytef const *>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    int const status = inflate(&stream_, Z_NO_FLUSH);
    packed_.skip(packed.size() - stream_.avail_in);
    if (status == Z_MEM_ERROR)
      throw std::bad_alloc();
    if (status == Z_BUF_ERROR)
      packed_.fail(fmt::format("truncated: expected more gzip data at byte {}", packed_.offset()));
    if (status != Z_OK && status != Z_STREAM_END)
      packed_.fail(fmt::format("the gzip data is damaged at or before byte {} ({})",
                               packed_.offset(), stream_.msg != nullptr ? stream_.msg : "unknown"));
    in_member_ = status == Z_OK;
  }

  Reader packed_;
  z_stream stream_{};
  bool in_member_ = false;
};

/// Turns UTF-16 into UTF-8. Nothing beyond U+FFFF can be part of a number, so
/// surrogates only need to remain text.
class Utf16Source final : public Source {
public:
  Utf16Source(Reader wide, bool big_endian) : wide_(std::move(wide)), high_(big_endian ? 0 : 1) {}

  std::size_t read(char *to, std::size_t bytes) override {
    if (given_ == narrow_.size())
      decode_portion();
    std::size_t const count = narrow_.copy(to, bytes, given_);
    given_ += count;
    return count;
  }

private:
  void decode_portion() {
    std::string_view const wide = wide_.peek(portion);
    if (wide.size() == 1)
      wide_.fail(fmt::format("truncated: half a UTF-16 character at byte {}", wide_.offset()));
    narrow_.clear();
    given_ = 0;
    auto const byte = [&](std::size_t at) { return static_cast<unsigned char>(wide[at]); };
    for (std::size_t at = 0; at + 1 < wide.size(); at += 2)
      append(byte(at + high_) << 8 | byte(at + 1 - high_));
    wide_.skip(wide.size() / 2 * 2);
  }

  void append(unsigned code) {
    auto const tail = [&](int shift) { return static_cast<char>(0x80 | (code >> shift & 0x3F)); };
    if (code < 0x80)
      narrow_ += static_cast<char>(code);
    else if (code < 0x800)
      narrow_ += {static_cast<char>(0xC0 | code >> 6), tail(0)};
    else if (code >= 0xD800 && code < 0xE000)
      narrow_ += '?';
    else
      narrow_ += {static_cast<char>(0xE0 | code >> 12), tail(6), tail(0)};
  }

  Reader wide_;
  std::size_t high_; // the position of a character's high byte
  std::string narrow_;
  std::size_t given_ = 0;
};

template <class Decoder, class... Arguments>
Reader through(Reader input, Arguments... arguments) {
  std::string name = input.name();
  return {std::move(name), std::make_unique<Decoder>(std::move(input), arguments...)};
}

} // namespace

Reader decompressed(Reader input) {
  if (input.starts_with(gzip_magic))
    return through<GzipSource>(std::move(input));
  return input;
}

Reader as_narrow_text(Reader input) {
  // With no mark, UTF-16 shows in the zero that accompanies each ASCII character.
  std::string const start(input.peek(4));
  auto const has_zeros_at = [&](int at) {
    return start.size() == 4 && start[at] == 0 && start[at + 2] == 0 && start[1 - at] != 0 &&
           start[3 - at] != 0;
  };
  if (input.starts_with("\xFF\xFE") || has_zeros_at(1))
    input = through<Utf16Source>(std::move(input), false);
  else if (input.starts_with("\xFE\xFF") || has_zeros_at(0))
    input = through<Utf16Source>(std::move(input), true);

  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (input.starts_with(byte_order_mark))
    input.skip(byte_order_mark.size());
  return input;
}

} // namespace tilemul::app::io
