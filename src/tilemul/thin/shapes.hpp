#pragma once

// Which products the kernels of this folder are for.

#include <tilemul/core/problem.hpp>

#include <algorithm>

namespace tilemul::detail::thin {

/// Whether square tiles would take many steps. With few, they take little longer than a launch,
/// and planning another path would take longer than it could save.
template <class T>
bool is_large(Problem<T> const &problem, Index least_steps) {
  constexpr Index edge = 32;
  return problem.batch.count * ceil_div(problem.m(), edge) * ceil_div(problem.n(), edge) *
             ceil_div(problem.k(), edge) >=
         least_steps;
}

/// Whether the batch index runs fastest in the factors, and gives each thread a matrix of its own.
template <class T>
bool is_interleaved(Problem<T> const &problem) {
  constexpr Index least_count = 32;
  constexpr Index longest_sum = 256;
  Batch const &batch = problem.batch;
  return std::max({batch.a_stride, batch.b_stride, batch.c_stride}) == 1 &&
         batch.count >= least_count && problem.k() <= longest_sum;
}

/// Whether C is a vector whose sums are long enough for several threads to share. A team takes one
/// matrix at most, so in a batch each must give it enough to read, from neighbouring addresses.
template <class T>
bool is_gemv(Problem<T> const &problem) {
  constexpr Index least_depth = 64;
  constexpr Index least_entries = 4096;
  constexpr Index least_steps = 100;
  Batch const &batch = problem.batch;
  return (problem.m() == 1 || problem.n() == 1) && problem.k() >= least_depth &&
         is_large(problem, least_steps) &&
         problem.m() * problem.n() * problem.k() >= least_entries && batch.a_stride != 1 &&
         batch.b_stride != 1;
}

/// Complex and narrow products have too much arithmetic for each byte.
template <class T>
inline constexpr bool has_axpy = !is_complex<T> && !is_narrow<T>;

inline constexpr int longest_axpy_sum = 32;

/// Whether the kernel of axpy.hpp can compute the product.
template <class T>
bool fits_axpy(Problem<T> const &problem) {
  return problem.batch.count == 1 && !problem.coverage.has_symmetry() &&
         problem.k() <= longest_axpy_sum && problem.b.col_stride == 1 && problem.c.col_stride == 1;
}

/// Whether it also gives each team enough to move, and few enough sums that memory is the limit.
template <class T>
bool is_axpy(Problem<T> const &problem) {
  constexpr Index shortest_row_bytes = sizeof(T) > 4 ? 8 << 10 : 768;
  constexpr Index least_rows = 12; // of B and C together
  constexpr Index most_column_bytes = 128;
  constexpr Index least_steps = 500;
  constexpr Index sector_bytes = 32;
  constexpr Index bytes = sizeof(T);
  if (!fits_axpy(problem) || problem.n() * bytes < shortest_row_bytes ||
      problem.m() + problem.k() < least_rows || !is_large(problem, least_steps))
    return false;
  if (problem.m() > longest_axpy_sum)
    return problem.k() * bytes <= most_column_bytes;
  // With doubles, the streaming kernel is faster if the rows fill whole sectors of memory.
  return bytes <= 4 || problem.c.row_stride * bytes % sector_bytes != 0;
}

/// Whether square tiles of that edge would be mostly padding, or have too little work each.
template <class T>
bool is_worth_streaming(Problem<T> const &problem, Index edge) {
  constexpr Index widest = 32;
  constexpr Index least_steps = 1000;
  auto const [shortest, longest] = std::minmax({problem.m(), problem.n(), problem.k()});
  return is_large(problem, least_steps) &&
         (shortest <= widest || (problem.batch.count > 1 && longest <= edge));
}

} // namespace tilemul::detail::thin
