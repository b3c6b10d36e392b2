#pragma once

// Picks the path, the tile and the split of k that a model of the GPU says is fastest.

#include <tilemul/cuda/plan/calibration.hpp>
#include <tilemul/cuda/plan/device.hpp>
#include <tilemul/cuda/plan/request.hpp>
#include <tilemul/plan.hpp>

#include <optional>
#include <vector>

namespace tilemul::detail::cuda {

struct Candidate {
  Plan plan;
  double seconds; // predicted
  std::size_t workspace;
};

/// The time of a kernel that computes for so long, and meanwhile moves each matrix once, at
/// that share of the memory's bandwidth.
double with_memory_time(double seconds, Request const &request, Device const &device,
                        double efficiency = 0.9);

/// The plans worth considering that this device can run. The calibration changes their
/// predicted times only.
std::vector<Candidate> candidates(Request const &request, Device const &device,
                                  Calibration const &calibration = h100_calibration);

/// The one with the shortest predicted time. There must be one.
Candidate const &fastest(std::vector<Candidate> const &all);

/// The best plan; none if the device has no tensor cores for the product.
std::optional<Plan> choose_plan(Request const &request, Device const &device);

/// The plan for those tiles of a guarded path, of that edge, that fail its guard. It takes no
/// workspace, because it is queued in any case.
Plan choose_fallback(Request request, Device const &device, int edge);

} // namespace tilemul::detail::cuda
