// Under `ulimit -v`, address space is scarce before main begins. OpenBLAS reserves 128 MiB a thread
// while it loads, and retries for ever if that fails. This turns the hang into a message.

#include <app/support/errors.hpp>

#ifdef __linux__

#include <malloc.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <string_view>

namespace tilemul::app {
namespace {

bool is_watching = false;

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void give_up(int /*signal*/) {
  constexpr std::string_view message =
      "tilemul: cannot start within ulimit -v or -d: OpenBLAS reserves 128 MiB of address space "
      "for each thread; raise the limit or lower OMP_NUM_THREADS\n";
  [[maybe_unused]] ssize_t const written = write(STDERR_FILENO, message.data(), message.size());
  _exit(static_cast<int>(ExitCode::environment));
}

/// The timer counts CPU time, so a slow file system does not set it off.
void set_timer(int seconds, void (*handler)(int)) {
  itimerval const timer{{0, 0}, {seconds, 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  std::signal(SIGPROF, handler);
}

void before_libraries() {
  is_watching = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
  if (is_watching)
    set_timer(3, give_up);
}

[[gnu::section(".preinit_array"), gnu::used,
  maybe_unused]] void (*const run_first)() = before_libraries;

[[gnu::constructor]] void after_libraries() {
  if (!is_watching)
    return;
  set_timer(0, SIG_DFL);
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1); // each further arena would reserve 64 MiB
#endif
}

} // namespace
} // namespace tilemul::app

#endif
