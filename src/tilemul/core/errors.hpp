#pragma once

#include <cstdio>
#include <sstream>
#include <stdexcept>
#include <string>

namespace tilemul::detail {

/// Throws std::invalid_argument with the parts written one after another.
template <class... Parts>
[[noreturn]] void reject(Parts const &...parts) {
  std::ostringstream message;
  ((message << "tilemul: ") << ... << parts);
  throw std::invalid_argument(message.str());
}

/// Throws `error` again, with the labels that are not empty added to its message.
[[noreturn]] void rethrow_with_labels(std::invalid_argument const &error, std::string const &a,
                                      std::string const &b, std::string const &c);

/// A call failed after it had begun to write C, so it cannot simply be made again.
class PartlyWritten : public std::exception {
public:
  /// Allocates nothing: the cause may be a lack of memory.
  explicit PartlyWritten(std::exception const &cause) {
    std::snprintf(message_, sizeof message_, "tilemul: C is partly written: %s", cause.what());
  }

  char const *what() const noexcept override { return message_; }

private:
  char message_[256];
};

} // namespace tilemul::detail
