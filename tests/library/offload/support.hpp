#pragma once

#include <library/support/call.hpp>

#include <tilemul/core/problem.hpp>
#include <tilemul/offload/tiling.hpp>

namespace tilemul::test {

/// The call as the public functions describe it, writing to `c`.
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
