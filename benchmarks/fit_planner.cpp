// Fits the numbers of the planner's model to the GPU at hand:
//
//   fit_planner [SHAPES]
//
// It times every candidate plan of random shapes, and finds the calibration whose predictions
// have the least squared error in the logarithm. Standard output gets that calibration in the
// form of src/tilemul/cuda/plan/calibration.hpp, and standard error how well it chooses.

#include "paired.hpp"

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/mma/streaming.hpp>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/thin/launch.hpp>

#include <cmath>
#include <cstdio>
#include <memory>
#include <random>
#include <utility>

namespace tilemul::bench {
namespace {

using namespace detail;
using namespace detail::cuda;

/// The most entries of one matrix.
constexpr Index max_entries = Index{1} << 26;

struct Sample {
  Request request;
  std::vector<double> seconds; // of each of its candidates, in their order
  /// For the streaming kernel. These candidates come last.
  std::vector<std::pair<streaming::Layout, streaming::Geometry>> layouts = {};

  std::vector<double> predictions(Device const &device, Calibration const &calibration) const {
    std::vector<double> all;
    for (Candidate const &candidate : candidates(request, device, calibration))
      all.push_back(candidate.seconds);
    for (auto const &[layout, geometry] : layouts)
      all.push_back(streaming_seconds(request, layout, geometry, device, calibration));
    return all;
  }
};

/// A GPU array of random values: zeros would run faster than real data.
template <class T>
std::shared_ptr<T> random_array(std::mt19937 &random) {
  std::vector<T> values(max_entries + 1);
  std::uniform_real_distribution uniform(-1.0, 1.0);
  constexpr std::size_t period = 100'003; // drawing them all would take longer than the fit
  for (std::size_t at = 0; at < values.size(); ++at)
    if (T &value = values[at]; at >= period)
      value = values[at - period];
    else if constexpr (is_complex<T>)
      value = T(uniform(random), uniform(random));
    else
      value = std::is_integral_v<T> ? T(random()) : T(OutputOf<T>(uniform(random)));
  void *memory = nullptr;
  check(cudaMalloc(&memory, values.size() * sizeof(T)), "allocating");
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault), "copying");
  return {static_cast<T *>(memory), cudaFree};
}

/// Sides are uniform in their logarithms. Every third product is A·Aᵀ, and every fourth unaligned.
template <class T>
Problem<T> random_problem(int number, T const *a, T const *b, OutputOf<T> *c,
                          std::mt19937 &random) {
  auto const side = [&](double longest) {
    double const exponent = std::uniform_real_distribution(5.0, std::log2(longest))(random);
    return round_up(std::lround(std::exp2(exponent)),
                    std::max<Index>(4, wide_copy_bytes / sizeof(T)));
  };
  bool const is_aat = number % 3 == 0;
  Index const misalignment = number % 4 == 0 ? 1 : 0;
  Index const m = side(6000);
  Index const n = is_aat ? m : side(6000);
  Index const k = side(0.5 * max_entries / std::max(m, n));
  MatrixRef<T const> const left{a + misalignment, m, k, k, 1};
  if (is_aat)
    return aat_problem<T>("N", 1, left, 0, {c, m, n, n, 1}, Fill::full);
  return gemm_problem<T>("N", "N", 1, left, {b, k, n, n, 1}, 0, {c, m, n, n, 1});
}

/// In turn tall × small, tallᵀ × tall, and a batch, with widths from 3 to 32 or a little more.
template <class T>
Problem<T> thin_problem(int number, T const *a, T const *b, T *c, std::mt19937 &random) {
  Index const n = std::uniform_int_distribution(3, number % 3 == 2 ? 72 : 32)(random);
  Index const length = max_entries / n;
  constexpr Index most_matrices = 1 << 16; // a large tile for each takes long
  if (number % 3 == 0)
    return gemm_problem<T>("N", "N", 1, {a, length, n, n, 1}, {b, n, n, n, 1}, 0,
                           {c, length, n, n, 1});
  if (number % 3 == 1)
    return gemm_problem<T>("T", "N", 1, {a, length, n, n, 1}, {b, length, n, n, 1}, 0,
                           {c, n, n, n, 1});
  return {1,
          {a, n, n, n, 1},
          {b, n, n, n, 1},
          0,
          {c, n, n, n, 1},
          {},
          {},
          {std::min(length / n, most_matrices), n * n, n * n, n * n}};
}

/// The median time of one call and a fence.
double seconds_of(std::function<void()> const &queue, Stream const &stream) {
  Contender const call{"", [&] {
                         queue();
                         check(cudaStreamSynchronize(stream.handle), "running a plan");
                       }};
  call.run();
  std::vector<double> times(5);
  for (double &time : times)
    time = seconds_per_call(call, 1);
  return median(times);
}

template <class T>
void measure(int shapes, Stream const &stream, std::vector<Sample> &samples) {
  std::mt19937 random(1);
  auto const a = random_array<T>(random);
  auto const b = random_array<T>(random);
  auto const c = random_array<OutputOf<T>>(random);
  Device const &device = describe(stream.device);
  auto const add_sample = [&](Problem<T> const &problem) {
    Sample &sample =
        samples.emplace_back(Sample{request_for(problem, Accuracy::bounded, SIZE_MAX), {}});
    for (Candidate const &candidate : candidates(sample.request, device))
      sample.seconds.push_back(
          seconds_of([&] { execute(problem, candidate.plan, stream); }, stream));
  };
  for (int number = 0; number < shapes; ++number)
    add_sample(random_problem<T>(number, a.get(), b.get(), c.get(), random));

  if constexpr (has_mma_streaming<T>)
    for (int number = 0; number < shapes / 2; ++number) {
      Problem<T> const problem = thin_problem<T>(number, a.get(), b.get(), c.get(), random);
      add_sample(problem);
      Sample &sample = samples.back();
      Kokkos::Cuda const space; // on the same stream
      if (auto const layout = thin::streaming_layout(space, problem, SIZE_MAX)) {
        sample.layouts.emplace_back(*layout, thin::streaming_geometry<Kokkos::Cuda, T>);
        sample.seconds.push_back(
            seconds_of([&] { thin::launch_streaming(space, problem, *layout); }, stream));
      }
      if (auto const layout = mma_streaming_layout(
              sample.request.type, streaming::request_for(problem, SIZE_MAX), device)) {
        sample.layouts.emplace_back(*layout, mma_streaming_geometry());
        sample.seconds.push_back(
            seconds_of([&] { run_streaming(problem, *layout, stream); }, stream));
      }
    }
}

/// The planner's numbers, and the cost of a call that every plan has and the planner ignores.
struct Fit {
  Calibration calibration;
  double call_seconds;
};

double squared_error(Fit const &fit, std::vector<Sample> const &samples, Device const &device) {
  double sum = 0;
  for (Sample const &sample : samples) {
    std::vector<double> const all = sample.predictions(device, fit.calibration);
    double const best = *std::min_element(sample.seconds.begin(), sample.seconds.end());
    for (std::size_t at = 0; at < all.size(); ++at) // plans that are far behind matter less
      sum += std::pow(best / sample.seconds[at] *
                          std::log((all[at] + fit.call_seconds) / sample.seconds[at]),
                      2);
  }
  return sum;
}

/// Coordinate descent, with steps that shrink from 20% to under 1%.
Fit improve(Fit fit, std::vector<Sample> const &samples, Device const &device) {
  struct Parameter {
    double *value;
    double most = HUGE_VAL;
  };
  Calibration &numbers = fit.calibration;
  std::vector<Parameter> parameters{{&fit.call_seconds},
                                    {&numbers.launch_seconds},
                                    {&numbers.reduction_seconds},
                                    {&numbers.reduction_efficiency, 1},
                                    {&numbers.packing_efficiency, 1}};
  for (Speed &speed : numbers.speeds)
    parameters.insert(parameters.end(),
                      {{&speed.rate}, {&speed.unaligned, 1}, {&speed.busy, 1}, {&speed.overhead}});
  for (EngineSpeed *const speed : {&numbers.portable_engine, &numbers.mma_engine})
    parameters.insert(parameters.end(), {{&speed->box},
                                         {&speed->step},
                                         {&speed->task},
                                         {&speed->rate},
                                         {&speed->start},
                                         {&speed->latency},
                                         {&speed->efficiency, 1}});

  double least = squared_error(fit, samples, device);
  auto const try_factor = [&](Parameter const &parameter, double factor) {
    double const before = *parameter.value;
    *parameter.value = std::min(before * factor, parameter.most);
    double const error = squared_error(fit, samples, device);
    if (error >= least)
      *parameter.value = before;
    least = std::min(least, error);
    return *parameter.value != before;
  };
  for (double const factor : {1.2, 1.1, 1.05, 1.02, 1.008})
    for (bool improved = true; std::exchange(improved, false);)
      for (Parameter const &parameter : parameters)
        improved |= try_factor(parameter, factor) || try_factor(parameter, 1 / factor);
  return fit;
}

/// Says how much slower the plans that the calibration chooses were than the fastest measured.
void judge(char const *name, Calibration const &calibration, std::vector<Sample> const &samples,
           Device const &device) {
  double sum = 0;
  double worst = 0;
  for (Sample const &sample : samples) {
    std::vector<double> const all = sample.predictions(device, calibration);
    double const loss = sample.seconds[std::min_element(all.begin(), all.end()) - all.begin()] /
                            *std::min_element(sample.seconds.begin(), sample.seconds.end()) -
                        1;
    sum += loss;
    worst = std::max(worst, loss);
  }
  std::fprintf(stderr,
               "The %s numbers choose plans %.1f%% slower than the best, %.0f%% at worst.\n", name,
               100 * sum / samples.size(), 100 * worst);
}

void print(Calibration const &numbers) {
  std::printf("  {{\n");
  for (Speed const &speed : numbers.speeds)
    std::printf(
        "    {\"%s\", ScalarType::%s, %d, /*rate=*/%.0f, /*unaligned=*/%.2f, /*busy=*/%.2f, "
        "/*overhead=*/%.0f},\n",
        std::string(speed.path).c_str(), std::string(name(speed.type)).c_str(), speed.tile,
        speed.rate, speed.unaligned, speed.busy, speed.overhead);
  std::printf("  }},\n");
  for (auto const &[name, speed] :
       {std::pair("portable", numbers.portable_engine), std::pair("mma", numbers.mma_engine)})
    std::printf("  /*%s_engine=*/{/*box=*/%.0f, /*step=*/%.1f, /*task=*/%.0f, /*rate=*/%.0f, "
                "/*start=*/%.0f, /*latency=*/%.0f, /*efficiency=*/%.2f},\n",
                name, speed.box, speed.step, speed.task, speed.rate, speed.start, speed.latency,
                speed.efficiency);
  std::printf("  /*launch_seconds=*/%.2g,\n  /*reduction_seconds=*/%.2g,\n"
              "  /*reduction_efficiency=*/%.2f,\n  /*packing_efficiency=*/%.2f,\n",
              numbers.launch_seconds, numbers.reduction_seconds, numbers.reduction_efficiency,
              numbers.packing_efficiency);
}

void fit_planner(int shapes) {
  Stream const stream{nullptr, 0};
  Device const &device = describe(stream.device);
  std::vector<Sample> samples;
  for (Signature const &signature : signatures)
    with_scalar(signature.type,
                [&](auto zero) { measure<decltype(zero)>(shapes, stream, samples); });
  samples.erase(std::remove_if(samples.begin(), samples.end(),
                               [](Sample const &sample) { return sample.seconds.empty(); }),
                samples.end());
  if (samples.empty())
    throw std::runtime_error("no tensor-core path serves this GPU");
  constexpr double usual_call_seconds = 10e-6;
  Fit const fit = improve({h100_calibration, usual_call_seconds}, samples, device);
  print(fit.calibration);
  judge("present", h100_calibration, samples, device);
  judge("fitted", fit.calibration, samples, device);
}

} // namespace
} // namespace tilemul::bench

int main(int argc, char **argv) try {
  int const shapes = argc > 1 ? std::atoi(argv[1]) : 64;
  if (argc > 2 || shapes <= 0) {
    std::fprintf(stderr, "usage: fit_planner [SHAPES], the number of shapes for each type\n");
    return 2;
  }
  Kokkos::ScopeGuard const kokkos(argc, argv);
  tilemul::bench::fit_planner(shapes);
} catch (std::exception const &error) {
  std::fprintf(stderr, "fit_planner: %s\n", error.what());
  return 3;
}
