#pragma once

// The three ways in which one thread computes a submatrix of C without a workspace. The direct and
// split-k drivers are built on them.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// The rows of a matrix that the hardware prefetchers can follow at once.
inline constexpr Index hardware_prefetch_streams = 16;

/// With no more rows of C than this, as in a matrix × vector product, only reading B takes time.
inline constexpr Index max_gemv_rows = 2;

/// Up to this k, reading and writing C takes as long as the arithmetic.
inline constexpr Index max_shallow_k = 48;

template <class T>
bool reads_b_once(Problem<T> const &problem) {
  return problem.m() <= max_gemv_rows && problem.b.col_stride == 1;
}

/// Which operands are too large to stay in a worker's L2 between uses, and so need prefetching.
struct CacheLevels {
  bool a_beyond_l2;
  bool b_beyond_l2;
  bool c_beyond_l2;
  bool c_beyond_l3;
};

/// For one of `workers`, which each compute an m × n × k product in all. An operand may take half
/// of a cache.
template <class T>
CacheLevels cache_levels(Caches const &caches, int workers, Index m, Index n, Index k) {
  // A guess at the L3 that one worker can count on, and at the L3 that all of them share.
  constexpr Index l3_per_l2_alone = 16;
  constexpr Index l3_per_l2_together = 64;
  Index const l2_entries = caches.l2 / 2 / Index{sizeof(T)};
  bool const c_beyond_l3 =
      m * n >= l3_per_l2_alone * l2_entries ||
      (m * n > 2 * l2_entries && workers * m * n >= l3_per_l2_together * l2_entries);
  return {m * k > l2_entries, k * n > l2_entries, m * n > l2_entries, c_beyond_l3};
}

/// Streaming stores suit a C that is too large to cache, and whose old entries are not needed.
template <class T>
bool can_stream_c(Microkernels<T> const &kernels, Problem<T> const &problem, CacheLevels levels) {
  return kernels.store_fence && levels.c_beyond_l3 && problem.beta == T(0);
}

/// Whether the ordinary micro-kernel can stream C(rows, cols) straight from its registers. That is
/// faster than staging, but each vector must fill one cache line.
template <class T>
bool streams_from_registers(Microkernels<T> const &kernels, Problem<T> const &problem, Range rows,
                            Range cols, CacheLevels levels) {
  if (!can_stream_c(kernels, problem, levels) || is_complex<T> || problem.k() > max_shallow_k ||
      problem.coverage.has_symmetry())
    return false;
  // With so few rows, a longer k would be cut into blocks, each of which reads C back.
  if (rows.size() <= kernels.mr && problem.k() > hardware_prefetch_streams)
    return false;
  // A micro-tile of less than the full height neither streams nor prefetches.
  constexpr Index many_tiles = 16;
  bool const has_full_tiles =
      rows.size() % kernels.mr == 0 || rows.size() > many_tiles * kernels.mr;
  MatrixRef<T> const &c = problem.c;
  return has_full_tiles && kernels.lanes * Index{sizeof(T)} == cache_line_bytes &&
         c.col_stride == 1 && c.row_stride % kernels.lanes == 0 &&
         cols.size() % kernels.lanes == 0 &&
         reinterpret_cast<std::uintptr_t>(&c(0, cols.begin)) % cache_line_bytes == 0;
}

/// Uses the ordinary micro-kernel, on blocks of B that fit L1.
template <class T>
void multiply_by_outer_products(Machine const &machine, Problem<T> const &problem, Range rows,
                                Range cols, CacheLevels levels);

/// Whether the product may be computed as dot products, and is faster that way.
template <class T>
bool suits_dot_products(Microkernels<T> const &kernels, Problem<T> const &problem);

/// Uses a micro-kernel whose vectors run along k. A must be row-major, and B column-major.
template <class T>
void multiply_by_dot_products(Machine const &machine, Problem<T> const &problem, Range rows,
                              Range cols);

/// Whether the product is thin, or a batch of small ones, and is faster if C is staged.
template <class T>
bool suits_staging(Microkernels<T> const &kernels, Problem<T> const &problem, CacheLevels levels);

/// Computes small blocks of C(rows, cols) in a buffer, for every product of a batch, and writes
/// them out in long runs. The problem must suit staging. Returns false, with nothing written, if
/// there is no buffer.
template <class T>
bool multiply_staged(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                     CacheLevels levels);

/// Computes C(rows, cols) of a single product in the fastest of the three ways.
template <class T>
void multiply_serial(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                     CacheLevels levels) {
  Microkernels<T> const &kernels = machine.microkernels<T>();
  if (suits_dot_products(kernels, problem))
    multiply_by_dot_products(machine, problem, rows, cols);
  else if (streams_from_registers(kernels, problem, rows, cols, levels) ||
           !suits_staging(kernels, problem, levels) ||
           !multiply_staged(machine, problem, rows, cols, levels))
    multiply_by_outer_products(machine, problem, rows, cols, levels);
}

} // namespace tilemul::detail::cpu
