// Parses the command line, runs one command, and turns its failure into one
// line and an exit code. Kokkos starts only inside a command that needs it.

#include <app/flags/command.hpp>
#include <app/support/process_setup.hpp>
#include <app/support/text.hpp>
#include <tilemul/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace tilemul::app {
namespace {

constexpr char const *footer =
    "With no command, tilemul runs compare. 'tilemul help COMMAND' describes a command.\n"
    "--kokkos-* flags and the KOKKOS_* and OMP_* variables work as usual.\n\n"
    "Exit codes: 0 all well; 1 a wrong result, a regression or too low a rate;\n"
    "2 bad usage or input; 3 the environment failed (no GPU, no memory, cannot write).";

bool starts_with(std::string const &text, char const *prefix) { return text.rfind(prefix, 0) == 0; }

std::string shell_quoted(std::string const &word) {
  auto const is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("-_=+,.:/@%", letter) != nullptr;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain))
    return word;
  std::string quoted = "'";
  for (char const letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

void add_flag(CLI::App &parser, Flag const &flag) {
  if (auto const *const on = std::get_if<bool *>(&flag.target)) {
    parser.add_flag(flag.names, **on, flag.help);
    return;
  }
  bool const positional = flag.names.front() != '-';
  CLI::Option *option = nullptr;
  if (auto const *const many = std::get_if<std::vector<std::string> *>(&flag.target)) {
    option = parser.add_option(flag.names, **many, flag.help);
    if (!positional)
      option->expected(1)->allow_extra_args(false)->take_all();
  } else {
    option = parser.add_option_function<std::string>(
        flag.names,
        [one = std::get<std::optional<std::string> *>(flag.target)](std::string const &value) {
          *one = value;
        },
        flag.help);
  }
  option->type_name(flag.value)->required(positional);
}

/// Puts the default command in front, unless the words start with a command or
/// ask about the program itself. "help COMMAND" becomes "COMMAND --help".
void name_command(std::vector<std::string> &words, std::vector<Command> const &commands) {
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty() || starts_with(words[0], "-")) {
    if (words.empty() || (words[0] != "-h" && words[0] != "--help" && words[0] != "--version"))
      words.insert(words.begin(), commands.front().name);
    return;
  }
  std::vector<std::string> names;
  for (Command const &command : commands) {
    if (command.name == words[0])
      return;
    names.push_back(command.name);
  }
  throw InputError("'" + words[0] + "' is not one of the commands: " + join(names));
}

ExitCode run(std::vector<std::string> const &arguments) {
  Invocation invocation{"tilemul", {}, arguments};
  std::vector<std::string> words;
  for (std::string const &argument : arguments) {
    invocation.command_line += " " + shell_quoted(argument);
    (starts_with(argument, "--kokkos-") ? invocation.kokkos_flags : words).push_back(argument);
  }

  std::vector<Command> const commands = all_commands();
  CLI::App parser("tilemul: dense matrix multiplication on Kokkos, timed and validated", "tilemul");
  parser.set_version_flag("--version", "tilemul " TILEMUL_VERSION_STRING);
  parser.require_subcommand(0, 1);
  for (Command const &command : commands) {
    CLI::App &sub = *parser.add_subcommand(command.name, command.summary)->footer(command.footer);
    for (Flag const &flag : command.flags)
      add_flag(sub, flag);
  }
  parser.footer(footer);

  name_command(words, commands);
  std::string const chosen = words.front();
  std::reverse(words.begin(), words.end()); // CLI11 takes them from the back
  try {
    parser.parse(words);
  } catch (CLI::Success const &request) {
    parser.exit(request);
    return ExitCode::ok;
  } catch (CLI::ParseError const &error) {
    throw InputError(error.what() + (" (see tilemul " + chosen + " --help)"));
  }
  auto const is_chosen = [&](Command const &command) {
    return parser.got_subcommand(command.name);
  };
  return std::find_if(commands.begin(), commands.end(), is_chosen)->run(invocation);
}

} // namespace
} // namespace tilemul::app

int main(int argc, char **argv) {
  using namespace tilemul::app;
  try {
    set_up_process();
    ExitCode const code = run({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw EnvironmentError(std::string("cannot write to standard output: ") +
                             std::strerror(errno));
    return static_cast<int>(code);
  } catch (std::exception const &) {
    Error const error = current_error();
    print_error(error.what());
    return static_cast<int>(error.code());
  }
}
