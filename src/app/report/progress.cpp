#include <app/report/progress.hpp>

#include <fmt/core.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace tilemul::app {
namespace {

constexpr char const *erase_line = "\r\033[K";

bool can_redraw() {
  char const *const terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::string(terminal) != "dumb";
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

} // namespace

Progress::Progress(std::size_t steps) : steps_(steps), on_terminal_(can_redraw()) {}

void Progress::begin(std::string const &step) {
  constexpr std::size_t bar_width = 20;
  std::string const bar(bar_width * begun_ / steps_, '#');
  ++begun_;
  if (on_terminal_) {
    std::string const line = fmt::format("[{:<{}}] {}/{} {}", bar, bar_width, begun_, steps_, step);
    std::fprintf(stderr, "%s%s", erase_line, line.substr(0, terminal_width() - 1).c_str());
  } else {
    std::fprintf(stderr, "[%zu/%zu] %s\n", begun_, steps_, step.c_str());
  }
}

void Progress::clear() const {
  if (on_terminal_)
    std::fputs(erase_line, stderr);
}

} // namespace tilemul::app
