#pragma once

#include <library/support/call.hpp>

#include <tilemul/core/problem.hpp>
#include <tilemul/offload/tiling.hpp>

namespace tilemul::test {

/// The call as the public functions describe it, writing to `c`.
template <class T>
detail::Problem<T> host_problem(Call<T> const &call, Matrix<T> &c) {
  auto const a = call.a.within(call.a.storage.data());
  auto const output = c.within(c.storage.data());
  if (call.op == Op::aat)
    return detail::aat_problem(call.mode_a, call.alpha, a, call.beta, output, call.fill);
  return detail::gemm_problem(call.mode_a, call.mode_b, call.alpha, a,
                              call.b.within(call.b.storage.data()), call.beta, output);
}

/// Any tiles and any number of slots, not only those that the planner would choose.
inline detail::offload::Tiling random_tiling(detail::offload::Dimensions const &dims,
                                             Random &random) {
  auto const up_to = [&](Index most) { return 1 + static_cast<Index>(random() % most); };
  auto const edge = [&](Index extent) { return detail::ceil_div(extent, up_to(5)); };
  auto const slots = [&] { return up_to(up_to(2) == 1 ? 4 : 40); };
  Index const rows = edge(dims.m);
  return {rows, dims.symmetric ? rows : edge(dims.n), edge(dims.k), slots(), slots(), slots()};
}

} // namespace tilemul::test
