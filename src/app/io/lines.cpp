#include <app/io/lines.hpp>

namespace tilemul::app::io {
namespace {

/// The length of the whole lines. A few CRs at the very end may yet be followed by LF.
std::size_t whole_lines_in(std::string_view text) {
  constexpr std::size_t many = 1 << 15;
  std::size_t end = text.rfind('\n');
  if (end == std::string_view::npos) {
    std::size_t const before_crs = text.find_last_not_of('\r');
    if (before_crs == std::string_view::npos)
      return text.size() < many ? 0 : text.size();
    end = text.rfind('\r', before_crs);
  }
  return end == std::string_view::npos ? 0 : end + 1;
}

/// CRs before an LF become spaces, and any other becomes an LF.
void unify_line_ends(char *at, char *last) {
  while ((at = static_cast<char *>(std::memchr(at, '\r', last - at))) != nullptr) {
    char *const after = std::find_if(at, last, [](char letter) { return letter != '\r'; });
    std::fill(at, after, after != last && *after == '\n' ? ' ' : '\n');
    at = after;
  }
}

} // namespace

void Chunk::clear() {
  first = last = 0;
  dropped.clear();
}

std::int64_t Chunk::dropped_before(char const *place) const {
  std::int64_t count = 0;
  for (auto const &[offset, lines] : dropped)
    count += offset > first && storage.data() + offset <= place ? lines : 0;
  return count;
}

bool Lines::append_lines(Chunk &chunk, std::size_t bytes) {
  constexpr char dos_end_of_file = '\x1A';
  std::string const what = "a line of " + input_.name();
  std::size_t const start = chunk.last;
  chunk.storage.grow_to(start + unfinished_line_.size(), what);
  chunk.last += unfinished_line_.copy(chunk.storage.data() + start, std::string_view::npos);
  unfinished_line_.clear();

  for (bool is_whole = false; !is_whole;) {
    chunk.storage.grow_to(chunk.last + bytes, what);
    char *const text = chunk.storage.data();
    std::string_view const fresh(text + chunk.last, input_.read(text + chunk.last, bytes));
    std::size_t const whole = whole_lines_in(fresh);
    if (fresh.size() < bytes) {
      chunk.last += fresh.size();
      if (chunk.last > start && text[chunk.last - 1] == dos_end_of_file)
        --chunk.last;
      if (chunk.last > start && text[chunk.last - 1] != '\n' && text[chunk.last - 1] != '\r')
        text[chunk.last++] = '\n';
      is_whole = true;
    } else if (whole > 0) {
      chunk.last += whole;
      unfinished_line_ = fresh.substr(whole);
      is_whole = true;
    } else {
      chunk.last += bytes;
    }
  }
  unify_line_ends(chunk.storage.data() + start, chunk.storage.data() + chunk.last);
  return chunk.last > start;
}

bool Lines::look_further() {
  constexpr std::size_t first_look = 1 << 16;
  if (ahead_.size() == 0)
    ahead_.clear();
  return append_lines(ahead_, std::max(std::min(chunk_bytes_, first_look), ahead_.size() / 2));
}

void Lines::skip_to(char const *place) {
  ahead_.first_line = ahead_.line_of(place);
  ahead_.first = place - ahead_.storage.data();
}

void Lines::drop_from(char const *place) {
  if (place == ahead_.begin())
    return skip_to(ahead_.end());
  std::int64_t const lines = std::count(place, ahead_.end(), '\n');
  ahead_.last = place - ahead_.storage.data();
  ahead_.dropped[ahead_.last] += lines;
}

bool Lines::take(Chunk &chunk) {
  if (ahead_.size() > 0) {
    chunk = std::exchange(ahead_, {});
    return true;
  }
  chunk.clear();
  return append_lines(chunk, chunk_bytes_);
}

} // namespace tilemul::app::io
