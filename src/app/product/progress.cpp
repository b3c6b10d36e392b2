#include <app/product/progress.hpp>

#include <app/support/text.hpp>

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

namespace tilemul::app::product {

StepProgress::StepProgress(std::string activity) : activity_(std::move(activity)) {
  try {
    thread_ = std::thread([this] { show_until_done(); });
  } catch (std::system_error const &) { // under a tight ulimit, the work matters more
  }
}

StepProgress::~StepProgress() {
  {
    std::lock_guard const lock(mutex_);
    is_done_ = true;
  }
  finished_.notify_one();
  if (thread_.joinable())
    thread_.join();
}

void StepProgress::show_until_done() {
  using namespace std::chrono_literals;
  constexpr char const *erase_line = "\r\033[K";
  bool const on_terminal = isatty(STDERR_FILENO) != 0;
  bool is_shown = false;
  std::chrono::milliseconds pause = 2s;
  std::unique_lock lock(mutex_);
  while (!finished_.wait_for(lock, pause, [this] { return is_done_; })) {
    double const fraction = fraction_;
    std::string const share = fraction > 0 ? fmt::format("{:.0f}% in ", 100 * fraction) : "";
    std::fprintf(stderr, "%stilemul: %s: %s%.0f s%s", on_terminal ? erase_line : "",
                 one_line(activity_).c_str(), share.c_str(), watch_.seconds(),
                 on_terminal ? "" : "\n");
    is_shown = true;
    pause = on_terminal ? 250ms : std::min<std::chrono::milliseconds>(2 * pause, 60s);
  }
  if (is_shown && on_terminal)
    std::fputs(erase_line, stderr);
}

} // namespace tilemul::app::product
