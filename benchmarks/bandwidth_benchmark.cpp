// Thin and batched products on Cuda, which memory limits, beside cuBLAS and KokkosBatched.
// A counter is a rate in GB/s that counts each matrix once; the label is our plan.

#include "cublas_gemm.hpp"
#include "paired.hpp"

#include <tilemul/detail/multiply.hpp>
#include <tilemul/portable/view_of.hpp>

#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gemm_Serial_Impl.hpp>
#include <Kokkos_Random.hpp>

#include <array>
#include <iostream>
#include <limits>

namespace tilemul::bench {
namespace {

using detail::Index;
using detail::MatrixRef;
using detail::Problem;
using Space = Kokkos::Cuda;

constexpr Index operand_bytes = 1 << 30;
constexpr Index most_bytes = Index{2} << 30;

bool any_wrong = false;

struct Case {
  std::string group;
  std::string layout; // "row", "col" or "interleaved"
  Index count;
  Index m;
  Index n;
  Index k;
  bool transposes_a = false;
};

template <class T>
using Array = Kokkos::View<T *, Space>;

template <class T>
struct Arrays {
  Array<T> a{"a", most_bytes / sizeof(T)};
  Array<T> b{"b", a.size()};
  /// The same, rounded to −1, 0 or 1. Their products are exact, so all routines must agree on them.
  Array<T> whole_a{"a", a.size()};
  Array<T> whole_b{"b", a.size()};
  Array<T> ours{"c", a.size()};
  Array<T> theirs{"c", a.size()};
};

template <class T>
void fill(Array<T> const &values, Array<T> const &whole, int seed) {
  Kokkos::fill_random(values, Kokkos::Random_XorShift64_Pool<Space>(seed), T(-1), T(1));
  Kokkos::parallel_for(
      "round", Kokkos::RangePolicy<Space>(0, values.size()),
      KOKKOS_LAMBDA(int at) { whole(at) = rint(values(at)); });
}

template <class T>
Problem<T> problem_of(Case const &c, T const *a, T const *b, T *result) {
  bool const is_interleaved = c.layout == "interleaved";
  Index const step = is_interleaved ? c.count : 1;
  auto const matrix = [&](auto *data, Index rows, Index cols) {
    using Ref = MatrixRef<std::remove_pointer_t<decltype(data)>>;
    return c.layout == "row" ? Ref{data, rows, cols, cols, 1}
                             : Ref{data, rows, cols, step, rows * step};
  };
  Problem<T> problem{1, c.transposes_a ? matrix(a, c.k, c.m).transposed() : matrix(a, c.m, c.k),
                     matrix(b, c.k, c.n), 0, matrix(result, c.m, c.n)};
  if (c.count > 1)
    problem.batch = is_interleaved ? detail::Batch{c.count, 1, 1, 1}
                                   : detail::Batch{c.count, c.m * c.k, c.k * c.n, c.m * c.n};
  return problem;
}

/// A thread for each matrix, which is how KokkosBatched is meant to take an interleaved batch.
template <class Algorithm, class T>
void kokkos_batched(Problem<T> const &problem) {
  using namespace KokkosBatched;
  auto const a = detail::view_of<Space>(problem.a, problem.batch.count, 1);
  auto const b = detail::view_of<Space>(problem.b, problem.batch.count, 1);
  auto const c = detail::view_of<Space>(problem.c, problem.batch.count, 1);
  Kokkos::parallel_for(
      "KokkosBatched", Kokkos::RangePolicy<Space>(0, problem.batch.count), KOKKOS_LAMBDA(int at) {
        SerialGemm<Trans::NoTranspose, Trans::NoTranspose, Algorithm>::invoke(
            T(1), Kokkos::subview(a, at, Kokkos::ALL(), Kokkos::ALL()),
            Kokkos::subview(b, at, Kokkos::ALL(), Kokkos::ALL()), T(0),
            Kokkos::subview(c, at, Kokkos::ALL(), Kokkos::ALL()));
      });
}

template <class T>
bool agree(Array<T> const &ours, Array<T> const &theirs, Index entries) {
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "compare", Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(0, entries),
      KOKKOS_LAMBDA(Index at, Index & count) { count += ours(at) == theirs(at) ? 0 : 1; }, wrong);
  return wrong == 0;
}

template <class T>
void run(benchmark::State &state, Case const &c, Arrays<T> const &arrays) {
  Space const space;
  auto const contender = [&](char const *name, auto const &queue) {
    return Contender{name, [&space, queue] {
                       queue();
                       space.fence();
                     }};
  };
  Problem<T> ours;
  Problem<T> theirs;
  auto const use = [&](Array<T> const &a, Array<T> const &b) {
    ours = problem_of(c, a.data(), b.data(), arrays.ours.data());
    theirs = problem_of(c, a.data(), b.data(), arrays.theirs.data());
  };
  std::vector<Contender> peers;
  if (c.layout == "interleaved") {
    using Algo = KokkosBatched::Algo::Gemm;
    peers = {contender("unblocked", [&] { kokkos_batched<Algo::Unblocked>(theirs); }),
             contender("blocked", [&] { kokkos_batched<Algo::Blocked>(theirs); })};
  } else {
    peers = {contender("cublas", [&] { cublas_gemm(theirs); })};
    if (c.n == 1 && c.count == 1)
      peers.push_back(contender("gemv", [&] { cublas_gemv(theirs); }));
  }

  use(arrays.whole_a, arrays.whole_b);
  Kokkos::deep_copy(arrays.ours, std::numeric_limits<T>::quiet_NaN());
  state.SetLabel(to_string(detail::multiply(space, ours, {})));
  for (Contender const &peer : peers) {
    Kokkos::deep_copy(arrays.theirs, T(0));
    peer.run();
    if (!agree(arrays.ours, arrays.theirs, c.count * c.m * c.n)) {
      any_wrong = true;
      return state.SkipWithError("the results differ");
    }
  }
  use(arrays.a, arrays.b);
  auto const bytes = static_cast<double>(sizeof(T) * c.count * (c.m * c.k + c.k * c.n + c.m * c.n));
  run_paired(state, bytes, contender("tilemul", [&] { detail::multiply(space, ours, {}); }), peers);
}

std::vector<Case> cases(Index entry_bytes) {
  Index const entries = operand_bytes / entry_bytes;
  std::vector<Case> all;
  for (char const *const layout : {"row", "col"}) {
    for (Index width = 1; width <= 32; ++width) {
      Index const length = entries / width / 1000 * 1000;
      all.push_back({"tall-small", layout, 1, length, width, width});
      all.push_back({"tall-tall", layout, 1, width, width, length, true});
    }
    for (auto const &[m, k] : {std::pair(9000, 9000), std::pair(16384, 16384),
                               std::pair(1'000'000, 200), std::pair(200, 1'000'000)})
      all.push_back({"gemv", layout, 1, m, 1, k});
  }
  // With an odd length, the columns are not aligned.
  for (Index width = 1; width <= 32; ++width) {
    all.push_back({"odd-length", "col", 1, entries / width | 1, width, width});
    all.push_back({"odd-length", "col", 1, width, width, entries / width | 1, true});
  }
  for (Index const k : {1, 4, 16, 32, 96})
    all.push_back({"short-k", "row", 1, 7000, 7000, k});
  for (Index n = 2; n <= 48; ++n)
    all.push_back({"batched", "row", entries / (n * n), n, n, n});
  for (Index const n : {49, 56, 63, 64, 65, 80, 96, 100, 127, 128, 129, 160, 200, 255, 256})
    all.push_back({"batched-large", "row", entries / (n * n), n, n, n});
  for (auto const &[m, n, k] :
       {std::array{1, 1, 64}, {16, 1, 16}, {8, 1, 1024}, {5, 25, 5}, {8, 8, 200}, {64, 64, 8}})
    all.push_back({"batched-oblong", "row", entries / std::max({m * n, m * k, k * n}), m, n, k});
  for (Index n = 2; n <= 16; ++n)
    all.push_back({"interleaved", "interleaved", entries / (n * n), n, n, n});
  return all;
}

template <class T>
void register_cases(char const *type, Arrays<T> const &arrays) {
  fill(arrays.a, arrays.whole_a, 1);
  fill(arrays.b, arrays.whole_b, 2);
  for (Case const &c : cases(sizeof(T)))
    benchmark::RegisterBenchmark((c.group + "/" + type + "/" + c.layout + "/" +
                                  std::to_string(c.count) + "/" + std::to_string(c.m) + "x" +
                                  std::to_string(c.n) + "x" + std::to_string(c.k))
                                     .c_str(),
                                 [c, &arrays](benchmark::State &state) { run(state, c, arrays); })
        ->UseManualTime()
        ->Iterations(5)
        ->Unit(benchmark::kMicrosecond);
}

} // namespace
} // namespace tilemul::bench

int main(int argc, char **argv) try {
  benchmark::Initialize(&argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
    return 2;
  tilemul::bench::Arrays<float> const floats{};
  tilemul::bench::Arrays<double> const doubles{};
  tilemul::bench::register_cases("f32", floats);
  tilemul::bench::register_cases("f64", doubles);
  benchmark::RunSpecifiedBenchmarks();
  return tilemul::bench::any_wrong ? 1 : 0;
} catch (std::exception const &error) {
  std::cerr << error.what() << '\n';
  return 3;
}
