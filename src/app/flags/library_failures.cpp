// Libraries that run out of memory or threads cannot tell their caller. OpenBLAS retries mmap for
// ever, even before main, and raises SIGINT or hangs if it lacks a thread. libgomp and MPI exit
// with 1, which here means a wrong result. So the program wraps these functions of the C library.
// Each passes its calls on unchanged, and turns such a failure into one line and exit code 3.

#undef _FILE_OFFSET_BITS // which would rename mmap to mmap64

#include <app/support/errors.hpp>
#include <app/support/ticker.hpp>

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <mutex>

#ifdef __GLIBC__

namespace {

/// Allocates nothing, and runs no destructors, which might wait for the thread that failed.
[[noreturn]] void give_up(char const *message) {
  static std::mutex first_thread;
  first_thread.lock();
  std::fprintf(stderr, "tilemul: %.*s\n", static_cast<int>(std::strcspn(message, "\n")), message);
  std::_Exit(static_cast<int>(tilemul::app::ExitCode::environment));
}

void give_up_on_failure(int status) {
  if (status == EXIT_FAILURE)
    give_up("a library ended the program; if it ran out of memory, raise ulimit -v or -d");
}

/// For an exception that nothing can catch, such as one inside a parallel region.
std::terminate_handler const usual_terminate = std::set_terminate([] {
  try {
    if (std::current_exception())
      throw;
  } catch (std::exception const &error) {
    give_up(error.what());
  }
  usual_terminate();
});

template <class Function>
Function *wrapped(char const *name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved

extern "C" void *mmap(void *address, size_t length, int protection, int flags, int descriptor,
                      off_t offset) noexcept {
  constexpr int most_failures = 1000; // far more than an allocator that tries smaller sizes makes
  thread_local int failures_in_a_row = 0;
  // By its other name, because dlsym allocates, and malloc may be the caller.
  void *const mapped = mmap64(address, length, protection, flags, descriptor, offset);
  failures_in_a_row = mapped == MAP_FAILED && errno == ENOMEM ? failures_in_a_row + 1 : 0;
  if (failures_in_a_row == most_failures)
    give_up("out of address space, of which OpenBLAS takes 128 MiB for each thread: raise "
            "ulimit -v or -d, or lower OMP_NUM_THREADS");
  return mapped;
}

extern "C" int pthread_create(pthread_t *thread, pthread_attr_t const *attributes,
                              void *(*start)(void *), void *argument) noexcept {
  using Create = int(pthread_t *, pthread_attr_t const *, void *(*)(void *), void *);
  int const error = wrapped<Create>("pthread_create")(thread, attributes, start, argument);
  if (error == EAGAIN && !tilemul::app::next_thread_is_optional)
    give_up("cannot start a thread: raise ulimit -v, -d or -u, or lower OMP_NUM_THREADS");
  return error;
}

/// Returning from main does not come through here.
extern "C" void exit(int status) noexcept {
  give_up_on_failure(status);
  wrapped<void(int)>("exit")(status);
  std::abort();
}

extern "C" void _exit(int status) {
  give_up_on_failure(status);
  std::_Exit(status);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif
