#pragma once

// Long sums, added up in an order that the plan fixes.
//
// The kernels of this folder are functors that take a team and its scratch. Kokkos launches them
// (launch.hpp), and so can CUDA and the tests, with anything that has the members of a team.

#include <tilemul/core/problem.hpp>
#include <tilemul/portable/loop_hints.hpp>

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace tilemul::detail::thin {

/// alpha·sum + beta·old. If the compiler chose which product to fuse, it might choose differently
/// for different matrices of a batch.
template <class T>
TILEMUL_FORCEINLINE_FUNCTION T updated(T alpha, T sum, T beta, T old) {
  if constexpr (std::is_floating_point_v<T>)
    return std::fma(alpha, sum, beta * old);
  else
    return alpha * sum + beta * old;
}

/// With beta = 0 the old entry must not be read: it may be NaN.
template <class T, class Output>
TILEMUL_FORCEINLINE_FUNCTION void update(Problem<T> const &problem, Output &entry, Output sum) {
  entry = updated(problem.alpha, sum, problem.beta, problem.beta == Output(0) ? Output(0) : entry);
}

/// Adds up `count` arrays that lie `stride` apart in scratch, into the first.
template <class Team, class Sum>
TILEMUL_FORCEINLINE_FUNCTION void fold(Team const &team, Sum *arrays, int count, int stride) {
  constexpr int radix = 8;
  while (count > 1) {
    int const end = count * stride;
    count = (count + radix - 1) / radix;
    for (int entry = team.team_rank(); entry < count * stride; entry += team.team_size()) {
      Sum sum = arrays[entry];
      TILEMUL_NO_UNROLL_ON_GPU
      for (int other = entry + count * stride; other < end; other += count * stride)
        sum += arrays[other];
      arrays[entry] = sum;
    }
    team.team_barrier();
  }
}

/// A split-k takes no more workspace than this.
inline constexpr std::size_t most_workspace = 16 << 20;

template <class T>
std::size_t workspace_bytes(Problem<T> const &problem, int splits) {
  Index const entries = problem.batch.count * problem.m() * problem.n();
  return splits == 1 ? 0 : sizeof(AccumulatorOf<T>) * entries * splits;
}

/// Adds the parts of a split-k, each of which is a dense copy of C. A team takes a few entries,
/// and several of its threads share each one. It needs a Sum of scratch for each thread.
template <class T>
class ReductionKernel {
  using Sum = AccumulatorOf<T>;

public:
  struct Strides {
    Index matrix;
    Index row;
    Index col;
  };

  /// The size of a team is a power of two.
  ReductionKernel(Problem<T> const &problem, Sum const *parts, Strides strides, int splits,
                  int team_size)
      : problem_(problem), parts_(parts), strides_(strides),
        entries_(static_cast<int>(problem.batch.count * problem.m() * problem.n())),
        splits_(splits), entries_per_team_(team_size) {
    constexpr int reads_in_flight = 8;
    while (entries_per_team_ > 1 && team_size / entries_per_team_ * reads_in_flight < splits)
      entries_per_team_ /= 2;
  }

  int teams() const { return static_cast<int>(ceil_div(entries_, entries_per_team_)); }

  template <class Team>
  TILEMUL_FORCEINLINE_FUNCTION void operator()(Team const &team, Sum *shares) const {
    int const thread = team.team_rank();
    int const sharers = team.team_size() / entries_per_team_;
    int const entry = team.league_rank() * entries_per_team_ + thread % entries_per_team_;
    auto const m = static_cast<int>(problem_.m());
    auto const n = static_cast<int>(problem_.n());
    int const matrix = entry / n / m;
    int const i = entry / n % m;
    int const j = entry % n;
    bool const is_wanted = entry < entries_ && problem_.coverage.includes(i, j);

    Index const first = matrix * strides_.matrix + i * strides_.row + j * strides_.col;
    int const splits = is_wanted ? splits_ : 0;
    Sum sum = 0;
    TILEMUL_UNROLL_BY_4_ON_GPU
    for (int split = thread / entries_per_team_; split < splits; split += sharers)
      sum += parts_[first + Index{split} * entries_];
    shares[thread] = sum;
    team.team_barrier();
    fold(team, shares, sharers, entries_per_team_);
    if (is_wanted && thread < entries_per_team_)
      update(problem_, problem_[matrix].c(i, j), shares[thread]);
  }

private:
  Problem<T> problem_;
  Sum const *parts_;
  Strides strides_;
  int entries_; // of C
  int splits_;
  int entries_per_team_;
};

} // namespace tilemul::detail::thin
