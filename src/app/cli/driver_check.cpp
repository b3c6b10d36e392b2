// Recent versions of Kokkos link the GPU's driver, so a Cuda build would not even load on a login
// node. There `tilemul` is this small program. It starts the real one, and if the driver is
// missing, lends it the toolkit's stub, which loads and finds no GPU.

#include <app/cluster/install_layout.hpp>
#include <app/support/errors.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

int main(int /*argc*/, char **argv) {
  namespace fs = std::filesystem;
  fs::path const self = fs::read_symlink("/proc/self/exe");
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
    std::string path = (self.parent_path() / TILEMUL_BIN_TO_LIB / "tilemul_no_driver").string() +
                       ':' + (self.parent_path() / "../lib/tilemul_no_driver").string();
    if (char const *const others = std::getenv("LD_LIBRARY_PATH"); others != nullptr && *others)
      path += ':' + std::string(others);
    setenv("LD_LIBRARY_PATH", path.c_str(), 1);
  }
  fs::path const program = self.parent_path() / "tilemul-cuda";
  execv(program.c_str(), argv);
  std::perror(("tilemul: cannot run " + program.string()).c_str());
  return static_cast<int>(tilemul::app::ExitCode::environment);
}
