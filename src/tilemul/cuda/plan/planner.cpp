#include <tilemul/cuda/plan/planner.hpp>

#include <tilemul/cuda/plan/paths.hpp>
#include <tilemul/cuda/plan/schedule.hpp>

#include <algorithm>
#include <cmath>

namespace tilemul::detail::cuda {
namespace {

/// The cycles that the busiest processor takes for its share of `items` equal work items.
double cycles(CostModel const &model, Speed const &speed, Index items, Index depth) {
  double const work = static_cast<double>(depth) * speed.tile * speed.tile;
  auto const wave_of = [&](Index blocks) {
    if (blocks == 0)
      return 0.0;
    double idle = 1; // the processor waits only while all of its blocks do
    for (Index block = 0; block < blocks; ++block)
      idle *= 1 - speed.busy;
    return static_cast<double>(blocks) * work / (model.rate * (1 - idle)) + speed.overhead;
  };
  Index const share = ceil_div(items, model.processors);
  Index const full_waves = share / model.resident;
  return static_cast<double>(full_waves) * wave_of(model.resident) +
         wave_of(share % model.resident);
}

Candidate estimate(Request const &request, Device const &device, Calibration const &calibration,
                   CostModel const &model, Speed const &speed, Plan plan) {
  Schedule const schedule(plan, request.m, request.n, request.k, request.has_symmetry, model.depth,
                          request.matrices);
  plan.splits = schedule.splits();
  // Tiles on the diagonal do less work. That ends the run sooner only if every tile is cut along
  // k; otherwise the run lasts as long as a whole tile off the diagonal.
  double work_left = 1;
  if (request.is_aat && schedule.whole_tiles() == 0)
    work_left -= model.diagonal_saving *
                 static_cast<double>(request.matrices * ceil_div(request.m, speed.tile)) /
                 static_cast<double>(schedule.split_tiles());
  double const multiplying = (cycles(model, speed, model.planes * schedule.whole_tiles(),
                                     round_up(request.k, model.last_depth)) +
                              work_left * cycles(model, speed, schedule.slots(),
                                                 schedule.steps_per_part() * model.depth)) /
                             device.clock;

  std::size_t const partial_bytes = schedule.partial_sums() * model.partial_sum_bytes;
  double const reducing = partial_bytes == 0
                              ? 0
                              : calibration.reduction_seconds +
                                    static_cast<double>(partial_bytes) /
                                        (calibration.reduction_efficiency * device.bandwidth);
  return {plan, model.packing_seconds + with_memory_time(multiplying, request, device) + reducing,
          model.packed_bytes + partial_bytes};
}

/// Calls visit(splits, tiles) for each way to cut the tiles of the last, incomplete wave along
/// k, so that their parts fill one or more whole waves.
template <class Visit>
void for_each_split_k(Request const &request, int tile, int processors, Visit const &visit) {
  constexpr int most_waves = 6;
  constexpr int shortest_part = 64;
  Index const tiles =
      TileGrid(request.m, request.n, tile, request.has_symmetry, request.matrices).count();
  Index const tail = tiles % processors;
  // Cutting only some matrices of a batch would make their bits depend on their place in it.
  if (request.matrices > 1 && tail < tiles)
    return;
  Index previous = 1;
  for (int waves = 1; waves <= most_waves && tail > 0; ++waves) {
    Index const splits = lesser(waves * processors / tail, request.k / shortest_part);
    if (splits > previous)
      visit(static_cast<int>(splits), tail);
    previous = std::max(previous, splits);
  }
}

} // namespace

double with_memory_time(double seconds, Request const &request, Device const &device,
                        double efficiency) {
  double const output_bytes = static_cast<double>(request.matrices) *
                              static_cast<double>(request.m) * static_cast<double>(request.n) *
                              signature(request.type).output_bytes;
  double const moving = (request.input_bytes() + output_bytes) / (efficiency * device.bandwidth);
  auto const fourth_power = [](double x) { return x * x * x * x; };
  // The two overlap, but not perfectly, so this is a little over the larger one.
  return std::sqrt(std::sqrt(fourth_power(seconds) + fourth_power(moving)));
}

std::vector<Candidate> candidates(Request const &request, Device const &device,
                                  Calibration const &calibration) {
  std::vector<Candidate> all;
  for (Speed const &speed : calibration.speeds) {
    if (speed.type != request.type)
      continue;
    PathRow const &path = path_table[path_index(speed.path)];
    if (!path.serves(request.type, device.capability, device.toolkit) ||
        path.accuracy > request.accuracy)
      continue;
    std::optional<CostModel> const model = path.model(request, device, speed, calibration);
    if (!model)
      continue;
    auto const consider = [&](int splits, Index split_tiles) {
      Candidate const candidate = estimate(request, device, calibration, *model, speed,
                                           {path.name, speed.tile, 0, 0, splits, split_tiles});
      if (candidate.workspace <=
          std::min(request.max_workspace, workspace_limit(path.path, request)))
        all.push_back(candidate);
    };
    consider(1, 0);
    if (model->planes == 1)
      for_each_split_k(request, speed.tile, model->processors, consider);
  }
  return all;
}

Candidate const &fastest(std::vector<Candidate> const &all) {
  return *std::min_element(all.begin(), all.end(),
                           [](auto const &x, auto const &y) { return x.seconds < y.seconds; });
}

std::optional<Plan> choose_plan(Request const &request, Device const &device) {
  std::vector<Candidate> const all = candidates(request, device);
  return all.empty() ? std::nullopt : std::optional(fastest(all).plan);
}

Plan choose_fallback(Request request, Device const &device, int edge) {
  request.accuracy = Accuracy::native;
  request.max_workspace = 0;
  request.is_fallback = true;
  std::vector<Candidate> all = candidates(request, device);
  auto const straddles = [edge](Candidate const &one) { return edge % one.plan.tile != 0; };
  all.erase(std::remove_if(all.begin(), all.end(), straddles), all.end());
  return fastest(all).plan;
}

} // namespace tilemul::detail::cuda
