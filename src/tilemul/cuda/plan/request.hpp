#pragma once

#include <tilemul/core/kernels.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/plan/geometry.hpp>

#include <cstddef>
#include <limits>
#include <tuple>

namespace tilemul::detail::cuda {

/// All that a plan depends on, apart from the device.
struct Request {
  ScalarType type;
  Index m;
  Index n;
  Index k;
  bool has_symmetry = false;
  bool is_aat = false;
  bool wide_copies = true;
  Accuracy accuracy = Accuracy::native; // the least that the caller accepts
  std::size_t max_workspace = std::numeric_limits<std::size_t>::max();
  bool is_fallback = false; // of a guarded path, which must have one
  Index matrices = 1;       // in the batch
  Major a_major = Major::k;
  Major b_major = Major::k;
  bool shares_a = false; // among all matrices of the batch
  bool shares_b = false;

  double input_bytes() const {
    return static_cast<double>(m + (is_aat ? 0 : n)) * static_cast<double>(k) *
           static_cast<double>(matrices) * signature(type).input_bytes;
  }
};

inline bool operator==(Request const &x, Request const &y) {
  // The binding names every member, so that a new one cannot be forgotten.
  auto const members = [](Request const &request) {
    auto const &[type, m, n, k, has_symmetry, is_aat, wide_copies, accuracy, max_workspace,
                 is_fallback, matrices, a_major, b_major, shares_a, shares_b] = request;
    return std::tuple(type, m, n, k, has_symmetry, is_aat, wide_copies, accuracy, max_workspace,
                      is_fallback, matrices, a_major, b_major, shares_a, shares_b);
  };
  return members(x) == members(y);
}

template <class T>
Request request_for(Problem<T> const &problem, Accuracy accuracy, std::size_t max_workspace) {
  return {SignatureOf<T>::type,
          problem.m(),
          problem.n(),
          problem.k(),
          problem.coverage.has_symmetry(),
          problem.is_aat(),
          allows_wide_copies(problem),
          accuracy,
          max_workspace,
          /*is_fallback=*/false,
          problem.batch.count,
          major_of(problem.a, problem.batch.a_stride),
          major_of(problem.b.transposed(), problem.batch.b_stride),
          problem.batch.a_stride == 0,
          problem.batch.b_stride == 0};
}

} // namespace tilemul::detail::cuda
