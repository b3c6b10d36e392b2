#include <app/results/records.hpp>

#include <fmt/core.h>

namespace tilemul::app {

void CaseRecord::note_wide_spread() {
  constexpr double widest_spread = 0.2;
  constexpr double clock_jitter = 1e-7; // seconds; the shortest calls always vary by this much
  if (noise.empty() && seconds && spread > widest_spread && *spread * *seconds > clock_jitter)
    noise = fmt::format("its times spread by {:.0f}%", 100 * *spread);
}

} // namespace tilemul::app
