#pragma once

// Chooses the boxes of the streaming kernel, and lays them out for an engine.

#include <tilemul/core/problem.hpp>
#include <tilemul/thin/streaming/layout.hpp>

#include <cstddef>
#include <optional>

namespace tilemul::detail::streaming {

/// All of a problem that its layout depends on.
struct Request {
  PerAxis<Index> extents;
  // The strides of each operand, which are 0 along an axis that it lacks.
  PerAxis<Index> a;
  PerAxis<Index> b;
  PerAxis<Index> c;
  Coverage coverage;
  bool is_aat;
  int entry_bytes;
  std::size_t max_workspace;
};

bool operator==(Request const &x, Request const &y);

template <class T>
Request request_for(Problem<T> const &problem, std::size_t max_workspace) {
  Batch const &batch = problem.batch;
  return {{batch.count, problem.m(), problem.n(), problem.k()},
          {batch.a_stride, problem.a.row_stride, 0, problem.a.col_stride},
          {batch.b_stride, 0, problem.b.col_stride, problem.b.row_stride},
          {batch.c_stride, problem.c.row_stride, problem.c.col_stride, 0},
          problem.coverage,
          problem.is_aat(),
          sizeof(T),
          max_workspace};
}

struct Device {
  int processors;
  std::size_t scratch_bytes; // of each
};

/// Returns none if the kernel cannot compute the product, as for a large symmetric C.
std::optional<Layout> choose_layout(Request const &request, Geometry const &geometry,
                                    Device const &device);

} // namespace tilemul::detail::streaming
