#pragma once

// The two kernels that measure a roofline: one only computes, the other only moves data.

#include <app/compute/backend.hpp>
#include <app/machine/spin.hpp>
#include <app/support/stopwatch.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/loop_hints.hpp>

#include <numeric>

namespace tilemul::app {

template <class Space>
using LongRange = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;

template <class T>
struct HostSpin {
  Index steps;
  double *rates; // a thread's operations in a second
  void operator()(Index thread) const { rates[thread] = spin_this_thread<T>(steps); }
};

template <class T>
struct DeviceSpin {
  static constexpr int chains = 8;
  static constexpr int rounds = 16; // per step, so that the loop itself costs nothing
  Index steps;
  T addend;
  T *sink; // null, which the compiler cannot know

  KOKKOS_FUNCTION void operator()(Index item) const {
    T x[chains];
    TILEMUL_UNROLL_ON_GPU
    for (int chain = 0; chain < chains; ++chain)
      x[chain] = addend / static_cast<T>(item + chain + 1);
    for (Index step = 0; step < steps; ++step) {
      TILEMUL_UNROLL_ON_GPU
      for (int at = 0; at < chains * rounds; ++at)
        x[at % chains] = x[at % chains] * x[at % chains] + addend;
    }
    T sum = 0;
    TILEMUL_UNROLL_ON_GPU
    for (int chain = 0; chain < chains; ++chain)
      sum += x[chain];
    if (sum == addend && sink != nullptr)
      *sink = sum;
  }
};

template <class T, class Space>
Spin spin_on(Space const &space, Index steps) {
  if constexpr (detail::is_host_space<Space>) {
    Index const threads = space.concurrency();
    std::vector<double> rates(threads);
    Kokkos::parallel_for("tilemul::spin", LongRange<Space>(space, 0, threads).set_chunk_size(1),
                         HostSpin<T>{steps, rates.data()});
    space.fence();
    double const operations = operations_per_step<T>() * steps * threads;
    return {operations, operations / std::accumulate(rates.begin(), rates.end(), 0.0)};
  } else {
    Index const items = 4 * Index{space.concurrency()};
    Stopwatch const watch;
    Kokkos::parallel_for("tilemul::spin", LongRange<Space>(space, 0, items),
                         DeviceSpin<T>{steps, spin_addend<T>(), nullptr});
    space.fence();
    return {2.0 * items * DeviceSpin<T>::chains * DeviceSpin<T>::rounds * steps, watch.seconds()};
  }
}

struct StreamKernel {
  double *to;
  double const *from;
  KOKKOS_FUNCTION void operator()(Index at) const { to[at] += 0.5 * from[at]; }
};

template <class Space>
void stream_on(Space const &space, double *to, double const *from, Index count) {
  Kokkos::parallel_for("tilemul::stream", LongRange<Space>(space, 0, count),
                       StreamKernel{to, from});
  space.fence();
}

} // namespace tilemul::app
