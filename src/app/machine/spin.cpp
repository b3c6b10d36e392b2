#include <app/machine/spin.hpp>

#include <app/results/names.hpp>
#include <app/support/stopwatch.hpp>

#include <algorithm>
#include <vector>

namespace tilemul::app {
namespace {

/// Independent FMA chains: enough to hide the latency of two units, yet within 16 registers.
constexpr int chains = 12;

template <class T, int Bytes>
[[gnu::always_inline]] inline double spin_vectors(Index steps) {
  using Vector [[gnu::vector_size(Bytes)]] = T;
  constexpr int lanes = Bytes / sizeof(T);
  T volatile opaque = spin_addend<T>();
  Vector const addend = Vector{} + opaque;
  Vector x[chains];
#pragma GCC unroll 12
  for (int chain = 0; chain < chains; ++chain)
    x[chain] = addend / static_cast<T>(chain + 1);
  for (Index step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (Vector &link : x)
      link = link * link + addend;
  }
  Vector sum{};
#pragma GCC unroll 12
  for (Vector const &link : x)
    sum += link;
  for (int lane = 0; lane < lanes; ++lane)
    opaque = sum[lane];
  return 2.0 * chains * lanes * steps;
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx512f")]] double spin_avx512(Index steps) {
  return spin_vectors<T, 64>(steps);
}

template <class T>
[[gnu::target("avx2,fma")]] double spin_avx2(Index steps) {
  return spin_vectors<T, 32>(steps);
}
#endif

/// Returns the number of operations.
template <class T>
double spin_widest(Index steps) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return spin_avx512<T>(steps);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return spin_avx2<T>(steps);
#endif
  return spin_vectors<T, 16>(steps);
}

} // namespace

template <class T>
double spin_this_thread(Index steps) {
  constexpr Index burst = 1 << 14;
  std::vector<double> rates;
  for (Index done = 0; done < steps; done += burst) {
    Stopwatch const watch;
    double const operations = spin_widest<T>(burst);
    rates.push_back(operations / watch.seconds());
  }
  std::nth_element(rates.begin(), rates.begin() + rates.size() / 2, rates.end());
  return rates[rates.size() / 2];
}

template <class T>
double operations_per_step() {
  return spin_widest<T>(1);
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template double spin_this_thread<T>(Index);                                                      \
  template double operations_per_step<T>();
TILEMUL_INSTANTIATE(scalars::f32)
TILEMUL_INSTANTIATE(scalars::f64)
TILEMUL_INSTANTIATE(scalars::i32)

} // namespace tilemul::app
