#pragma once

#include <tilemul/plan.hpp>

namespace tilemul::detail {

/// The plan that really ran, as the GPU writes it to pinned memory once its guard has decided.
/// The counts are multiply-adds, over all the products that make up an offloaded one.
struct FallbackReport : Plan {
  double guarded = 0;
  double fell_back = 0;
};

} // namespace tilemul::detail
