// The library's kernels beside KokkosBlas and cuBLAS, on every execution space.
// A counter is a rate in GFLOP/s, named after what ran; the label is our plan.

#include "cases.hpp"
#include "paired.hpp"
#include "product.hpp"

#include <app/backends/cublas_gemm.hpp>
#include <app/backends/host_blas.hpp>
#include <app/backends/kokkosblas.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/detail/multiply.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include "cublas_syrk.hpp"
#endif

#include <iostream>
#include <memory>

namespace tilemul::bench {
namespace {

bool any_wrong = false;

template <class Space, class T>
Contender ours(std::string name, detail::Problem<T> const &problem, Options const &options) {
  return {std::move(name), [=, space = Space{}] {
            detail::multiply(space, problem, options);
            space.fence();
          }};
}

template <class Space, class T>
void queue_cublas([[maybe_unused]] Space const &space,
                  [[maybe_unused]] detail::Problem<T> const &problem) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::Cuda>)
    if (app::cublas_gemm(space, problem))
      return;
#endif
  throw std::runtime_error("cuBLAS does not take this product");
}

/// KokkosBlas passes no narrow type to cuBLAS, so for those this calls it directly.
template <class Space, class T>
Contender kokkosblas(std::shared_ptr<Product<Space, T>> const &product, Layout layout) {
  auto const run = [=, space = Space{}] {
    if constexpr (detail::is_narrow<T>)
      queue_cublas(space, product->problem);
    else
      app::kokkosblas_gemm(space, product->problem, layout);
    space.fence();
  };
  std::string_view const name =
      detail::is_narrow<T> ? "cublas" : app::watch_kokkosblas(detail::is_host_space<Space>, run);
  return {std::string(name), run};
}

template <class Space, class T>
Contender contender(Peer peer, Case const &c, std::shared_ptr<Product<Space, T>> const &product) {
  detail::Problem<T> problem = product->problem;
  switch (peer) {
  case Peer::kokkosblas: return kokkosblas(product, c.layout);
  case Peer::vendor: {
    Case best = c;
    if (c.type == ScalarType::i8) // cuBLAS is fast only if both operands run along k
      best.trans = Trans::nt;
    return kokkosblas(std::make_shared<Product<Space, T>>(best, Layout::row), Layout::row);
  }
  case Peer::own_naive: return ours<Space>("naive", problem, {Kernel::naive});
  case Peer::own_tuned: return ours<Space>("tuned", problem, {Kernel::tuned});
  case Peer::own_gemm: problem.coverage = {}; return ours<Space>("gemm", problem, c.options);
  case Peer::syrk: break;
  }
  return {"syrk", [=, space = Space{}] {
#ifdef KOKKOS_ENABLE_CUDA
            cublas_syrk(problem);
#endif
            space.fence();
          }};
}

double operations(Case const &c) {
  return 2.0 * signature(c.type).real_products() * double(c.size.m * c.size.n * c.size.k);
}

template <class Space, class T>
void run(benchmark::State &state, Case const &c) {
  Space const space;
  std::string const obstacle = detail::obstacle(c.options.kernel, detail::SignatureOf<T>::type,
                                                detail::SpaceTraits<Space>::capability(space));
  if (!obstacle.empty())
    return state.SkipWithError(obstacle.c_str());
  if (detail::is_host_space<Space>)
    app::set_blas_threads(space.concurrency());

  auto const product = std::make_shared<Product<Space, T>>(c, c.layout);
  Plan plan; // asking for it makes the label name a fallback
  Options reporting = c.options;
  reporting.plan = &plan;
  state.SetLabel(to_string(detail::multiply(space, product->problem, reporting)));
  space.fence();
  if (!product->samples_are_right()) {
    any_wrong = true;
    return state.SkipWithError("the result is wrong");
  }
  std::vector<Contender> peers;
  peers.reserve(c.peers.size());
  for (Peer const peer : c.peers)
    peers.push_back(contender(peer, c, product));
  run_paired(state, operations(c), ours<Space>("tilemul", product->problem, c.options), peers);
}

/// A fixed number, because some peers are hundreds of times slower than the product timed.
int rounds(Case const &c, bool on_host) {
  bool const has_slow_peer = c.type == ScalarType::i32 || c.op != Op::gemm ||
                             (c.layout != Layout::row && c.peers[0] == Peer::kokkosblas);
  return on_host || has_slow_peer ? 7 : 15;
}

template <class Space>
void register_cases() {
  constexpr bool on_host = detail::is_host_space<Space>;
  for (Case const &c :
       on_host ? host_cases() : gpu_cases(detail::SpaceTraits<Space>::capability(Space())))
    benchmark::RegisterBenchmark(
        (Space::name() + ("/" + name(c))).c_str(),
        [c](benchmark::State &state) {
          app::with_scalar(c.type, [&](auto zero) { run<Space, decltype(zero)>(state, c); });
        })
        ->UseManualTime()
        ->Iterations(rounds(c, on_host))
        ->Unit(benchmark::kMicrosecond);
}

} // namespace
} // namespace tilemul::bench

int main(int argc, char **argv) try {
  benchmark::Initialize(&argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  tilemul::app::require_independent_blas();
  tilemul::detail::BuiltSpaces::for_each(
      [](auto tag) { tilemul::bench::register_cases<typename decltype(tag)::type>(); });
  benchmark::RunSpecifiedBenchmarks();
  return tilemul::bench::any_wrong ? 1 : 0;
} catch (std::exception const &error) {
  std::cerr << error.what() << '\n';
  return 3;
}
