#include <app/study/ceilings.hpp>

#include <app/compute/operands.hpp>
#include <app/machine/interference.hpp>
#include <app/machine/topology.hpp>
#include <app/support/errors.hpp>
#include <tilemul/cuda/plan/paths.hpp>

#include <algorithm>

namespace tilemul::app {
namespace {

constexpr int trials = 4;

/// How a case uses the hardware.
struct Usage {
  std::string_view path;
  std::optional<Units> units; // empty for the vector units
  double products = 1;        // on those units, for each multiply-add that `gflops` counts
  double complex_share = 1;
};

// Copied at compile time, because the library's table points to code that is not linked here.
template <std::size_t... Row>
constexpr auto usages_of(std::index_sequence<Row...> /*rows*/) {
  using detail::cuda::path_table;
  return std::array{Usage{path_table[Row].name, path_table[Row].units, path_table[Row].products,
                          path_table[Row].complex_share}...};
}
constexpr auto tensor_paths =
    usages_of(std::make_index_sequence<detail::cuda::path_table.size()>());

Usage usage_of(CaseRecord const &record) {
  Case const &what = record.what;
  Usage usage;
  for (Usage const &path : tensor_paths)
    if (path.path == record.path)
      usage = path;
  if (signature(what.input.type).is_complex)
    usage.products *= usage.complex_share;
  if (usage.path == "limbs" && what.input.init == Init::constant)
    usage.products = 1; // it multiplies only the bytes that the values need
  if (what.input.op != Op::gemm && !what.is_baseline() &&
      what.kernel != detail::name(Kernel::naive))
    usage.products *= (what.input.shape.n + 1) / (2.0 * what.input.shape.n); // one triangle
  return usage;
}

/// The tensor cores that cuBLAS might use for a case.
std::vector<Units> units_for_cublas(CaseRecord const &record) {
  ScalarType const type = record.what.input.type;
  if (record.path == direct_cublas_path)
    return is_floating(type) ? std::vector{Units::fp16_mma, Units::fp16_wgmma}
                             : std::vector{Units::int8_mma, Units::int8_wgmma};
  if (record.path.rfind("cublas", 0) == 0 && is_double_precision(type))
    return {Units::fp64_mma};
  return {};
}

std::string_view name_of(std::optional<Units> units) {
  if (!units)
    return vector_ceiling;
  switch (*units) {
  case Units::fp64_mma: return "FP64 tensor cores";
  case Units::int8_mma: return "INT8 tensor cores (mma)";
  case Units::int8_wgmma: return "INT8 tensor cores";
  case Units::fp16_mma: return "FP16 tensor cores (mma)";
  case Units::fp16_wgmma: return "FP16 tensor cores";
  }
  return {};
}

/// The bytes that must cross the memory bus in each call, even if the caches start full of them.
double memory_traffic(Backend const &backend, Case const &what, bool is_widened) {
  ScalarType const type = is_widened ? output_type(what.input.type) : what.input.type;
  ElementCounts const counts(what.input, what.storage);
  double const bytes = counts.bytes(type);
  double const cache =
      backend.on_host() ? topology().cache_bytes(what.threads) : backend.gpu()->cache;
  double const c_again = what.input.beta != 0 ? counts.bytes_of_c(type) : 0;
  return std::max(0.0, bytes - cache) * (1 + c_again / bytes);
}

/// In GFLOP/s: the best of a few runs that each last some milliseconds.
double measure_peak(std::function<Spin(Index)> const &spin) {
  constexpr double long_enough = 0.005;
  double best = 0;
  Index steps = 16;
  for (int trial = 0; trial < trials;) {
    auto const [operations, seconds] = spin(steps);
    if (operations == 0)
      return 0;
    best = std::max(best, operations / seconds);
    // Judge the length by the best rate so far, so that a slow trial does not end the search early.
    if (operations / best < long_enough)
      steps *= operations / best < long_enough / 16 ? 16 : 2;
    else
      ++trial;
  }
  return best / 1e9;
}

Index stream_bytes(Backend const &backend, int threads) {
  constexpr Index mib = 1 << 20;
  if (!backend.on_host())
    return 2048 * mib;
  auto const cache = static_cast<Index>(topology().l3_bytes());
  // Many threads may sit on several chips, each with such a cache of its own.
  return std::clamp(std::max(4 * cache, 32 * mib * threads), 128 * mib, 2048 * mib);
}

/// In GB/s, on arrays that no cache holds. None if there is too little memory for such arrays.
Measured measure_bandwidth(Backend &backend, int threads) try {
  Index const bytes = stream_bytes(backend, threads);
  if (!is_built(ScalarType::f64) ||
      backend.available_memory() < static_cast<std::size_t>(2 * bytes))
    return std::nullopt;
  Index const count = bytes / 2 / sizeof(double);
  Buffer<double> const to(backend, count);
  Buffer<double> const from(backend, count);
  Generator ones;
  ones.constant = 1;
  for (double *const array : {to.data(), from.data()})
    backend.on<double>().generate(row_major(array, 1, count), ones);

  Measured best;
  for (int trial = 0; trial < trials; ++trial) {
    Interference watcher;
    watcher.watch([&] { backend.stream(to.data(), from.data(), count); });
    double const own_share = backend.on_host() ? 1 - watcher.lost_share() : 1;
    if (own_share > 0.1) // below that, the correction is mostly its own error
      best = std::max(best.value_or(0),
                      3 * count * sizeof(double) / (own_share * watcher.seconds()) / 1e9);
  }
  return best;
} catch (EnvironmentError const &) {
  return std::nullopt;
}

} // namespace

void Ceilings::prepare(Backend &backend, Case const &what, bool wanted) {
  std::tuple const place(what.backend, what.threads);
  if (!what.transfers && bandwidths_.count(place) == 0 &&
      (wanted || memory_traffic(backend, what, what.is_baseline()) > 0))
    bandwidths_[place] = measure_bandwidth(backend, what.threads);
}

Measured Ceilings::peak_of(Backend &backend, Case const &what, std::optional<Units> units,
                           double achieved) {
  auto const spin = [&](Index steps) {
    if (units)
      return backend.spin_tensor_cores(*units, steps);
    Spin done = with_scalar(what.input.type, [&](auto zero) {
      return backend.on<OutputOf<decltype(zero)>>().spin(steps);
    });
    done.seconds *= std::max(1.0, 1.0 * what.threads / topology().usable_cpus());
    return done;
  };
  Peak &peak = peaks_[{what.backend, what.threads, what.input.type, units}];
  peak.achieved = std::max(peak.achieved, achieved);
  // A clock may differ by this much between two measurements. Beyond it, the peak is wrong,
  // perhaps because the core's other hardware thread was busy, so each later case tries again.
  constexpr double clock_drift = 1.1;
  if (peak.measured <= achieved || peak.achieved > clock_drift * peak.measured)
    peak.measured = std::max(peak.measured, measure_peak(spin));
  if (peak.measured == 0 || peak.achieved > clock_drift * peak.measured)
    return std::nullopt;
  return std::max(peak.measured, peak.achieved);
}

void Ceilings::add_to(Backend &backend, CaseRecord &record) {
  if (!record.passed() || record.what.input.alpha == 0) // then kernels skip the product
    return;
  add_peak(backend, record);
  if (record.ceiling && !record.what.transfers)
    add_bandwidth(backend, record);
  if (record.uses_matrix_units() && record.ceiling_of != bandwidth_ceiling) {
    record.ceiling = record.bandwidth = std::nullopt;
    record.ceiling_of.clear();
  }
}

void Ceilings::add_peak(Backend &backend, CaseRecord &record) {
  Case const &what = record.what;
  double const rate = *record.gflops;
  Usage usage = usage_of(record);
  // cuBLAS does not say which units it uses, so assume the fastest.
  for (Units const units : units_for_cublas(record))
    if (peak_of(backend, what, units, 0) > peak_of(backend, what, usage.units, 0))
      usage.units = units;
  // The rate of matrix units says nothing about the peak of the vector units.
  bool const is_unmeasured = record.uses_matrix_units();
  Measured const peak =
      peak_of(backend, what, usage.units, is_unmeasured ? 0 : rate * usage.products);
  if (!peak)
    return;
  record.ceiling = std::max(rate, *peak / usage.products);
  record.ceiling_of = name_of(usage.units);
  if (is_unmeasured)
    record.peak_gflops = *peak / usage.products;
  else if (!what.transfers && what.input.op == Op::gemm && !usage.units)
    record.peak_gflops = peak;
}

void Ceilings::add_bandwidth(Backend &backend, CaseRecord &record) {
  Case const &what = record.what;
  double const rate = *record.gflops;
  auto const found = bandwidths_.find({what.backend, what.threads});
  if (found == bandwidths_.end() || !found->second)
    return;
  double const bytes_per_operation =
      memory_traffic(backend, what, record.is_widened()) / what.input.operations();
  // Reads alone can outrun the mix of reads and writes that was measured, but not by more than
  // this.
  constexpr double read_advantage = 1.5;
  if (rate * bytes_per_operation > read_advantage * *found->second) {
    found->second.reset();
    return;
  }
  record.bandwidth = found->second = std::max(*found->second, rate * bytes_per_operation);
  if (*record.bandwidth < *record.ceiling * bytes_per_operation) {
    record.ceiling = std::max(rate, *record.bandwidth / bytes_per_operation);
    record.ceiling_of = bandwidth_ceiling;
  }
}

} // namespace tilemul::app
