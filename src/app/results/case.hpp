#pragma once

// One thing to time.

#include <app/results/names.hpp>
#include <tilemul/core/index.hpp>
#include <tilemul/core/kernels.hpp>

#include <string>
#include <tuple>

namespace tilemul::app {

using detail::Index;
using detail::KernelRow;

/// C is m × n, and each of its entries sums k products.
struct Shape {
  Index m = 0;
  Index n = 0;
  Index k = 0;

  /// 2·m·n·k for every operation, so that rates compare as times do.
  double operations() const { return 2.0 * m * n * k; }
  bool is_cube() const { return m == n && n == k; }
  auto key() const { return std::tuple(m, n, k); }
  bool operator<(Shape const &other) const { return key() < other.key(); }
};

/// The entries of C that one thread keeps in registers; 0 by 0 leaves the choice to the kernel.
struct RegisterBlock {
  int rows = 0;
  int cols = 0;

  bool operator<(RegisterBlock const &other) const {
    return std::tie(rows, cols) < std::tie(other.rows, other.cols);
  }
};

/// What determines the matrices, and so the right answer, apart from the seed.
struct Input {
  Op op = Op::gemm;
  ScalarType type = ScalarType::f32;
  Init init = Init::random;
  Shape shape;
  double alpha = 1;
  double beta = 0;
  Index batch = 0; // the number of products in a call to a batched function; 0 for gemm itself

  Index matrices() const { return batch > 0 ? batch : 1; }
  /// A complex multiply-add counts as four real ones.
  double operations() const {
    return shape.operations() * signature(type).real_products() * matrices();
  }
  /// The bytes of A, B and C, each counted once. A·Aᵀ has no B.
  double bytes(bool is_widened = false) const {
    double const of_b = op == Op::gemm ? 1.0 * shape.k * shape.n : 0;
    double const inputs =
        (1.0 * shape.m * shape.k + of_b) * bytes_of(is_widened ? output_type(type) : type);
    return (inputs + 1.0 * shape.m * shape.n * signature(type).output_bytes) * matrices();
  }
  bool has_scalars() const { return alpha != 1 || beta != 0; }
  auto key() const { return std::tuple(op, type, init, shape.key(), alpha, beta, batch); }
};

/// alpha or beta as the kernels get it. A negative integer wraps.
template <class T>
T scalar_as(double value) {
  return static_cast<detail::RealOf<T>>(
      std::conditional_t<std::is_integral_v<T>, std::int64_t, double>(value));
}

/// How the matrices lie in memory.
struct Storage {
  Layout layout = Layout::row;
  Trans trans = Trans::nn;

  auto key() const { return std::tuple(layout, trans); }
};

inline constexpr std::string_view baseline_kernel = "kokkosblas";

// KokkosBlas takes no narrow type, so the baseline's path says what ran in its place: cuBLAS
// called directly, or KokkosBlas on A and B in the type of C.
inline constexpr std::string_view direct_cublas_path = "cublas direct";
inline constexpr std::string_view widened_suffix = " widened";

/// Null for the baseline, and for a kernel in a results file that this version does not have.
KernelRow const *find_kernel(std::string_view name);

struct Case {
  Input input;
  Storage storage;
  std::string backend;
  int threads = 0; // 0 on a GPU
  std::string kernel;
  int tile = 0;
  RegisterBlock block;
  bool transfers = false;          // from host memory to host memory
  std::uint64_t device_memory = 0; // the task graph's budget; 0 for its own choice
  // Only for a product across MPI ranks.
  int ranks = 0;
  std::string grid;
  int block_size = 0;

  bool is_baseline() const { return kernel == baseline_kernel; }
  /// For any kernel but the baseline.
  Options options() const;

  /// Cases with the same problem differ only in where and how it is computed.
  auto problem_key() const { return std::tuple(input.key(), storage.key()); }
  /// Cases with the same placement work on the same matrices with the same threads.
  auto placement_key() const { return std::tuple(problem_key(), backend, threads, transfers); }
  auto key() const {
    return std::tuple(problem_key(), backend, threads, kernel, tile, block.rows, block.cols,
                      transfers, device_memory, ranks, grid, block_size);
  }
};

/// "1024" or "64x64x1000000", as --size spells it.
std::string to_string(Shape const &shape);
/// Such as "8x4"; empty for the kernel's own choice.
std::string to_string(RegisterBlock const &block);

/// Such as "gemm f32, row NN".
std::string describe_workload(Case const &what);
/// Such as "gemm f32 1024, row NN".
std::string describe_problem(Case const &what);
/// Such as "openmp x16".
std::string describe_backend(Case const &what);
/// Such as "blocked 64 8x8".
std::string describe_kernel(Case const &what);
/// Such as "openmp x16 blocked 64 8x8".
std::string describe_method(Case const &what);
std::string describe(Case const &what);

} // namespace tilemul::app
