#pragma once

// Picks the path, the tile and the split of k that a model of the GPU says is fastest.

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/device.hpp>
#include <tilemul/cuda/geometry.hpp>

#include <optional>
#include <type_traits>
#include <vector>

namespace tilemul::detail::cuda {

enum class ScalarKind { f32, f64, i32 };

template <class T>
inline constexpr ScalarKind kind_of = std::is_same_v<T, float>    ? ScalarKind::f32
                                      : std::is_same_v<T, double> ? ScalarKind::f64
                                                                  : ScalarKind::i32;

/// All that a plan depends on, apart from the device.
struct Request {
  ScalarKind scalar;
  Index m;
  Index n;
  Index k;
  bool symmetric = false;
  bool wide_copies = true;
  bool may_split_floats = false; // the caller opted in to Kernel::split
  bool may_use_workspace = true;
};

template <class T>
Request request_for(Problem<T> const &problem) {
  return {kind_of<T>,
          problem.m(),
          problem.n(),
          problem.k(),
          problem.coverage.symmetric,
          allows_wide_copies(problem)};
}

struct Candidate {
  Plan plan;
  double seconds; // predicted
  std::size_t workspace;
};

/// No plan takes more workspace than this: a little over the size of the inputs.
std::size_t workspace_limit(Request const &request);

/// The plans worth considering that this device can run.
std::vector<Candidate> candidates(Request const &request, Device const &device);

/// The best of them; none if the device has no tensor cores for the job.
std::optional<Plan> choose_plan(Request const &request, Device const &device);

inline bool has_wgmma(Device const &device) { return device.capability == 90; }

} // namespace tilemul::detail::cuda
