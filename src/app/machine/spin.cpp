#include <app/machine/spin.hpp>

#include <app/results/names.hpp>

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

} // namespace

template <class T>
double spin_this_thread(Index steps) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return spin_avx512<T>(steps);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return spin_avx2<T>(steps);
#endif
  return spin_vectors<T, 16>(steps);
}

#define TILEMUL_INSTANTIATE(T) template double spin_this_thread<T>(Index);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app
