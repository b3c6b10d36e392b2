// The groups thin and batched. Memory limits them, so their rates are in GB/s, counting each
// matrix once.

#include "../paired.hpp"
#include "cases.hpp"

#include <tilemul/tilemul.hpp>

#include <array>
#include <atomic>
#include <cmath>
#include <memory>
#include <optional>

namespace tilemul::bench {
namespace {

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

template <class T>
void register_cases(char const *type, long mib, Peers const &peers) {
  constexpr int rounds = 5;
  int const entries = static_cast<int>((mib << 20) / sizeof(T));
  auto const pool = std::make_shared<std::optional<Pool<T>>>(); // the first case fills it
  for_each_host_space([&](auto space) {
    using Space = decltype(space);
    for (StreamingCase const &x : streaming_cases(entries)) {
      auto const run = [x, entries, pool, &peers](benchmark::State &state) {
        run_streaming_case<Space>(state, x, peers, *pool ? **pool : pool->emplace(entries));
      };
      benchmark::RegisterBenchmark((x.name + "/" + type + "/" + Space::name()).c_str(), run)
          ->UseManualTime()
          ->Iterations(rounds)
          ->Unit(benchmark::kMicrosecond);
    }
  });
}

} // namespace

void register_streaming(Peers const &peers, long mib) {
  register_cases<float>("f32", mib, peers);
  register_cases<double>("f64", mib, peers);
}

} // namespace tilemul::bench
