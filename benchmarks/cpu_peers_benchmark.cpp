// `tuned` on the CPU beside MKL, OpenBLAS and libxsmm, at the same thread count:
//
//   cpu_peers_benchmark mkl=/path/libmkl_rt.so openblas=/path/libopenblas.so xsmm=/path/libxsmm.so
//
// aat writes the lower triangle, as the syrk beside it does; aat-full writes both.
// For complex entries it is aah, beside herk.
// The cases named blocked are gemm with that kernel.
//
// In the group narrow, f16, bf16 and i8 run beside MKL, and i32 over its whole range beside our own
// vector kernel, which it takes where there is no AMX.
//
// The groups thin and batched are bound by memory, so their rates are in GB/s, counting each matrix
// once. The three operands of a case take 768 MiB together, or what --mib=N says, and the
// program holds seven times that.

#include "blas_peer.hpp"
#include "paired.hpp"
#include "xsmm_peer.hpp"

#include <tilemul/cpu/tuned.hpp>
#include <tilemul/tilemul.hpp>

#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <optional>
#include <random>

namespace tilemul::bench {
namespace {

bool any_wrong = false;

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
  // As in `agrees`, with an entry of C taken to be √n at most. Integers must be equal.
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
void register_narrow_cases(std::vector<BlasPeer> const &libraries) {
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

/// C = op(A)·B + beta·C for `count` dense matrices.
struct StreamingCase {
  enum Layout { row, col, interleaved };

  std::string name;
  int m, n, k;
  Layout layout;
  bool transposes_a = false;
  int beta = 0;
  int count = 1;

  /// A rows × cols operand of the batch.
  template <class T>
  auto view(T *data, std::size_t rows, std::size_t cols) const {
    std::size_t const step = layout == interleaved ? count : 1;
    Kokkos::LayoutStride const strides(count, layout == interleaved ? 1 : rows * cols, rows,
                                       layout == row ? cols : step, cols,
                                       layout == row ? 1 : rows * step);
    return Kokkos::View<T ***, Kokkos::LayoutStride, Kokkos::HostSpace>(data, strides);
  }
};

/// The cases whose operands have about `entries` entries together.
std::vector<StreamingCase> streaming_cases(int entries) {
  using std::to_string;
  std::vector<StreamingCase> all;
  for (StreamingCase::Layout const layout : {StreamingCase::row, StreamingCase::col}) {
    auto const add = [&](std::string const &name, int m, int n, int k, bool transposes_a = false,
                         int beta = 0) {
      all.push_back({"thin/" + name + (layout == StreamingCase::row ? "/row" : "/col"), m, n, k,
                     layout, transposes_a, beta});
    };
    auto const tall = [&](int width) { return entries / (2 * width) | 1; };
    for (int const w : {1, 2, 3, 4, 7, 8, 13, 16, 25, 32})
      if (w > 1 || layout == StreamingCase::col) {
        add("tall-small/" + to_string(w), tall(w), w, w);
        add("tallT-tall/" + to_string(w), w, w, tall(w), true);
      }
    for (int const w : {3, 16})
      add("tall-small-add/" + to_string(w), tall(w), w, w, false, 1);
    int const side = static_cast<int>(std::sqrt(entries)) | 1;
    add("gemv/square", side, 1, side);
    for (int const w : {2, 3, 5, 32})
      add("gemv/" + to_string(w), entries / (w + 1), 1, w);
    if (layout == StreamingCase::row)
      for (int const k : {1, 4, 15})
        add("short-k/" + to_string(k), side, side, k);
  }
  auto const add = [&](std::string const &name, int n, StreamingCase::Layout layout, int beta) {
    all.push_back(
        {"batched/" + name + to_string(n), n, n, n, layout, false, beta, entries / (3 * n * n)});
  };
  for (int const n : {3, 4, 5, 7, 8, 9, 12, 16, 17, 23, 32, 33, 48, 57, 64})
    add("gemm/", n, StreamingCase::row, 0);
  for (int const n : {5, 16, 33})
    add("gemm-add/", n, StreamingCase::row, 1);
  for (auto const &[m, n, k] : {std::array{1, 1, 300}, {8, 1, 200}, {5, 25, 5}, {4, 4, 500}})
    all.push_back({"batched/gemm/" + to_string(m) + "x" + to_string(n) + "x" + to_string(k), m, n,
                   k, StreamingCase::row, false, 0, entries / (m * k + k * n + m * n)});
  for (int const n : {3, 8, 16})
    add("interleaved/", n, StreamingCase::interleaved, 0);
  return all;
}

struct Peers {
  std::vector<BlasPeer> blas;
  std::optional<XsmmPeer> xsmm;
};

template <class Body>
void on_all_cores(std::size_t count, Body const &body) {
  using Policy = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<long>>;
  Kokkos::parallel_for(Policy(0, static_cast<long>(count)), body);
  Kokkos::fence();
}

/// An entry from −2 to 2 without a pattern. Sums of such integers are exact in any order.
int small_integer(long index) {
  auto const hash = static_cast<std::uint64_t>(index) * 0x9E3779B97F4A7C15;
  return static_cast<int>(((hash ^ hash >> 29) * 0xBF58476D1CE4E5B9 >> 32) * 5 >> 32) - 2;
}

/// Memory that all the cases of a type share, because filling it takes longer than a case does.
template <class T>
struct Pool {
  using Memory = Kokkos::View<T *, Kokkos::HostSpace>;

  explicit Pool(int entries) {
    std::size_t const size = entries + entries / 8; // the sides are rounded up
    for (Memory *const memory : {&inputs, &c, &expected})
      *memory = Memory(Kokkos::view_alloc(Kokkos::WithoutInitializing, "pool"), size);
    on_all_cores(size, [&](long i) { inputs(i) = static_cast<T>(small_integer(i)); });
  }

  Memory inputs, c, expected;
};

template <class Space, class T>
std::vector<Contender> streaming_peers(StreamingCase const &x, Peers const &peers, T const *a,
                                       T const *b, T *c) {
  std::vector<Contender> all;
  if (x.layout == StreamingCase::interleaved) // no peer takes this layout
    return all;
  for (BlasPeer const &library : peers.blas) {
    library.set_threads(Space().concurrency());
    auto const order = x.layout == StreamingCase::row ? BlasPeer::row_major : BlasPeer::col_major;
    auto const op = x.transposes_a ? BlasPeer::transpose : BlasPeer::no_transpose;
    if (x.count == 1)
      all.push_back({library.name(), [=, product = library.dense_product<T>()] {
                       product(order, op, x.m, x.n, x.k, a, b, x.beta, c);
                     }});
    else if (library.is_mkl())
      all.push_back({library.name(), [=, batch = library.gemm_batch_strided<T>()] {
                       batch(x.m, x.n, x.k, a, b, x.beta, c, x.count);
                     }});
  }
  if (x.count == 1 || !peers.xsmm)
    return all;
  for (auto const prefetch : {XsmmPeer::no_prefetch, XsmmPeer::automatic_prefetch}) {
    // It is column-major, so it computes Cᵀ = Bᵀ·Aᵀ.
    auto *const kernel = peers.xsmm->gemm<T>(x.n, x.m, x.k, x.beta, prefetch);
    auto const one = [=, as = x.m * x.k, bs = x.k * x.n, cs = x.m * x.n](long i) {
      kernel(b + i * bs, a + i * as, c + i * cs, b + (i + 1) * bs, a + (i + 1) * as,
             c + (i + 1) * cs);
    };
    all.push_back({prefetch == XsmmPeer::no_prefetch ? "xsmm" : "xsmm-prefetch", [=] {
                     Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, x.count), one);
                     Space().fence();
                   }});
  }
  return all;
}

template <class Space, class T>
void run_streaming_case(benchmark::State &state, StreamingCase const &x, Peers const &peers,
                        Pool<T> const &pool) {
  constexpr detail::Index alignment = 64; // as if each operand had its own allocation
  auto const a = x.view(pool.inputs.data(), x.transposes_a ? x.k : x.m, x.transposes_a ? x.m : x.k);
  auto const b = x.view(a.data() + detail::round_up(a.size(), alignment), x.k, x.n);
  auto const c = x.view(pool.c.data(), x.m, x.n);
  char const *const mode = x.transposes_a ? "T" : "N";
  Contender const ours{"tilemul", [&] { batched_gemm(Space(), mode, "N", 1, a, b, x.beta, c); }};
  std::vector<Contender> const others =
      streaming_peers<Space>(x, peers, a.data(), b.data(), c.data());

  Contender const naive{"naive",
                        [&] { batched_gemm(mode, "N", 1, a, b, x.beta, c, {Kernel::naive}); }};
  on_all_cores(c.size(), [&](long i) { pool.c(i) = 1; });
  ours.run();
  on_all_cores(c.size(), [&](long i) { pool.expected(i) = std::exchange(pool.c(i), 1); });
  std::atomic<bool> differs{false};
  for (Contender const &other : others.empty() ? std::vector{naive} : others) {
    other.run();
    on_all_cores(c.size(), [&](long i) {
      if (std::exchange(pool.c(i), 1) != pool.expected(i))
        differs = true;
    });
  }
  if (differs) {
    any_wrong = true;
    return state.SkipWithError("the results differ");
  }
  run_paired(state, static_cast<double>((a.size() + b.size() + c.size()) * sizeof(T)), ours,
             others);
}

/// A pool is filled when the first case needs it.
template <class T>
using LazyPool = std::optional<Pool<T>>;

template <class Space, class T>
void register_streaming_cases(char const *type, long mib, Peers const &peers, LazyPool<T> &pool) {
  constexpr int rounds = 5;
  int const entries = static_cast<int>((mib << 20) / sizeof(T));
  for (StreamingCase const &x : streaming_cases(entries)) {
    auto const run = [x, entries, &peers, &pool](benchmark::State &state) {
      run_streaming_case<Space>(state, x, peers, pool ? *pool : pool.emplace(entries));
    };
    benchmark::RegisterBenchmark((x.name + "/" + type + "/" + Space::name()).c_str(), run)
        ->UseManualTime()
        ->Iterations(rounds)
        ->Unit(benchmark::kMicrosecond);
  }
}

} // namespace
} // namespace tilemul::bench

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
  bench::LazyPool<float> floats;
  bench::LazyPool<double> doubles;
  benchmark::AddCustomContext("isa", std::string(detail::cpu::this_machine().isa.name));
  detail::BuiltSpaces::for_each([&](auto tag) {
    using Space = typename decltype(tag)::type;
    if constexpr (detail::is_host_space<Space>) {
      bench::register_cases<Space>(peers.blas);
      bench::register_narrow_cases<Space>(peers.blas);
      bench::register_streaming_cases<Space>("f32", mib, peers, floats);
      bench::register_streaming_cases<Space>("f64", mib, peers, doubles);
    }
  });
  benchmark::RunSpecifiedBenchmarks();
  return bench::any_wrong ? 1 : 0;
} catch (std::exception const &error) {
  std::cerr << "cpu_peers_benchmark: " << error.what() << '\n';
  return 2;
}
