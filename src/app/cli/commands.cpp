#include <app/cli/commands.hpp>

namespace tilemul::app {

std::vector<Command> all_commands() {
  return {compare_command(),     multiply_command(), aat_command(),  aah_command(), soak_command(),
          distributed_command(), report_command(),   diff_command(), info_command()};
}

} // namespace tilemul::app
