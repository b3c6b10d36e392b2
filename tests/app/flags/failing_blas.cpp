// A BLAS to preload, whose dgemm fails as FAILURE says: mmap, exit, _exit or throw.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

extern "C" void dgemm_() {
  std::string const failure = std::getenv("FAILURE");
  constexpr std::size_t too_much = std::size_t{1} << 60;
  while (failure == "mmap" &&
         mmap(nullptr, too_much, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
  }
  if (failure == "throw")
    std::thread([] { throw std::runtime_error("no workspace\nand a backtrace"); }).join();
  if (failure == "_exit")
    _exit(1);
  std::exit(1);
}
