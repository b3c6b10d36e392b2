// f16, bf16 and i8 beside MKL, and i32 over its whole range beside our own vector kernel, which it
// takes where there is no AMX.

#include "../paired.hpp"
#include "cases.hpp"

#include <tilemul/cpu/tuned.hpp>
#include <tilemul/tilemul.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace tilemul::bench {
namespace {

/// Entries over the type's whole range, or from −1 to 1.
template <class T>
auto random_square(int n) {
  Kokkos::View<T **, Kokkos::LayoutRight, Kokkos::HostSpace> matrix("matrix", n, n);
  static std::mt19937 random;
  std::generate_n(matrix.data(), matrix.span(), [] {
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(random());
    else
      return T(std::uniform_real_distribution<float>(-1, 1)(random));
  });
  return matrix;
}

template <class Space, class T, class Output>
void run_narrow_case(benchmark::State &state, int n, char const *mkl_routine,
                     std::vector<BlasPeer> const &libraries) {
  Space const space;
  auto const a = random_square<T>(n);
  auto const b = random_square<T>(n);
  auto const c = random_square<Output>(n);
  if constexpr (sizeof(T) == 1) // so that A means the same to MKL
    std::for_each(a.data(), a.data() + a.span(), [](T &entry) { entry &= 0x7F; });
  Plan plan;
  Options options;
  options.plan = &plan;
  Contender const ours{"tilemul", [&] { gemm(space, "N", "N", 1, a, b, 0, c, options); }};

  std::vector<Contender> peers;
  if constexpr (std::is_same_v<T, Output>) {
    auto const ref = [n](auto const &view) {
      return detail::MatrixRef<std::uint32_t>{reinterpret_cast<std::uint32_t *>(view.data()), n, n,
                                              n, 1};
    };
    detail::Problem<std::uint32_t> const problem{1, ref(a).as_const(), ref(b).as_const(), 0,
                                                 ref(c)};
    detail::cpu::Machine const &machine = detail::cpu::this_machine();
    peers.push_back({std::string(machine.isa.name), [&, problem] {
                       detail::cpu::multiply(machine, detail::cpu::SpaceTeam<Space>(space),
                                             problem);
                     }});
  } else {
    for (BlasPeer const &library : libraries) {
      library.set_threads(space.concurrency());
      if (library.is_mkl())
        peers.push_back({library.name(), [&, gemm = library.narrow_gemm<T, Output>(mkl_routine)] {
                           gemm(n, a.data(), b.data(), c.data());
                         }});
    }
  }

  ours.run();
  std::vector<Output> const result(c.data(), c.data() + c.span());
  // As in dense.cpp, with an entry of C taken to be √n at most. Integers must be equal.
  double const limit = std::numeric_limits<Output>::epsilon() * (16.0 * n / 3 + 4.0 * n);
  auto const is_close = [&](double p, double q) { return std::abs(p - q) <= limit; };
  for (Contender const &peer : peers) {
    std::fill_n(c.data(), c.span(), n);
    peer.run();
    if (!std::equal(result.begin(), result.end(), c.data(), is_close)) {
      any_wrong = true;
      return state.SkipWithError("the results differ");
    }
  }
  state.SetLabel(std::string(plan.path));
  run_paired(state, 2.0 * n * n * n, ours, peers);
}

template <class Space>
void register_cases(std::vector<BlasPeer> const &libraries) {
  for (int const n : {256, 1000, 2048, 4096}) {
    auto const add = [&](char const *type, auto run, char const *mkl_routine) {
      std::string const name = "narrow/" + std::to_string(n) + "/" + type + "/" + Space::name();
      benchmark::RegisterBenchmark(name.c_str(), run, n, mkl_routine, std::cref(libraries))
          ->UseManualTime()
          ->Iterations(n > 2048 ? 9 : 31)
          ->Unit(benchmark::kMicrosecond);
    };
    add("f16", run_narrow_case<Space, half, float>, "cblas_gemm_f16f16f32");
    add("bf16", run_narrow_case<Space, bfloat16, float>, "cblas_gemm_bf16bf16f32");
    add("i8", run_narrow_case<Space, std::int8_t, std::int32_t>, "cblas_gemm_s8u8s32");
    add("i32", run_narrow_case<Space, std::int32_t, std::int32_t>, "");
  }
}

} // namespace

void register_narrow(Peers const &peers) {
  for_each_host_space([&](auto space) { register_cases<decltype(space)>(peers.blas); });
}

} // namespace tilemul::bench
