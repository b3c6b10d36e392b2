#include <app/support/errors.hpp>

#include <app/support/text.hpp>

#include <cstdio>

namespace tilemul::app {

Error current_error() {
  try {
    throw;
  } catch (Error const &error) {
    return {error.code(), reason_of(error)};
  } catch (std::invalid_argument const &error) { // how the library refuses an argument
    return InputError(reason_of(error));
  } catch (std::bad_alloc const &) {
    return EnvironmentError("out of memory");
  } catch (std::exception const &error) {
    return EnvironmentError(reason_of(error));
  }
}

void print_error(std::string const &message) {
  std::fflush(stdout);
  std::fprintf(stderr, "tilemul: %s\n", one_line(message).c_str());
}

} // namespace tilemul::app
