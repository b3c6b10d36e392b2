// Products from pageable host memory to pageable host memory, through the GPU.
// Counters are rates in GFLOP/s, and the milliseconds of one further, traced call.

#include "cublas_trip.hpp"
#include "paired.hpp"
#include "product.hpp"

#include <tilemul/detail/multiply.hpp>
#include <tilemul/offload/trace.hpp>

#include <iostream>

namespace tilemul::bench {
namespace {

namespace offload = detail::offload;
using Host = Kokkos::DefaultHostExecutionSpace;

enum class Rival {
  sequence,      // cudaMemcpy, cuBLAS, cudaMemcpy
  unconstrained, // our own call with no budget
};

struct Trip {
  Op op;
  Size size;
  Rival rival = Rival::sequence;
  double share = 0; // the budget, as a part of the three matrices' size
};

bool any_wrong = false;

void report(benchmark::State &state, offload::Trace const &trace) {
  using offload::Kind;
  for (Kind const kind : {Kind::allocate, Kind::upload, Kind::kernel, Kind::download, Kind::free})
    state.counters[std::string(name(kind)) + "_ms"] = 1e3 * busy_seconds(trace, kind);
  auto const first = std::find_if(trace.tasks.begin(), trace.tasks.end(),
                                  [](auto const &task) { return task.kind == Kind::kernel; });
  state.counters["first_kernel_ms"] = 1e3 * first->start;
  state.SetLabel(to_string(trace.tiling));
}

template <class T>
void run(benchmark::State &state, Trip const &trip) {
  auto const [m, n, k] = trip.size;
  Product<Host, T> const product({"", trip.op, {}, {}, trip.size, {}}, Layout::row);
  detail::Problem<T> const &problem = product.problem;
  OffloadOptions options;
  options.device_memory = std::size_t(
      trip.share * double(m * k + (trip.op == Op::gemm ? k * n : 0) + m * n) * sizeof(T));
  Kokkos::Cuda const gpu;
  Contender const ours{"tilemul", [&] { offload::multiply(gpu, problem, options); }};
  ours.run();
  if (!product.samples_are_right()) {
    any_wrong = true;
    return state.SkipWithError("the result is wrong");
  }

  Contender const peer =
      trip.rival == Rival::sequence
          ? Contender{"sequence", CublasTrip<T>(problem)}
          : Contender{"unconstrained", [&] { offload::multiply(gpu, problem, {}); }};
  run_paired(state, 2.0 * double(m * n * k), ours, {peer});
  offload::Trace trace;
  ours.run();
  offload::multiply(gpu, problem, options, &trace);
  report(state, trace);
}

template <class T>
void add(std::string const &group, Trip const &trip) {
  using std::to_string;
  std::string const name = group + (trip.op == Op::gemm ? "/gemm/f" : "/aat/f") +
                           to_string(8 * sizeof(T)) + "/" + to_string(trip.size.m) + "x" +
                           to_string(trip.size.n) + "x" + to_string(trip.size.k);
  benchmark::RegisterBenchmark(name.c_str(), run<T>, trip)
      ->UseManualTime()
      ->Iterations(trip.size.m * trip.size.k < 1 << 24 ? 15 : 7)
      ->Unit(benchmark::kMillisecond);
}

void register_cases() {
  constexpr Size large{8192, 8192, 8192};
  for (Index const n : {100, 512, 1024, 2048, 4096, 8192})
    add<double>("trip", {Op::gemm, {n, n, n}});
  add<float>("trip", {Op::gemm, large});
  add<double>("trip", {Op::aat, large});
  add<double>("trip", {Op::aat, {64, 64, 1'000'000}});
  add<double>("trip", {Op::gemm, {1'000'000, 32, 32}});
  for (Op const op : {Op::gemm, Op::aat})
    add<double>("quarter", {op, large, Rival::unconstrained, 0.25});
}

} // namespace
} // namespace tilemul::bench

int main(int argc, char **argv) try {
  benchmark::Initialize(&argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  tilemul::bench::register_cases();
  benchmark::RunSpecifiedBenchmarks();
  return tilemul::bench::any_wrong ? 1 : 0;
} catch (std::exception const &error) {
  std::cerr << error.what() << '\n';
  return 3;
}
