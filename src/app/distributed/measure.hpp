#pragma once

#include <app/distributed/product.hpp>
#include <app/results/records.hpp>

namespace tilemul::app::distributed {

struct Measurement {
  CaseRecord record;
  double check_seconds = 0;
};

/// Times the product and validates it. All ranks call it, and get the same status.
template <class T>
Measurement measure(Product<T> &product, Request const &request, int threads);

} // namespace tilemul::app::distributed
