#include <tilemul/cuda/planner.hpp>

#include <tilemul/cuda/schedule.hpp>

#include <algorithm>
#include <array>

namespace tilemul::detail::cuda {
namespace {

namespace wg = wgmma_geometry;

/// How fast a kernel runs, by a least-squares fit to an H100's times for every
/// candidate plan of some 190 shapes.
struct Speed {
  double rate;         // a busy multiprocessor's multiply-adds in a clock
  double narrow_share; // the part of that rate which is left without wide copies
  double lone_share;   // the part of the time that one block keeps it busy
  double item_clocks;  // to fill the pipeline and write the sums
};

struct TileSpeed {
  int edge;
  Speed speed;
};

constexpr std::array<TileSpeed, 3> dmma_f32_speeds{{{128, {115, 0.88, 1, 7200}}, //
                                                    {64, {112, 0.81, 0.76, 3500}},
                                                    {32, {100, 0.70, 0.53, 2800}}}};
constexpr std::array<TileSpeed, 3> dmma_f64_speeds{{{128, {108, 0.91, 1, 10100}}, //
                                                    {64, {93, 0.92, 0.79, 3700}},
                                                    {32, {56, 0.96, 0.81, 2600}}}};
constexpr std::array<TileSpeed, 2> imma_speeds{{{64, {110, 0.74, 1, 4500}}, //
                                                {32, {93, 0.78, 0.73, 3000}}}};
constexpr Speed limbs_speed{350, 1, 1, 16800};
constexpr Speed split_speed{709, 1, 1, 42800};

constexpr double launch_seconds = 1.2e-6;
constexpr double reduction_seconds = 4.2e-6; // with its workspace, before any traffic
// The parts of the memory's bandwidth that these passes reach.
constexpr double reduction_efficiency = 0.85;
constexpr double packing_efficiency = 0.64;

/// A kernel with one tile size, as the model sees it. A *processor* is what runs
/// a work item: a multiprocessor, or a cluster of them.
struct Engine {
  std::string_view path;
  int edge;
  int depth;
  int processors;
  int resident; // work items on a processor at once
  Speed speed;  // of a processor
  std::size_t packed_bytes = 0;
  double preparation = 0; // seconds before the main kernel
};

int scalar_bytes(Request const &request) { return request.scalar == ScalarKind::f64 ? 8 : 4; }

double input_bytes(Request const &request) {
  return static_cast<double>(request.m + (request.symmetric ? 0 : request.n)) *
         static_cast<double>(request.k) * scalar_bytes(request);
}

void add_mma_engine(std::vector<Engine> &engines, Request const &request, Device const &device,
                    std::string_view path, MmaGeometry const &geometry, Speed speed) {
  if (geometry.shared_bytes() > device.shared_memory)
    return;
  int const resident =
      std::min(geometry.resident, static_cast<int>(device.shared_memory / geometry.shared_bytes()));
  constexpr double other_generations = 0.5; // from their peaks
  speed.rate *= device.capability == 90 ? 1 : other_generations;
  speed.rate *= request.wide_copies ? 1 : speed.narrow_share;
  engines.push_back(
      {path, geometry.edge, geometry.depth(), device.multiprocessors, resident, speed});
}

Engine wgmma_engine(Request const &request, Device const &device, std::string_view path, int depth,
                    Speed speed, int input_sweeps, int extra_launches) {
  std::size_t const packed = wg::packed_bytes(request.m, request.k) +
                             (request.symmetric ? 0 : wg::packed_bytes(request.n, request.k));
  double const traffic = input_sweeps * input_bytes(request) + static_cast<double>(packed);
  double const preparation =
      extra_launches * launch_seconds + traffic / (packing_efficiency * device.bandwidth);
  speed.rate *= wg::cluster_size;
  int const clusters = device.multiprocessors / wg::cluster_size;
  return {path, wg::edge, depth, clusters, 1, speed, packed, preparation};
}

std::vector<Engine> engines_for(Request const &request, Device const &device) {
  std::vector<Engine> engines;
  if (device.capability < 80)
    return engines;
  if (request.scalar == ScalarKind::i32) {
    for (auto const &[edge, speed] : imma_speeds)
      add_mma_engine(engines, request, device, path::imma, imma_geometry(edge), speed);
    if (has_wgmma(device))
      engines.push_back(wgmma_engine(request, device, path::limbs, wg::limbs_depth, limbs_speed,
                                     /*input_sweeps=*/1, /*extra_launches=*/2));
    return engines;
  }

  // After Hopper, ordinary f32 is twice as fast as the FP64 tensor cores.
  bool const is_f32 = request.scalar == ScalarKind::f32;
  if (!device.has_fast_f64 || (is_f32 && device.capability > 90))
    return engines;
  for (auto const &[edge, speed] : is_f32 ? dmma_f32_speeds : dmma_f64_speeds)
    add_mma_engine(engines, request, device, path::dmma, dmma_geometry(edge, scalar_bytes(request)),
                   speed);
  if (request.may_split_floats && has_wgmma(device))
    engines.push_back(wgmma_engine(request, device, path::split, wg::split_depth, split_speed,
                                   /*input_sweeps=*/2, /*extra_launches=*/5));
  return engines;
}

/// The clocks that the busiest processor takes for its share of `items` alike.
double clocks(Engine const &engine, Index items, Index steps) {
  double const work = static_cast<double>(steps) * engine.depth * engine.edge * engine.edge;
  auto const round_of = [&](Index together) {
    if (together == 0)
      return 0.0;
    double idle = 1; // the processor waits only while all of its blocks do
    for (Index block = 0; block < together; ++block)
      idle *= 1 - engine.speed.lone_share;
    return static_cast<double>(together) * work / (engine.speed.rate * (1 - idle)) +
           engine.speed.item_clocks;
  };
  Index const share = ceil_div(items, engine.processors);
  Index const full_rounds = share / engine.resident;
  return static_cast<double>(full_rounds) * round_of(engine.resident) +
         round_of(share % engine.resident);
}

Candidate estimate(Request const &request, Device const &device, Engine const &engine, Plan plan) {
  Schedule const schedule(plan, request.m, request.n, request.k, request.symmetric, engine.depth);
  plan.splits = schedule.splits();
  std::size_t const partial_bytes = schedule.partial_sums() * (engine.path == path::dmma ? 8 : 4);
  // A tile on the diagonal skips a quarter of its work, which counts where all tiles are cut.
  double work_left = 1;
  if (request.symmetric && engine.path == path::dmma && engine.edge > 32 &&
      schedule.whole_tiles() == 0)
    work_left -= 0.25 * static_cast<double>(ceil_div(request.m, engine.edge)) /
                 static_cast<double>(schedule.split_tiles());
  double const multiplying =
      (clocks(engine, schedule.whole_tiles(), schedule.steps()) +
       work_left * clocks(engine, schedule.slots(), schedule.steps_per_part())) /
      device.clock;
  double const adding = partial_bytes == 0
                            ? 0
                            : reduction_seconds + static_cast<double>(partial_bytes) /
                                                      (reduction_efficiency * device.bandwidth);
  return {plan, engine.preparation + multiplying + adding, engine.packed_bytes + partial_bytes};
}

} // namespace

std::size_t workspace_limit(Request const &request) {
  constexpr std::size_t allowance = std::size_t{16} << 20;
  return request.may_use_workspace
             ? static_cast<std::size_t>(1.25 * input_bytes(request)) + allowance
             : 0;
}

std::vector<Candidate> candidates(Request const &request, Device const &device) {
  std::vector<Candidate> all;
  auto const consider = [&](Engine const &engine, int splits, Index split_tiles) {
    Candidate const candidate =
        estimate(request, device, engine, {engine.path, engine.edge, 0, 0, splits, split_tiles});
    if (candidate.workspace <= workspace_limit(request))
      all.push_back(candidate);
  };

  for (Engine const &engine : engines_for(request, device)) {
    consider(engine, 1, 0);
    // The tiles of the last, incomplete round, cut so as to fill one or more rounds.
    Index const tail =
        TileGrid(request.m, request.n, engine.edge, request.symmetric).count() % engine.processors;
    constexpr int most_rounds = 6;
    constexpr int shortest_part = 64;
    Index previous = 1;
    for (int rounds = 1; rounds <= most_rounds && tail > 0; ++rounds) {
      Index const splits = lesser(rounds * engine.processors / tail, request.k / shortest_part);
      if (splits > previous)
        consider(engine, static_cast<int>(splits), tail);
      previous = std::max(previous, splits);
    }
  }
  return all;
}

std::optional<Plan> choose_plan(Request const &request, Device const &device) {
  std::vector<Candidate> const all = candidates(request, device);
  auto const best = std::min_element(
      all.begin(), all.end(), [](auto const &x, auto const &y) { return x.seconds < y.seconds; });
  return best == all.end() ? std::nullopt : std::optional(best->plan);
}

} // namespace tilemul::detail::cuda
