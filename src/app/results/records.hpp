#pragma once

// What a run leaves behind. docs/results.md describes each field.

#include <app/results/case.hpp>
#include <app/support/errors.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilemul::app {

inline constexpr int newest_format = 2;

/// The oldest format that can tell cases of this input from all others.
inline int format_for(Input const &input) { return input.has_scalars() || input.batch > 0 ? 2 : 1; }

// The commands that write results. Each times a case in its own way.
inline constexpr std::string_view compare_mode = "compare";
inline constexpr std::string_view soak_mode = "soak";
inline constexpr std::string_view distributed_mode = "distributed";

using Measured = std::optional<double>;

/// What the fastest valid case of each problem, backend and rank must reach.
struct Requirements {
  Measured gflops;
  Measured percent_of_ceiling;

  bool any() const { return gflops || percent_of_ceiling; }
  auto key() const { return std::tuple(gflops, percent_of_ceiling); }
};

/// The build, the machine and the command. What does not apply is empty or 0.
struct RunRecord {
  int format = 1;
  std::string version;
  std::string started; // UTC, as in ISO 8601
  std::string host;
  std::string label;
  std::string command;
  std::string mode{compare_mode};
  std::string preset;
  std::uint64_t seed = 0;
  bool resumed = false;      // it continues the run before it in the file
  std::uint64_t planned = 0; // the cases that it will have when finished, over all ranks
  Requirements required;
  std::string compiler;
  std::string kokkos;
  std::vector<std::string> backends;
  std::string cpu;
  int cpus = 0; // in the affinity mask
  std::string isa;
  std::string binding;
  std::string blas;
  std::string blas_version;
  std::string blas_core;
  std::string blas_file;
  int blas_threads = 0;
  std::string gpu;
  std::string gpu_uuid;
  std::string gpu_capability;
  std::uint64_t gpu_memory = 0;
  std::string cuda;
  std::string cublas;
  std::string cublas_settings; // the variables that change its arithmetic
  std::string slurm_job;
  std::vector<std::string> hosts; // by rank, if several ran the cases
  std::vector<std::string> warnings;
};

struct CaseRecord {
  Case what;
  std::string path;
  std::string plan;
  Measured fallback_share; // only for a kernel with a guard
  Status status = Status::skipped;
  std::string reason;

  Measured seconds;
  Measured seconds_min;
  Measured spread;
  int repeats = 0;
  int attempts = 0;
  std::string noise; // why the time cannot be trusted; empty if it can
  Measured gflops;
  Measured max_abs_error;
  Measured error_ratio;

  // With --transfers.
  Measured allocate_seconds;
  Measured upload_seconds;
  Measured kernel_seconds;
  Measured download_seconds;

  // Across MPI ranks.
  Measured communication_seconds;
  Measured memory_per_rank;

  Measured joules;
  Measured gflop_per_joule;
  Measured peak_gflops;
  Measured bandwidth;
  Measured ceiling;       // the highest `gflops` that the hardware allows this case
  std::string ceiling_of; // what sets it: the units that the path uses, or the bandwidth

  // From the access model.
  Measured reads;
  Measured writes;
  Measured work_items;

  std::string host;
  int rank = 0;
  std::string gpu_uuid;

  auto key() const { return std::tuple(rank, what.key()); }

  void set_plan(Plan const &ran) {
    path = ran.path;
    plan = to_string(ran);
    if (KernelRow const *const row = find_kernel(what.kernel);
        row != nullptr && row->accuracy == detail::Accuracy::bounded)
      fallback_share = ran.fallback_share;
  }

  bool failed() const { return status == Status::wrong || status == Status::error; }
  /// It passed, but the check could not have told a small fault from rounding.
  bool is_inconclusive() const { return status == Status::ok && !reason.empty(); }
  std::string_view verdict() const { return is_inconclusive() ? "inconclusive" : name(status); }
  /// Only such a case has a time that means anything.
  bool passed() const { return status == Status::ok && seconds && gflops; }
  bool is_noisy() const { return passed() && !noise.empty(); }
  /// In GB/s, with each matrix counted once. The case must have passed.
  double data_rate() const { return bytes() / *seconds / 1e9; }
  double bytes() const { return what.input.bytes(is_widened()); }
  /// Whether it ran on a CPU's matrix units, whose peak is not measured.
  bool uses_matrix_units() const {
    return path.find("amx") != std::string::npos || path.find("vnni") != std::string::npos;
  }
  bool is_widened() const { return path.find(widened_suffix) != std::string::npos; }
  bool is_loop_of_calls() const {
    return what.is_baseline() && what.input.batch > 0 && path != direct_cublas_path;
  }
  Measured percent_of_ceiling() const {
    return passed() && ceiling > 0 ? Measured(100 * (*gflops / *ceiling)) : std::nullopt;
  }

  /// Sets `noise` if it is empty and the times are spread widely.
  void note_wide_spread();
};

inline constexpr std::string_view bandwidth_ceiling = "bandwidth";
inline constexpr std::string_view vector_ceiling = "vector units";

using Cases = std::vector<CaseRecord>;

/// From a GPU's sensors.
struct Telemetry {
  Measured clock_mhz;
  Measured watts;
  Measured celsius;
  std::vector<std::string> throttled; // the reasons
};

/// One rank in one interval of a soak.
struct Sample {
  std::string host;
  int rank = 0;
  std::string gpu_uuid;
  Measured elapsed; // seconds, at the end of the interval
  Measured gflops;
  std::uint64_t products = 0;
  std::uint64_t corrupt = 0;
  std::string reason; // about the first corrupt product
  Telemetry telemetry;
};

using Samples = std::vector<Sample>;

struct Run {
  RunRecord record;
  std::vector<RunRecord> resumptions;
  Cases cases;
  Samples samples{};
  std::uint64_t unknown_cases = 0; // left out by the reader

  /// The record whose plan and requirements hold.
  RunRecord const &latest() const { return resumptions.empty() ? record : resumptions.back(); }
  std::uint64_t planned() const {
    return latest().planned - std::min(latest().planned, unknown_cases);
  }
  /// The cases that it has yet to write, or never did because it was killed.
  std::uint64_t unfinished() const {
    return planned() > cases.size() ? planned() - cases.size() : 0;
  }
};

struct Tally {
  int ok = 0;
  int wrong = 0;
  int skipped = 0;
  int error = 0;
  int shortfalls = 0; // of the requirements

  void add(Cases const &cases) {
    for (CaseRecord const &record : cases) {
      std::array const counts{&ok, &wrong, &skipped, &error};
      ++*counts[static_cast<std::size_t>(record.status)];
    }
  }

  bool passed() const { return ok > 0 && wrong == 0 && error == 0 && shortfalls == 0; }
  ExitCode exit_code() const {
    if (wrong > 0 || (shortfalls > 0 && ok > 0))
      return ExitCode::wrong_result;
    return passed() ? ExitCode::ok : ExitCode::environment;
  }
};

} // namespace tilemul::app
