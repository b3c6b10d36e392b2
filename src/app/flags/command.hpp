#pragma once

// A command describes its flags as data. Only main.cpp hands them to CLI11,
// which is slow to compile.

#include <app/support/errors.hpp>

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tilemul::app {

struct Flag {
  std::string names; // "-o,--output"; with no dash, a required positional argument
  std::string value; // its name in the help, such as "FILE"
  std::string help;
  /// A switch; a value that may be given once; or values that add up.
  std::variant<bool *, std::optional<std::string> *, std::vector<std::string> *> target;
};

struct Invocation {
  std::string command_line; // quoted for a shell
  std::vector<std::string> kokkos_flags;
  std::vector<std::string> arguments; // all of them, as given
};

struct Command {
  std::string name;
  std::string summary;
  std::string footer; // the end of its help: notes and examples
  std::vector<Flag> flags;
  /// Owns what the flags point to. Reports a failure by throwing Error.
  std::function<ExitCode(Invocation const &)> run;
};

/// Each executable defines this. The first command runs when none is named.
std::vector<Command> all_commands();

} // namespace tilemul::app
