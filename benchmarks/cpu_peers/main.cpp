// `tuned` on the CPU beside MKL, OpenBLAS and libxsmm, at the same thread count:
//
//   cpu_peers_benchmark mkl=/path/libmkl_rt.so openblas=/path/libopenblas.so xsmm=/path/libxsmm.so
//
// The three operands of a thin or batched case take 768 MiB together, or what --mib=N says, and the
// program holds seven times that.

#include "cases.hpp"

#include <tilemul/cpu/machine.hpp>

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <iostream>

int main(int argc, char **argv) try {
  using namespace tilemul;
  // A second OpenMP runtime's idle threads would spin on the cores of whoever is timed.
  setenv("MKL_THREADING_LAYER", "GNU", /*overwrite=*/0);
  if (char const *const core = std::getenv("OPENBLAS_CORETYPE"))
    std::cerr << "cpu_peers_benchmark: OPENBLAS_CORETYPE holds OpenBLAS to its kernels for " << core
              << ", which may not be its fastest\n";
  benchmark::Initialize(&argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);

  bench::Peers peers;
  long mib = 768;
  for (int i = 1; i < argc; ++i) {
    std::string const argument = argv[i];
    std::string const value = argument.substr(argument.find('=') + 1);
    if (argument == "--mib=" + value) {
      constexpr long most = 4096; // the peers count entries in an int
      mib = std::atol(value.c_str());
      if (mib < 1 || mib > most)
        throw std::invalid_argument("--mib must be from 1 to " + std::to_string(most));
    } else if (argument == "xsmm=" + value) {
      benchmark::AddCustomContext("xsmm", peers.xsmm.emplace(value).target());
    } else {
      bench::BlasPeer const &library = peers.blas.emplace_back(argument);
      benchmark::AddCustomContext(library.name(), library.version());
    }
  }
  benchmark::AddCustomContext("isa", std::string(detail::cpu::this_machine().isa.name));
  bench::register_dense(peers);
  bench::register_narrow(peers);
  bench::register_streaming(peers, mib);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks(); // they hold Views, which must go before Kokkos does
  return bench::any_wrong ? 1 : 0;
} catch (std::exception const &error) {
  std::cerr << "cpu_peers_benchmark: " << error.what() << '\n';
  return 2;
}
