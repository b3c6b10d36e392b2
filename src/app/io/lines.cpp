#include <app/io/lines.hpp>

namespace tilemul::app::io {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// The length of the whole lines. A CR at the very end may yet be followed by LF.
std::size_t whole_lines_in(std::string_view text) {
  std::size_t end = text.rfind('\n');
  if (end == none && text.find_last_not_of('\r') != none)
    end = text.rfind('\r', text.find_last_not_of('\r'));
  return end == none ? 0 : end + 1;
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

bool Lines::append_lines(Chunk &chunk, std::size_t bytes) {
  constexpr char dos_end_of_file = '\x1A';
  std::string const what = "a line of " + input_.name();
  std::size_t const start = chunk.last;
  chunk.storage.grow_to(start + unfinished_line_.size(), what);
  chunk.last += unfinished_line_.copy(chunk.storage.data() + start, none);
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
      if (chunk.last > start && text[chunk.last - 1] != '\n')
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
  std::size_t const seen = ahead_.last - ahead_.first;
  return append_lines(ahead_, std::max(std::min(chunk_bytes_, first_look), seen / 2));
}

void Lines::skip_to(char const *place) {
  ahead_.first_line = ahead_.line_of(place);
  ahead_.first = place - ahead_.storage.data();
}

bool Lines::take(Chunk &chunk) {
  if (ahead_.first != ahead_.last) {
    chunk = std::exchange(ahead_, {});
    return true;
  }
  chunk.first = chunk.last = 0;
  return append_lines(chunk, chunk_bytes_);
}

} // namespace tilemul::app::io
