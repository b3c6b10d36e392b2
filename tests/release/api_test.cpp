// A program that uses the whole public API. Its matrices hold small integers,
// so every type gives exact results in any order of summation.

#include <tilemul/tilemul.hpp>

#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <limits>
#include <set>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace {

using tilemul::Fill;
using tilemul::Kernel;
using tilemul::OffloadOptions;
using tilemul::Options;

static_assert(int(Kernel::naive) == 0 && int(Kernel::tiled) == 1 && int(Kernel::blocked) == 2 &&
              int(Kernel::tuned) == 3 && int(Kernel::split) == 4);
static_assert(int(Fill::full) == 0 && int(Fill::lower) == 1 && int(Fill::upper) == 2);

static_assert(std::is_same_v<decltype(Options::kernel), Kernel>);
static_assert(std::is_same_v<decltype(Options::fill), Fill>);
static_assert(std::is_same_v<decltype(Options::tile), int>);
static_assert(std::is_same_v<decltype(Options::block_rows), int>);
static_assert(std::is_same_v<decltype(Options::block_cols), int>);
static_assert(std::is_same_v<decltype(OffloadOptions::device_memory), std::size_t>);
static_assert(std::is_convertible_v<OffloadOptions *, Options *>);

#if TILEMUL_VERSION_MAJOR == 0 && TILEMUL_VERSION_MINOR < 1
#error "the version is older than the release"
#endif

int checks = 0;
int failures = 0;
std::string context;

void expect(bool holds, std::string const &what) {
  ++checks;
  if (!holds) {
    ++failures;
    std::printf("FAILED: %s: %s\n", context.c_str(), what.c_str());
  }
}

bool is_refused(std::function<void()> const &call) {
  try {
    call();
  } catch (std::invalid_argument const &) {
    return true;
  }
  return false;
}

// The expected values.

struct Matrix {
  int rows;
  int cols;
  std::vector<double> entries;

  Matrix(int row_count, int col_count, double value = 0)
      : rows(row_count), cols(col_count), entries(std::size_t(rows) * cols, value) {}
  double &operator()(int i, int j) { return entries[i * cols + j]; }
  double operator()(int i, int j) const { return entries[i * cols + j]; }
};

Matrix pattern(int rows, int cols, int seed) {
  Matrix x(rows, cols);
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < cols; ++j)
      x(i, j) = (7 * i + 3 * j + i * j + seed) % 11 - 5;
  return x;
}

Matrix transposed(Matrix const &x) {
  Matrix result(x.cols, x.rows);
  for (int i = 0; i < x.rows; ++i)
    for (int j = 0; j < x.cols; ++j)
      result(j, i) = x(i, j);
  return result;
}

/// alpha·A·B + beta·C in the part `fill`, and C in the rest.
Matrix product(double alpha, Matrix const &a, Matrix const &b, double beta, Matrix c,
               Fill fill = Fill::full) {
  for (int i = 0; i < c.rows; ++i)
    for (int j = 0; j < c.cols; ++j) {
      if ((fill == Fill::lower && j > i) || (fill == Fill::upper && j < i))
        continue;
      double sum = 0;
      for (int p = 0; p < a.cols; ++p)
        sum += a(i, p) * b(p, j);
      c(i, j) = alpha * sum + beta * c(i, j);
    }
  return c;
}

bool is_close(Matrix const &x, Matrix const &y, double tolerance) {
  for (std::size_t at = 0; at < x.entries.size(); ++at)
    if (!(std::abs(x.entries[at] - y.entries[at]) <= tolerance))
      return false;
  return true;
}

// Copies between a Matrix and a View of any layout. They move the View's memory
// as one array, which compiles much faster than a deep_copy for each layout.

template <class T, class MemorySpace>
using Array = Kokkos::View<T *, MemorySpace, Kokkos::MemoryUnmanaged>;

template <class View>
auto memory_of(View const &view) {
  std::size_t const length =
      (view.extent(0) - 1) * view.stride(0) + (view.extent(1) - 1) * view.stride(1) + 1;
  return Array<typename View::value_type, typename View::memory_space>(view.data(), length);
}

template <class View>
auto download(View const &view) {
  using T = typename View::value_type;
  std::vector<T> host(memory_of(view).size());
  Kokkos::fence();
  Kokkos::deep_copy(Array<T, Kokkos::HostSpace>(host.data(), host.size()), memory_of(view));
  return host;
}

template <class View>
void store(View const &view, Matrix const &x) {
  using T = typename View::value_type;
  std::vector<T> host = download(view);
  for (int i = 0; i < x.rows; ++i)
    for (int j = 0; j < x.cols; ++j)
      host[i * view.stride(0) + j * view.stride(1)] = static_cast<T>(x(i, j));
  Kokkos::deep_copy(memory_of(view), Array<T, Kokkos::HostSpace>(host.data(), host.size()));
}

template <class View>
Matrix load(View const &view) {
  auto const host = download(view);
  Matrix x(view.extent_int(0), view.extent_int(1));
  for (int i = 0; i < x.rows; ++i)
    for (int j = 0; j < x.cols; ++j)
      x(i, j) = host[i * view.stride(0) + j * view.stride(1)];
  return x;
}

template <class View>
View view_of(Matrix const &x) {
  View view("matrix", x.rows, x.cols);
  store(view, x);
  return view;
}

template <class View>
void expect_holds(View const &view, Matrix const &expected, std::string const &what) {
  expect(is_close(load(view), expected, 0), what);
}

constexpr int m = 37;
constexpr int n = 21;
constexpr int k = 19;

/// The operands of gemm (a, b, c) and of aat (a, s), with the values that they start from.
template <class T, class Where>
struct Operands {
  using Right = Kokkos::View<T **, Kokkos::LayoutRight, Where>;
  using Left = Kokkos::View<T **, Kokkos::LayoutLeft, Where>;

  Matrix a0 = pattern(m, k, 1);
  Matrix b0 = pattern(k, n, 2);
  Matrix c0 = pattern(m, n, 3);
  Matrix s0 = product(1, a0, transposed(a0), 0, Matrix(m, m));
  Right a = view_of<Right>(a0);
  Right at = view_of<Right>(transposed(a0));
  Left b = view_of<Left>(b0);
  Left bt = view_of<Left>(transposed(b0));
  Right c = view_of<Right>(c0);
  Left s = view_of<Left>(s0);

  /// After a gemm with alpha = 2 and beta = 3. It restores C.
  void expect_gemm(std::string const &what) const {
    expect_holds(c, product(2, a0, b0, 3, c0), "gemm " + what);
    store(c, c0);
  }

  void expect_aat(std::string const &what, Fill fill = Fill::full) const {
    expect_holds(s, product(2, a0, transposed(a0), 3, s0, fill), "aat " + what);
    store(s, s0);
  }
};

template <class Space, class T>
void check_overloads(Operands<T, Space> const &x) {
  Space const space = Space();
  tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.c);
  x.expect_gemm("NN");
  tilemul::gemm("n", "t", 2, x.a, x.bt, 3, x.c, Options());
  x.expect_gemm("nt, with options");
  tilemul::gemm(space, "T", "N", 2.0, x.at, x.b, 3.0, x.c);
  x.expect_gemm("TN, with a space");
  tilemul::gemm(space, "C", "c", T(2), x.at, x.bt, T(3), x.c, {Kernel::naive});
  x.expect_gemm("Cc, with both");

  tilemul::aat("N", 2, x.a, 3, x.s);
  x.expect_aat("N");
  tilemul::aat("t", 2, x.at, 3, x.s, {});
  x.expect_aat("t, with options");
  tilemul::aat(space, "C", 2.0, x.at, 3.0, x.s);
  x.expect_aat("C, with a space");
  tilemul::aat(space, "n", T(2), x.a, T(3), x.s, OffloadOptions());
  x.expect_aat("n, with both");
}

template <class Space, class T>
void check_kernels(Operands<T, Space> const &x) {
  for (Kernel const kernel : {Kernel::naive, Kernel::tiled, Kernel::blocked, Kernel::tuned}) {
    std::string const name = "by kernel " + std::to_string(int(kernel));
    tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.c, {kernel});
    x.expect_gemm(name);
    for (Fill const fill : {Fill::full, Fill::lower, Fill::upper}) {
      tilemul::aat("N", 2, x.a, 3, x.s, {kernel, fill});
      x.expect_aat(name + " with fill " + std::to_string(int(fill)), fill);
    }
  }
  for (int const tile : {5, 16}) {
    tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.c, {Kernel::tiled, Fill::full, tile});
    x.expect_gemm("tiled by " + std::to_string(tile));
  }
}

template <class Space>
void check_blocked_shapes(Operands<float, Space> const &x) {
  int const shapes[][3] = {{16, 1, 1}, {16, 2, 2}, {16, 4, 4}, {32, 2, 2},  {32, 4, 4},  {32, 4, 8},
                           {64, 4, 4}, {64, 4, 8}, {64, 8, 8}, {128, 8, 8}, {128, 16, 8}};
  for (auto const &shape : shapes) {
    tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.c,
                  {Kernel::blocked, Fill::full, shape[0], shape[1], shape[2]});
    x.expect_gemm("blocked by " + std::to_string(shape[0]) + ", " + std::to_string(shape[1]) + "x" +
                  std::to_string(shape[2]));
  }
}

/// Only some GPUs have split, and it promises a bound rather than exact results.
template <class Space>
void check_split(Operands<float, Space> const &x) {
  if (is_refused([&] { tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.c, {Kernel::split}); }))
    expect_holds(x.c, x.c0, "a refused split leaves C alone");
  else
    expect(is_close(load(x.c), product(2, x.a0, x.b0, 3, x.c0), 0.01), "split");
  store(x.c, x.c0);
}

template <class Space, class T>
void check_views(Operands<T, Space> const &x) {
  using Right = typename Operands<T, Space>::Right;
  Kokkos::View<T const **, Kokkos::LayoutRight, Space, Kokkos::MemoryUnmanaged> const a = x.a;
  Kokkos::View<T const **, Kokkos::LayoutStride, Space> const b = x.b;
  tilemul::gemm("N", "N", 2, a, b, 3, x.c);
  x.expect_gemm("of const, unmanaged and strided Views");

  Right const whole("whole", m, k + n);
  auto const left = Kokkos::subview(whole, Kokkos::ALL, std::pair<int, int>(0, k));
  auto const right = Kokkos::subview(whole, Kokkos::ALL, std::pair<int, int>(k, k + n));
  store(left, x.a0);
  tilemul::gemm("N", "N", 1, left, x.b, 0, right);
  expect_holds(right, product(1, x.a0, x.b0, 0, x.c0), "disjoint blocks of one matrix");
  expect_holds(left, x.a0, "the block beside C");
}

template <class Space, class T>
void check_blas_rules(Operands<T, Space> const &x) {
  using Right = typename Operands<T, Space>::Right;
  using Left = typename Operands<T, Space>::Left;
  Matrix const scaled = product(0, x.a0, x.b0, 3, x.c0);
  tilemul::gemm("N", "N", 2, Right("a", m, 0), Left("b", 0, n), 3, x.c);
  expect_holds(x.c, scaled, "k = 0 scales C");
  expect(
      !is_refused([&] { tilemul::gemm("N", "N", 2, Right("a", 0, k), x.b, 3, Right("c", 0, n)); }),
      "an empty C");

  if constexpr (std::is_floating_point_v<T>) {
    double const nan = std::numeric_limits<double>::quiet_NaN();
    store(x.c, Matrix(m, n, nan));
    tilemul::gemm("N", "N", 2, x.a, x.b, 0, x.c);
    expect_holds(x.c, product(2, x.a0, x.b0, 0, x.c0), "beta = 0 does not read C");
    store(x.c, x.c0);
    tilemul::gemm("N", "N", 0, view_of<Right>(Matrix(m, k, nan)), x.b, 3, x.c);
    expect_holds(x.c, scaled, "alpha = 0 does not read A");
  } else {
    // 65537² = 2³² + 131073
    tilemul::gemm("N", "N", 1, view_of<Right>(Matrix(m, k, 65537)),
                  view_of<Left>(Matrix(k, n, 65537)), 0, x.c);
    expect_holds(x.c, Matrix(m, n, 131073.0 * k), "integers wrap");
  }
  store(x.c, x.c0);
}

template <class Space, class T>
void check_refusals(Operands<T, Space> const &x) {
  auto const with = [&](Options const &options) {
    return is_refused([&] { tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.c, options); });
  };
  expect(with({Kernel::tiled, Fill::full, -1}), "a negative tile is refused");
  expect(with({Kernel::blocked, Fill::full, 16, -2, -2}), "a negative block is refused");
  expect(is_refused([&] { tilemul::gemm("?", "N", 2, x.a, x.b, 3, x.c); }), "gemm's bad mode");
  expect(is_refused([&] { tilemul::gemm("N", "N", 2, x.a, x.bt, 3, x.c); }), "gemm's bad k");
  expect(is_refused([&] { tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.s); }), "gemm's bad C");
  expect(is_refused([&] { tilemul::gemm("N", "N", 2, x.s, x.c, 3, x.c); }), "gemm's overlap");
  expect(is_refused([&] { tilemul::aat("?", 2, x.a, 3, x.s); }), "aat's bad mode");
  expect(is_refused([&] { tilemul::aat("N", 2, x.a, 3, x.c); }), "aat's bad C");
  expect(is_refused([&] { tilemul::aat("N", 2, x.s, 3, x.s); }), "aat's overlap");
  expect_holds(x.c, x.c0, "a refused call leaves C alone");
  expect_holds(x.s, x.s0, "a refused call leaves a square C alone");
}

template <class Space, class T>
void check_offload() {
  Operands<T, Kokkos::HostSpace> x;
  Space const space = Space();
  std::size_t const budget = std::size_t(256) << 20;
  tilemul::offload_gemm("N", "N", 2, x.a, x.b, 3, x.c);
  x.expect_gemm("offloaded");
  tilemul::offload_gemm("n", "T", 2, x.a, x.bt, 3, x.c, OffloadOptions());
  x.expect_gemm("offloaded, with options");
  tilemul::offload_gemm(space, "t", "N", 2.0, x.at, x.b, 3.0, x.c);
  x.expect_gemm("offloaded, with a space");
  tilemul::offload_gemm(space, "C", "C", T(2), x.at, x.bt, T(3), x.c, {{Kernel::naive}, budget});
  x.expect_gemm("offloaded, with both");

  tilemul::offload_aat("N", 2, x.a, 3, x.s);
  x.expect_aat("offloaded");
  tilemul::offload_aat("T", 2, x.at, 3, x.s, {{Kernel::tuned, Fill::upper}, 0});
  x.expect_aat("offloaded, with options", Fill::upper);
  tilemul::offload_aat(space, "c", 2.0, x.at, 3.0, x.s);
  x.expect_aat("offloaded, with a space");
  tilemul::offload_aat(space, "n", T(2), x.a, T(3), x.s, {{Kernel::blocked, Fill::lower}, budget});
  x.expect_aat("offloaded, with both", Fill::lower);

  expect(is_refused([&] {
           tilemul::offload_gemm(space, "N", "N", 2, x.a, x.b, 3, x.c, {{}, 1});
         }),
         "a budget of one byte is refused");
  expect(is_refused([&] { tilemul::offload_aat(space, "N", 2, x.a, 3, x.c); }),
         "offload_aat's bad C");
  expect_holds(x.c, x.c0, "a refused offload leaves C alone");
}

template <class Space, class T>
void check_type(char const *type) {
  context = std::string(Space::name()) + ", " + type;
  Operands<T, Space> x;
  check_overloads(x);
  check_kernels(x);
  check_views(x);
  check_blas_rules(x);
  check_refusals(x);
  check_offload<Space, T>();
  if constexpr (std::is_same_v<T, float>) {
    check_blocked_shapes(x);
    check_split(x);
  }
}

template <class Space>
void check_space() {
  check_type<Space, float>("float");
  check_type<Space, double>("double");
  check_type<Space, std::int32_t>("int32_t");
  std::printf("checked %s\n", Space::name());
}

bool has_fields(Options const &options, Kernel kernel, Fill fill, int tile, int rows, int cols) {
  return options.kernel == kernel && options.fill == fill && options.tile == tile &&
         options.block_rows == rows && options.block_cols == cols;
}

void check_options() {
  context = "options";
  Options plain;
  OffloadOptions offload;
  expect(has_fields(plain, Kernel::tuned, Fill::full, 0, 0, 0), "the defaults");
  expect(has_fields(offload, Kernel::tuned, Fill::full, 0, 0, 0) && offload.device_memory == 0,
         "the defaults for offload");
  plain = Options{Kernel::blocked, Fill::upper, 32, 4, 8};
  offload = OffloadOptions{{Kernel::blocked, Fill::upper, 32, 4, 8}, 99};
  expect(has_fields(plain, Kernel::blocked, Fill::upper, 32, 4, 8), "the fields' order");
  expect(has_fields(offload, Kernel::blocked, Fill::upper, 32, 4, 8) && offload.device_memory == 99,
         "the fields' order for offload");
}

void check_version() {
  context = "version";
  std::string const numbers = std::to_string(TILEMUL_VERSION_MAJOR) + "." +
                              std::to_string(TILEMUL_VERSION_MINOR) + "." +
                              std::to_string(TILEMUL_VERSION_PATCH);
  expect(std::string("v" TILEMUL_VERSION_STRING).rfind("v" + numbers, 0) == 0, "the string");
}

std::set<std::string> regions;

void note_region(char const *name) { regions.insert(name); }

void check_regions() {
  context = "Kokkos Tools";
  Operands<float, Kokkos::DefaultExecutionSpace> x;
  Kokkos::Tools::Experimental::set_push_region_callback(note_region);
  tilemul::gemm("N", "N", 2, x.a, x.b, 3, x.c);
  tilemul::aat("N", 2, x.a, 3, x.s);
  Kokkos::fence();
  Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
  expect(regions.count("tilemul::gemm") == 1, "gemm's region");
  expect(regions.count("tilemul::aat") == 1, "aat's region");
}

} // namespace

int main(int argc, char **argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  check_options();
  check_version();
  check_regions();
#ifdef KOKKOS_ENABLE_SERIAL
  check_space<Kokkos::Serial>();
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  check_space<Kokkos::OpenMP>();
#endif
#ifdef KOKKOS_ENABLE_CUDA
  check_space<Kokkos::Cuda>();
#endif
  std::printf("%d of %d checks failed\n", failures, checks);
  return failures == 0 ? 0 : 1;
} catch (std::exception const &error) {
  std::printf("FAILED: %s: %s\n", context.c_str(), error.what());
  return 1;
}
