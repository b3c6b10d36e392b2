#include <app/support/process_setup.hpp>

#include <app/support/errors.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tilemul::app {
namespace {

/// Otherwise the next file to be opened would take the descriptor, and get what is printed to it.
void occupy_if_closed(int descriptor, int mode) {
  if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", mode) != descriptor)
    throw EnvironmentError("a standard stream is closed, and /dev/null cannot take its place");
}

bool is_limited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

} // namespace

void set_up_process() {
  // Input and output get the wrong mode, so that using them still fails. Messages are dropped.
  occupy_if_closed(STDIN_FILENO, O_WRONLY);
  occupy_if_closed(STDOUT_FILENO, O_RDONLY);
  occupy_if_closed(STDERR_FILENO, O_WRONLY);

  std::signal(SIGXFSZ, SIG_IGN); // a write past ulimit -f then fails, and is reported

  if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) {
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1); // each further arena would reserve 64 MiB
#endif
  }
}

} // namespace tilemul::app
