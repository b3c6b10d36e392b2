#include <tilemul/cuda/plan/streaming.hpp>

#include <tilemul/cuda/plan/paths.hpp>
#include <tilemul/cuda/plan/planner.hpp>

#include <algorithm>

namespace tilemul::detail::cuda {

std::optional<streaming::Layout>
mma_streaming_layout(ScalarType type, streaming::Request const &request, Device const &device) {
  if (!from_ampere.contains(device.capability) || !has_fast_dmma(type, device))
    return std::nullopt;
  // Short sums of floats take the most instructions for each byte, so they need the most warps.
  // Long sums of doubles for a C of several tasks need the most scratch, or their boxes would be
  // so small that they read the factors many times.
  namespace axis = streaming::axis;
  auto const [shorter, longer] = std::minmax(request.extents[axis::i], request.extents[axis::j]);
  bool const has_long_sums = request.extents[axis::p] > 64;
  int teams = usual_mma_teams;
  if (type == ScalarType::f32 && !has_long_sums)
    teams = mma_streaming_geometry().teams;
  else if (type == ScalarType::f64 && has_long_sums && shorter > 16 && longer > 32)
    teams = fewest_mma_teams;
  return choose_layout(request, mma_streaming_geometry(teams),
                       {device.multiprocessors, device.multiprocessor.scratch_bytes});
}

double streaming_seconds(Request const &request, streaming::Layout const &layout,
                         streaming::Geometry const &geometry, Device const &device,
                         Calibration const &calibration) {
  namespace axis = streaming::axis;
  bool const is_mma = geometry.lanes == warp_size;
  EngineSpeed const &speed = is_mma ? calibration.mma_engine : calibration.portable_engine;
  auto const steps = [](streaming::Copy const &copy) { return copy.changes ? copy.steps : 0; };
  auto const padded = [&](int axis, Index grain) { return round_up(layout.box[axis], grain); };

  // The multiply-adds of a box. Its tasks take whole fragments, or whole register blocks.
  auto const products =
      static_cast<double>(layout.box[axis::batch] * padded(axis::i, is_mma ? 16 : geometry.rows) *
                          padded(axis::j, geometry.col_grain) * padded(axis::p, geometry.depth));
  auto const task_warps =
      static_cast<double>(ceil_div(layout.tasks.count * geometry.lanes, warp_size));
  double const writes = 1.0 * layout.c.steps / layout.boxes_per_item;
  Signature const &type = signature(request.type);
  double const width = is_mma ? 1 : type.real_products() * type.input_bytes / (4.0 * type.parts());
  double const box_cycles = speed.box + speed.step * (steps(layout.a) + steps(layout.b) + writes) +
                            speed.task * task_warps + products * width / speed.rate;

  // The teams on a multiprocessor take turns, but each box waits for memory at least once.
  auto const rounds = static_cast<double>(ceil_div(layout.items.count, layout.teams));
  auto const resident = static_cast<double>(ceil_div(layout.teams, device.multiprocessors));
  double const cycles = rounds * layout.boxes_per_item * (resident * box_cycles + speed.latency);
  return speed.start / device.clock +
         with_memory_time(cycles / device.clock, request, device, speed.efficiency) +
         (layout.splits() > 1 ? calibration.reduction_seconds : 0);
}

} // namespace tilemul::detail::cuda
