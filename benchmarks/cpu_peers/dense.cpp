// gemm and aat beside each BLAS's gemm and syrk. For complex entries, aat is aah beside herk.
//
// aat writes the lower triangle, as syrk does, and aat-full writes both. The cases named blocked
// are gemm with that kernel.

#include "../paired.hpp"
#include "cases.hpp"

#include <tilemul/tilemul.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace tilemul::bench {
namespace {

struct Case {
  bool is_aat;
  int m, n, k;
  bool row_major = true;
  Fill fill = Fill::lower; // for aat
  Kernel kernel = Kernel::tuned;

  std::string name() const {
    std::string size = std::to_string(m);
    if (m != n || m != k)
      size = size + "x" + std::to_string(n) + "x" + std::to_string(k);
    char const *const aat = fill == Fill::full ? "aat-full/" : "aat/";
    char const *const gemm = kernel == Kernel::blocked ? "blocked/" : "gemm/";
    return (is_aat ? aat : gemm) + size + (row_major ? "/row" : "/col");
  }
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (int const n : {10, 32, 100, 256, 500, 1000, 2048, 4000, 8000})
    all.push_back({false, n, n, n});
  for (int const n : {100, 256, 1000, 2048, 4000, 8000})
    all.push_back({true, n, n, n});
  all.push_back({true, 2048, 2048, 2048, true, Fill::full});
  for (bool const row_major : {true, false}) {
    all.push_back({true, 64, 64, 200000, row_major});
    all.push_back({false, 200000, 32, 32, row_major});
  }
  all.push_back({false, 4000, 1, 4000});
  all.push_back({false, 4000, 128, 4000});
  all.push_back({false, 128, 4000, 4000});
  all.push_back({false, 4000, 4000, 64});
  for (int const n : {1000, 1500, 2000})
    all.push_back({false, n, n, n, true, Fill::full, Kernel::blocked});
  return all;
}

template <class T>
using Matrix = Kokkos::View<T **, Kokkos::LayoutStride, Kokkos::HostSpace>;

template <class T>
Matrix<T> random_matrix(int rows, int cols, bool row_major) {
  Matrix<T> matrix("matrix",
                   Kokkos::LayoutStride(rows, row_major ? cols : 1, cols, row_major ? 1 : rows));
  static std::minstd_rand random;
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::generate_n(matrix.data(), matrix.span(), [&] {
    if constexpr (std::is_floating_point_v<T>)
      return uniform(random);
    else
      return T{uniform(random), uniform(random)};
  });
  return matrix;
}

/// Whether ours overwrites a wrong C with the peer's result, to within rounding.
template <class T>
bool agrees(Case const &x, Matrix<T> const &c, Contender const &ours, Contender const &peer) {
  std::fill_n(c.data(), c.span(), T(x.k));
  peer.run();
  if (x.is_aat && x.fill == Fill::full)
    for (int i = 0; i < x.m; ++i)
      for (int j = 0; j < i; ++j)
        c(j, i) = c(i, j);
  std::vector<T> const expected(c.data(), c.data() + c.span());
  std::fill_n(c.data(), c.span(), T(x.k));
  ours.run();
  // The limit of docs/validation.md; an entry of |A||B| is about k/3 at most.
  int const terms = std::is_floating_point_v<T> ? x.k : 2 * x.k;
  auto const limit = [&](T entry) {
    return std::numeric_limits<decltype(std::abs(entry))>::epsilon() *
           (16.0 * terms / 3 + 4 * std::sqrt(terms) * std::abs(entry));
  };
  return std::equal(expected.begin(), expected.end(), c.data(),
                    [&](T p, T q) { return std::abs(p - q) <= limit(p); });
}

template <class Space, class T>
void run_case(benchmark::State &state, Case const &x, std::vector<BlasPeer> const &libraries) {
  Space const space;
  Matrix<T> const a = random_matrix<T>(x.m, x.k, x.row_major);
  Matrix<T> const b = random_matrix<T>(x.is_aat ? 0 : x.k, x.n, x.row_major);
  Matrix<T> const c = random_matrix<T>(x.m, x.n, x.row_major);
  auto const leading = [&](Matrix<T> const &matrix) {
    return static_cast<int>(matrix.stride(x.row_major ? 0 : 1));
  };

  Contender ours{"tilemul", [&] { gemm(space, "N", "N", 1, a, b, 0, c, {x.kernel}); }};
  if (x.is_aat)
    ours.run = [&] { aah(space, "N", 1, a, 0, c, {Kernel::tuned, x.fill}); };

  std::vector<Contender> peers;
  for (BlasPeer const &library : libraries) {
    library.set_threads(space.concurrency());
    peers.push_back({library.name(), [&, gemm = library.gemm<T>(), syrk = library.syrk<T>(),
                                      lda = leading(a), ldb = leading(b), ldc = leading(c)] {
                       auto const order = x.row_major ? BlasPeer::row_major : BlasPeer::col_major;
                       if (x.is_aat)
                         syrk(order, x.m, x.k, a.data(), lda, c.data(), ldc);
                       else
                         gemm(order, x.m, x.n, x.k, a.data(), lda, b.data(), ldb, c.data(), ldc);
                     }});
  }
  if (!peers.empty() && !agrees(x, c, ours, peers.front())) {
    any_wrong = true;
    return state.SkipWithError("the results differ");
  }
  run_paired(state, (std::is_floating_point_v<T> ? 2.0 : 8.0) * x.m * x.n * x.k, ours, peers);
}

template <class Space>
void register_cases(std::vector<BlasPeer> const &libraries) {
  for (Case const &x : cases()) {
    auto const add = [&](char const *type, auto run) {
      // Many rounds where they are cheap, and enough for a median where they are not.
      double const rounds = std::clamp(2e10 * Space().concurrency() / x.m / x.n / x.k, 9.0, 101.0);
      std::string const name = x.name() + "/" + type + "/" + Space::name();
      benchmark::RegisterBenchmark(name.c_str(), run, x, std::cref(libraries))
          ->UseManualTime()
          ->Iterations(static_cast<int>(rounds))
          ->Unit(benchmark::kMicrosecond);
    };
    add("f32", run_case<Space, float>);
    add("f64", run_case<Space, double>);
    if (x.kernel == Kernel::tuned && x.m <= 2048 && !(x.is_aat && x.fill == Fill::full)) {
      add("cf32", run_case<Space, std::complex<float>>);
      add("cf64", run_case<Space, std::complex<double>>);
    }
  }
}

} // namespace

void register_dense(Peers const &peers) {
  for_each_host_space([&](auto space) { register_cases<decltype(space)>(peers.blas); });
}

} // namespace tilemul::bench
