#pragma once

// Which products the kernels of this folder are for.

#include <tilemul/core/problem.hpp>

#include <algorithm>

namespace tilemul::detail::thin {

/// On a small product, any kernel takes as long as its launch, and planning another would show.
template <class T>
bool is_large(Problem<T> const &problem) {
  constexpr Index least_entries = 1 << 16;
  Index const entries = problem.m() * problem.n() + (problem.m() + problem.n()) * problem.k();
  return problem.batch.count > 1 || entries >= least_entries;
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
  Batch const &batch = problem.batch;
  return (problem.m() == 1 || problem.n() == 1) && problem.k() >= least_depth &&
         is_large(problem) && problem.m() * problem.n() * problem.k() >= least_entries &&
         batch.a_stride != 1 && batch.b_stride != 1;
}

/// Whether square tiles of that edge would be mostly padding, or have too little work each.
template <class T>
bool is_worth_streaming(Problem<T> const &problem, Index edge) {
  constexpr Index widest = 32;
  auto const [shortest, longest] = std::minmax({problem.m(), problem.n(), problem.k()});
  return is_large(problem) && (shortest <= widest || (problem.batch.count > 1 && longest <= edge));
}

} // namespace tilemul::detail::thin
