#include <tilemul/core/errors.hpp>

#include <utility>

namespace tilemul::detail {

void rethrow_with_labels(std::invalid_argument const &error, std::string const &a,
                         std::string const &b, std::string const &c) {
  std::string labels;
  for (auto const &[name, label] : {std::pair("A", &a), std::pair("B", &b), std::pair("C", &c)})
    if (!label->empty())
      labels += (labels.empty() ? " (" : ", ") + (name + (" is \"" + *label + '"'));
  throw std::invalid_argument(error.what() + (labels.empty() ? labels : labels + ')'));
}

} // namespace tilemul::detail
