#include <app/support/progress.hpp>

#include <app/support/text.hpp>

#include <fmt/core.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace tilemul::app {

ProgressLine::ProgressLine() {
  char const *const terminal = std::getenv("TERM");
  is_redrawn_ =
      isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::string(terminal) != "dumb";
}

void ProgressLine::show(std::string const &text) {
  if (!is_redrawn_) {
    std::fprintf(stderr, "%s\n", text.c_str());
    return;
  }
  winsize size{};
  int const width =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  clear();
  std::fprintf(stderr, "%.*s", width - 1, text.c_str()); // a line that wraps cannot be erased
  is_visible_ = true;
}

void ProgressLine::show_step(std::size_t number, std::size_t steps, std::string const &name) {
  constexpr std::size_t bar_width = 20;
  std::string const bar(bar_width * (number - 1) / steps, '#');
  show(is_redrawn_ ? fmt::format("[{:<{}}] {}/{} {}", bar, bar_width, number, steps, name)
                   : fmt::format("[{}/{}] {}", number, steps, name));
}

void ProgressLine::clear() {
  if (is_visible_)
    std::fputs("\r\033[K", stderr);
  is_visible_ = false;
}

ProgressTimer::ProgressTimer(std::string const &activity) {
  constexpr double first_pause = 2;
  auto const show = [this, name = one_line(activity), pause = first_pause]() mutable {
    double const fraction = fraction_;
    std::string const share = fraction > 0 ? fmt::format("{:.0f}% in ", 100 * fraction) : "";
    line_.show(fmt::format("tilemul: {}: {}{:.0f} s", name, share, watch_.seconds()));
    return pause = line_.is_redrawn() ? 0.25 : std::min(2 * pause, 60.0);
  };
  next_thread_is_optional = true;
  try {
    ticker_.emplace(first_pause, show);
  } catch (std::system_error const &) { // a ulimit allows no thread: work without the display
  }
  next_thread_is_optional = false;
}

} // namespace tilemul::app
