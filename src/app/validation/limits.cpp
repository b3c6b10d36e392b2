#include <app/validation/limits.hpp>

#include <fmt/core.h>

namespace tilemul::app {

void Extremes::add(double an_entry, double a_limit, double an_error) {
  entry = std::max(entry, std::fabs(an_entry));
  limit = std::max(limit, a_limit);
  error = std::max(error, an_error);
}

std::string Extremes::doubt() const {
  constexpr double widest_useful = 0.1;
  if (error == 0 || limit <= widest_useful * entry)
    return {};
  return fmt::format("the limit is too wide to mean much: it allows an error of {:.3g} where the "
                     "largest entry is {:.3g}, and the largest error is {:.3g}",
                     limit, entry, error);
}

} // namespace tilemul::app
