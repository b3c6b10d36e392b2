#include <app/backends/runtime.hpp>
#include <app/cli/command.hpp>

#include <fmt/core.h>

namespace tilemul::app {

Command info_command() {
  return {"info", "Describe the build and the machine", "", {}, [](Invocation const &invocation) {
            Runtime const runtime(invocation.kokkos_flags);
            for (std::string const &name : backend_names())
              fmt::print("{}: {} threads\n", name, runtime.backend(name).default_threads());
            return ExitCode::ok;
          }};
}

} // namespace tilemul::app
