#pragma once

#include <stdexcept>
#include <string>

namespace tilemul::app {

enum class ExitCode {
  ok = 0,
  wrong_result = 1, // or a regression, or a rate below what was required
  bad_input = 2,    // or bad usage
  environment = 3,  // no GPU, no memory, cannot write
};

/// A failure that main reports as one line on standard error.
class Error : public std::runtime_error {
public:
  Error(ExitCode code, std::string const &message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

private:
  ExitCode code_;
};

struct InputError : Error {
  explicit InputError(std::string const &message) : Error(ExitCode::bad_input, message) {}
};

struct EnvironmentError : Error {
  explicit EnvironmentError(std::string const &message) : Error(ExitCode::environment, message) {}
};

/// The exception that is being handled, with its exit code. Call it only in a catch block.
Error current_error();

/// One line on standard error, after all that standard output holds.
void print_error(std::string const &message);

} // namespace tilemul::app
