#include <app/cli/command.hpp>

namespace tilemul::app {

std::vector<Command> all_commands() { return {info_command(), multiply_command(), aat_command()}; }

} // namespace tilemul::app
