#pragma once

// The tensor-core kernels. Each queues a checked problem with work to do, as
// the plan says, or throws std::bad_alloc before anything is written.

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/runtime.hpp>

#include <cstdint>

namespace tilemul::detail::cuda {

/// Makes a launch depend on a flag that an earlier kernel sets, which spares
/// the host from waiting for that kernel.
struct Gate {
  bool const *flag = nullptr;
  bool opens_on = true;

  TILEMUL_HOST_DEVICE bool is_closed() const { return flag != nullptr && *flag != opens_on; }
};

template <class T>
void run_dmma(Problem<T> const &problem, Plan const &plan, Stream const &stream, Gate gate = {});

void run_imma(Problem<std::uint32_t> const &problem, Plan const &plan, Stream const &stream);

void run_limbs(Problem<std::uint32_t> const &problem, Plan const &plan, Stream const &stream);

/// `fallback`, a dmma plan without workspace, runs if the data defeats the split.
void run_split(Problem<float> const &problem, Plan const &plan, Plan const &fallback,
               Stream const &stream);

} // namespace tilemul::detail::cuda
