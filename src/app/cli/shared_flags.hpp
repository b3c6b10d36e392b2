#pragma once

// Flags that several commands take.

#include <app/backends/runtime.hpp>
#include <app/flags/command.hpp>
#include <app/flags/values.hpp>
#include <app/report/console.hpp>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace tilemul::app {

/// One of the backends in this build. Throws InputError.
inline std::string parse_backend(std::string_view text) {
  std::vector<std::string> const names = backend_names();
  std::string name = lower_case(text);
  if (std::find(names.begin(), names.end(), name) == names.end())
    throw InputError("--backend: '" + std::string(text) + "' is not in this build, which has " +
                     join(names));
  return name;
}

/// Kokkos 3 crashes with over 512 threads, and any version if OpenMP grants fewer than asked.
inline int most_threads() {
  char const *const variable = std::getenv("OMP_THREAD_LIMIT");
  int const limit = variable != nullptr ? std::atoi(variable) : 0;
  int const most = std::max<int>(512, std::thread::hardware_concurrency());
  return limit > 0 ? std::min(limit, most) : most;
}

inline constexpr char const *threads_are_unused =
    "--threads has no effect without the openmp or threads backend";

/// What a run must reach, and how it says so.
struct VerdictFlags {
  std::optional<std::string> gflops;
  std::optional<std::string> peak;
  Console console;

  /// These flags, after the command's own.
  std::vector<Flag> describe_after(std::vector<Flag> flags) {
    flags.insert(
        flags.end(),
        {{"--require-gflops", "RATE", "fail if a backend's best case is slower", &gflops},
         {"--require-peak", "PERCENT", "fail if it is below this share of its ceiling", &peak},
         {"--wide", "", "show every column, and do not wrap lines", &console.wide},
         {"--quiet", "", "print only failures and the BEST and RESULT lines", &console.quiet}});
    return flags;
  }

  Requirements requirements() const {
    Requirements required;
    if (gflops)
      required.gflops = parse_amount("--require-gflops", *gflops);
    if (peak)
      required.percent_of_ceiling = parse_percent("--require-peak", *peak);
    if (required.percent_of_ceiling > 100)
      throw InputError("--require-peak: '" + *peak +
                       "' is more than 100%, which no case can reach");
    return required;
  }
};

struct RankTimeout {
  std::optional<std::string> text;

  Flag describe() {
    return {"--rank-timeout", "TIME", "end the job if a rank is this late (default: 5m)", &text};
  }
  double seconds() const { return parse_duration("--rank-timeout", text.value_or("5m")); }
};

} // namespace tilemul::app
