#include <tilemul/cuda/planner.hpp>

#include <tilemul/cuda/schedule.hpp>

#include <algorithm>

namespace tilemul::detail::cuda {
namespace {

namespace wg = wgmma_geometry;

/// A kernel with one tile size, as the model sees it. A *processor* is what runs
/// a work item: a multiprocessor, or a cluster of them.
struct Engine {
  std::string_view path;
  int edge;
  int depth;
  int processors;
  int resident;       // work items on a processor at once
  double rate;        // a full processor's multiply-adds in a clock
  double lone_share;  // the part of that rate which a single item reaches
  double item_clocks; // to fill the pipeline and write the sums
  int sum_bytes;
  std::size_t packed_bytes = 0;
  double preparation = 0; // seconds before the main kernel
};

constexpr double launch_seconds = 2.5e-6;

int scalar_bytes(Request const &request) { return request.scalar == ScalarKind::f64 ? 8 : 4; }

double input_bytes(Request const &request) {
  return static_cast<double>(request.m + (request.symmetric ? 0 : request.n)) *
         static_cast<double>(request.k) * scalar_bytes(request);
}

void add_mma_engine(std::vector<Engine> &engines, Device const &device, std::string_view path,
                    MmaGeometry const &geometry, double rate, double lone_share,
                    double item_clocks) {
  if (geometry.shared_bytes() > device.shared_memory)
    return;
  int const resident =
      std::min(geometry.resident, static_cast<int>(device.shared_memory / geometry.shared_bytes()));
  engines.push_back({path, geometry.edge, geometry.depth(), device.multiprocessors, resident, rate,
                     lone_share, item_clocks, path == path::dmma ? 8 : 4});
}

void add_wgmma_engine(std::vector<Engine> &engines, Request const &request, Device const &device,
                      std::string_view path, int depth, double rate, int input_sweeps,
                      int launches) {
  std::size_t const packed = wg::packed_bytes(request.m, request.k) +
                             (request.symmetric ? 0 : wg::packed_bytes(request.n, request.k));
  double const traffic = input_sweeps * input_bytes(request) + static_cast<double>(packed);
  constexpr double item_clocks = 8000;
  engines.push_back({path, wg::edge, depth, device.multiprocessors / wg::cluster_size, 1,
                     rate * wg::cluster_size, 1, item_clocks, 4, packed,
                     launches * launch_seconds + traffic / (0.8 * device.bandwidth)});
}

/// The rates and overheads were fitted on an H100. Other GPUs scale them by their peak.
std::vector<Engine> engines_for(Request const &request, Device const &device) {
  std::vector<Engine> engines;
  if (device.capability < 80)
    return engines;
  double const generation = device.capability == 90 ? 1.0 : 0.5;
  double const copies = request.wide_copies ? 1.0 : 0.9;
  if (request.scalar == ScalarKind::i32) {
    double const rate = 160 * generation * copies;
    add_mma_engine(engines, device, path::imma, imma_geometry(64), rate, 1, 3000);
    add_mma_engine(engines, device, path::imma, imma_geometry(32), 0.7 * rate, 0.6, 2500);
    if (has_wgmma(device))
      add_wgmma_engine(engines, request, device, path::limbs, wg::limbs_depth, 290, 1, 2);
    return engines;
  }

  // After Hopper, ordinary f32 is twice as fast as the FP64 tensor cores.
  if (!device.has_fast_f64 || (request.scalar == ScalarKind::f32 && device.capability > 90))
    return engines;
  double const rate = 120 * generation * copies;
  int const bytes = scalar_bytes(request);
  add_mma_engine(engines, device, path::dmma, dmma_geometry(128, bytes), rate, 1, 5000);
  add_mma_engine(engines, device, path::dmma, dmma_geometry(64, bytes), 0.9 * rate, 0.8, 3000);
  add_mma_engine(engines, device, path::dmma, dmma_geometry(32, bytes), 0.55 * rate, 0.5, 2500);
  if (request.may_split_floats && has_wgmma(device))
    add_wgmma_engine(engines, request, device, path::split, wg::split_depth, 460, 2, 5);
  return engines;
}

/// The clocks that the busiest processor takes for its share of `items` alike.
double clocks(Engine const &engine, Index items, Index steps) {
  if (items == 0)
    return 0;
  Index const share = ceil_div(items, engine.processors);
  double const occupancy =
      std::min(1.0, engine.lone_share * static_cast<double>(lesser<Index>(share, engine.resident)));
  double const work = static_cast<double>(steps) * engine.depth * engine.edge * engine.edge;
  return static_cast<double>(share) * work / (engine.rate * occupancy) +
         static_cast<double>(ceil_div(share, engine.resident)) * engine.item_clocks;
}

Candidate estimate(Request const &request, Device const &device, Engine const &engine, Plan plan) {
  Schedule const schedule(plan, request.m, request.n, request.k, request.symmetric, engine.depth);
  plan.splits = schedule.splits();
  std::size_t const partial_bytes = schedule.partial_sums() * engine.sum_bytes;
  double const multiplying = (clocks(engine, schedule.whole_tiles(), schedule.steps()) +
                              clocks(engine, schedule.slots(), schedule.steps_per_part())) /
                             device.clock;
  double const adding =
      partial_bytes == 0
          ? 0
          : 2 * launch_seconds + static_cast<double>(partial_bytes) / device.bandwidth;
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
