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

bool Lines::append_lines(Block &block, std::size_t bytes) {
  constexpr char dos_end_of_file = '\x1A';
  std::string const what = "a line of " + input_.name();
  std::size_t const start = block.last;
  block.storage.grow_to(start + unfinished_line_.size(), what);
  block.last += unfinished_line_.copy(block.storage.data() + start, none);
  unfinished_line_.clear();

  for (bool is_whole = false; !is_whole;) {
    block.storage.grow_to(block.last + bytes, what);
    char *const text = block.storage.data();
    std::string_view const fresh(text + block.last, input_.read(text + block.last, bytes));
    std::size_t const whole = whole_lines_in(fresh);
    if (fresh.size() < bytes) {
      block.last += fresh.size();
      if (block.last > start && text[block.last - 1] == dos_end_of_file)
        --block.last;
      if (block.last > start && text[block.last - 1] != '\n')
        text[block.last++] = '\n';
      is_whole = true;
    } else if (whole > 0) {
      block.last += whole;
      unfinished_line_ = fresh.substr(whole);
      is_whole = true;
    } else {
      block.last += bytes;
    }
  }
  unify_line_ends(block.storage.data() + start, block.storage.data() + block.last);
  return block.last > start;
}

bool Lines::look_further() {
  constexpr std::size_t first_look = 1 << 16;
  std::size_t const seen = ahead_.last - ahead_.first;
  return append_lines(ahead_, std::max(std::min(block_bytes_, first_look), seen / 2));
}

void Lines::skip_to(char const *place) {
  ahead_.first_line = ahead_.line_of(place);
  ahead_.first = place - ahead_.storage.data();
}

bool Lines::take(Block &block) {
  if (ahead_.first != ahead_.last) {
    block = std::exchange(ahead_, {});
    return true;
  }
  block.first = block.last = 0;
  return append_lines(block, block_bytes_);
}

} // namespace tilemul::app::io
