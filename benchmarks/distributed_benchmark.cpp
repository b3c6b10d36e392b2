// ScaLAPACK on tilemul beside ScaLAPACK on another BLAS, turn by turn in one job:
//   mpirun -n 2 distributed_benchmark libopenblas.so.0
// "stock" has ScaLAPACK's own panels, and computes one triangle of A·Aᵀ to our two. "deep" makes
// all the same calls as we do, which leaves only the local kernels to differ.

#include "paired.hpp"

#include <app/distributed/collectives.hpp>
#include <app/distributed/local_blas.hpp>
#include <app/distributed/product.hpp>

#include <dlfcn.h>

#include <iostream>

namespace tilemul::bench {
namespace {

using namespace app;
using namespace app::distributed;

constexpr Index n = 4000;
constexpr Index stock_depth = 32;
bool any_wrong = false;

template <class T>
void run(benchmark::State &state, Request const &request, std::string const &peer, bool is_stock) {
  Product<T> product(request);
  Index const deep = request.panel_depth;
  Contender const ours{"tilemul", [&] {
                         use_blas(own_blas);
                         use_panel_depth(deep);
                         product.multiply(n);
                         barrier();
                       }};
  Contender const theirs{"peer", [&] {
                           use_blas(peer);
                           use_panel_depth(is_stock ? stock_depth : deep);
                           if (is_stock && request.input.op == Op::aat)
                             product.multiply_by_syrk();
                           else
                             product.multiply(n);
                           barrier();
                         }};
  product.poison();
  ours.run();
  if (product.check().error_ratio > 1) {
    any_wrong = true;
    return state.SkipWithError("the result is wrong");
  }
  run_paired(state, request.input.operations(), ours, {theirs});
}

void add(std::string const &peer, bool is_stock, Op op, ScalarType type, Index block) {
  Request request;
  request.input = {op, type, Init::random, {n, n, n}};
  request.grid = choose_grid(rank_count(), n, n);
  request.block = block;
  request.panel_depth = choose_panel_depth(request.grid, n);
  std::string const title = (is_stock ? "stock/" : "deep/") + std::string(name(op)) + "/" +
                            std::string(name(type)) + "/block" + std::to_string(block);
  benchmark::RegisterBenchmark(title.c_str(), type == ScalarType::f32 ? run<float> : run<double>,
                               request, peer, is_stock)
      ->UseManualTime()
      ->Iterations(5)
      ->Unit(benchmark::kMillisecond);
}

void describe(std::string const &peer, int threads) {
  benchmark::AddCustomContext("ranks x threads",
                              std::to_string(rank_count()) + " x " + std::to_string(threads));
  if (void *const config = dlsym(dlopen(peer.c_str(), RTLD_NOW), "openblas_get_config"))
    benchmark::AddCustomContext("peer", reinterpret_cast<char const *(*)()>(config)());
}

ExitCode compare(std::string const &peer) {
  collectively([&] { use_blas(peer); });
  describe(peer, share_cpus());
  for (Op const op : {Op::gemm, Op::aat})
    for (ScalarType const type : {ScalarType::f64, ScalarType::f32}) {
      for (Index const block : {64, 256})
        add(peer, true, op, type, block);
      add(peer, false, op, type, 64);
    }

  benchmark::ConsoleReporter reporter(benchmark::ConsoleReporter::OO_None);
  std::ostream nowhere(nullptr);
  if (my_rank() != 0) {
    reporter.SetOutputStream(&nowhere);
    reporter.SetErrorStream(&nowhere);
  }
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return any_wrong ? ExitCode::wrong_result : ExitCode::ok;
}

} // namespace
} // namespace tilemul::bench

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::cerr << "usage: distributed_benchmark BLAS_LIBRARY [--benchmark_filter=REGEX]\n";
    return 2;
  }
  return static_cast<int>(
      tilemul::app::distributed::with_mpi([&] { return tilemul::bench::compare(argv[1]); }));
}
