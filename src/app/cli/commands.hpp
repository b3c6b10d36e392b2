#pragma once

#include <app/flags/command.hpp>

namespace tilemul::app {

Command aat_command();
Command aah_command();
Command compare_command();
Command diff_command();
Command distributed_command();
Command info_command();
Command multiply_command();
Command report_command();
Command soak_command();

} // namespace tilemul::app
