#include <app/io/reader.hpp>

#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace tilemul::app::io {

std::optional<std::size_t> Reader::remaining() const {
  std::optional<std::size_t> const size = source_->size();
  return size ? std::optional(*size - std::min(*size, offset_)) : std::nullopt;
}

std::size_t Reader::read_source(char *to, std::size_t bytes) {
  std::size_t done = 0;
  while (done < bytes && !exhausted_) {
    std::size_t const count = source_->read(to + done, bytes - done);
    exhausted_ = count == 0;
    done += count;
  }
  return done;
}

std::string_view Reader::peek(std::size_t bytes) {
  if (end_ - begin_ < bytes && !exhausted_) {
    std::size_t const wanted = std::max<std::size_t>(bytes, 4096);
    ahead_.grow_to(wanted, name_);
    std::memmove(ahead_.data(), ahead_.data() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
    end_ += read_source(ahead_.data() + end_, wanted - end_);
  }
  return {ahead_.data() + begin_, std::min(bytes, end_ - begin_)};
}

void Reader::skip(std::size_t bytes) {
  begin_ += bytes;
  offset_ += bytes;
}

std::size_t Reader::read(char *to, std::size_t bytes) {
  std::size_t const buffered = std::min(bytes, end_ - begin_);
  std::copy_n(ahead_.data() + begin_, buffered, to);
  begin_ += buffered;
  std::size_t const count = buffered + read_source(to + buffered, bytes - buffered);
  offset_ += count;
  return count;
}

Storage Reader::map(std::size_t bytes) {
  Storage mapped = source_->map(offset_, bytes);
  if (mapped.is_mapped()) {
    offset_ += bytes;
    begin_ = end_;
    exhausted_ = true;
  }
  return mapped;
}

void Reader::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", name_, problem));
}

void Reader::fail_at_line(std::int64_t line, std::string_view problem) const {
  throw InputError(fmt::format("{}, line {}: {}", name_, line, problem));
}

std::string excerpt(std::string_view text) {
  std::size_t shown = 40;
  if (text.size() <= shown)
    return fmt::format("'{}'", one_line(text));
  while (shown > 0 && (text[shown] & 0xC0) == 0x80) // inside a UTF-8 character
    --shown;
  return fmt::format("'{}...'", one_line(text.substr(0, shown)));
}

} // namespace tilemul::app::io
