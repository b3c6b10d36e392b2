#pragma once

// Matrix × vector, and dot products. Each entry of A is used once, so scratch has nothing to
// offer: threads read straight from memory, with as many reads in flight as possible.

#include <tilemul/core/divisor.hpp>
#include <tilemul/thin/reduction.hpp>

#include <algorithm>

namespace tilemul::detail::thin {

template <class T>
inline constexpr int gemv_reads_in_flight = sizeof(T) > 8 ? 4 : 8;

/// One thread's share of row i: every `sharers`-th term from p on.
template <class T>
TILEMUL_FORCEINLINE_FUNCTION AccumulatorOf<T> partial_dot(Problem<T> const &one, Index i, Index p,
                                                          Index end, int sharers) {
  using Sum = AccumulatorOf<T>;
  constexpr int reads = gemv_reads_in_flight<T>;
  T const *a = &one.a(i, p);
  T const *x = &one.b(p, 0);
  Index const a_step = sharers * one.a.col_stride;
  Index const x_step = sharers * one.b.row_stride;
  auto const terms = [&](int count) {
    T from_a[reads];
    T from_x[reads];
    TILEMUL_UNROLL_ON_GPU
    for (int read = 0; read < reads; ++read, a += a_step, x += x_step) {
      from_a[read] = read < count ? *a : T(0);
      from_x[read] = read < count ? *x : T(0);
    }
    Sum sum = 0;
    TILEMUL_UNROLL_ON_GPU
    for (int read = 0; read < reads; ++read)
      add_product(sum, conjugate_if(one.conjugation.a, Sum(from_a[read])),
                  conjugate_if(one.conjugation.b, Sum(from_x[read])));
    return sum;
  };

  Sum sum = 0;
  TILEMUL_NO_UNROLL_ON_GPU
  for (; p + (reads - 1) * sharers < end; p += reads * sharers)
    sum += terms(reads);
  if (p < end)
    sum += terms((static_cast<int>(end - p) + sharers - 1) / sharers);
  return sum;
}

/// For a C of one column. A team takes some of its rows, and several threads share each row.
template <class T>
class GemvKernel {
  using Sum = AccumulatorOf<T>;

public:
  static constexpr int team_size = 256;
  static constexpr int teams = sizeof(T) > 4 ? 4 : 6; // that a multiprocessor has the registers for

  GemvKernel(Problem<T> const &problem, int processors, std::size_t max_workspace)
      : problem_(problem), is_k_major_(problem.a.is_row_major()) {
    // The fewest threads along the contiguous direction, if each gets enough reads.
    constexpr Index along_k = 32;
    constexpr Index along_rows = 32;
    constexpr Index least_share = 2 * gemv_reads_in_flight<T>;
    // The GPU is partly idle while the last teams finish, so a large product gets many short ones.
    constexpr Index usual_share = 48;
    constexpr Index most_waves = 16;
    Index const m = problem.m();
    Index const wave = Index{teams} * processors;
    Index const wanted_teams = std::clamp(
        problem.batch.count * m * problem.k() / (team_size * usual_share), wave, most_waves * wave);
    // In a larger one, split-k is better, because a team's rows share their reads of the vector.
    bool const is_small = wanted_teams == wave;
    auto const row_groups = [&] { return ceil_div(m, team_size / sharers_); };
    auto const needs_sharers = [&] {
      if (team_size / sharers_ >= 2 * m) // half of the team would have no row
        return true;
      if (problem.k() < sharers_ * least_share)
        return false;
      bool const is_idle = 2 * problem.batch.count * row_groups() <= wanted_teams;
      return is_k_major_ ? sharers_ < along_k || (is_idle && is_small)
                         : team_size / sharers_ > along_rows && is_idle;
    };
    while (sharers_ < team_size && needs_sharers())
      sharers_ *= 2;

    Index const groups = problem.batch.count * row_groups();
    auto const room = static_cast<Index>(std::min(max_workspace, most_workspace) /
                                         (sizeof(Sum) * problem.batch.count * m));
    Index const splits =
        std::min({wanted_teams / groups, problem.k() / sharers_ / least_share, room});
    split_depth_ = round_up(ceil_div(problem.k(), std::max<Index>(splits, 1)), along_rows);
    splits_ = static_cast<int>(ceil_div(problem.k(), split_depth_));
    row_groups_ = Divisor(static_cast<int>(row_groups()));
    groups_ = Divisor(static_cast<int>(groups));
    fastest_ = Divisor(is_k_major_ ? sharers_ : team_size / sharers_);
  }

  int splits() const { return splits_; }

  /// Queues the kernels of the product, each by launch(kernel, teams, entries of scratch).
  template <class Launch>
  void run(void *workspace, Launch const &launch) {
    parts_ = static_cast<Sum *>(workspace);
    launch(*this, groups_.value() * splits_, team_size);
    if (splits_ > 1) {
      ReductionKernel<T> const reduction(problem_, parts_, {problem_.m(), 1, 0}, splits_,
                                         team_size);
      launch(reduction, reduction.teams(), team_size);
    }
  }

  template <class Team>
  TILEMUL_FORCEINLINE_FUNCTION void operator()(Team const &team, Sum *shares) const {
    int const thread = team.team_rank();
    int const rows = team_size / sharers_;
    int const row = is_k_major_ ? thread / fastest_ : thread % fastest_;
    int const sharer = is_k_major_ ? thread % fastest_ : thread / fastest_;
    int const split = team.league_rank() / groups_;
    int const matrix = team.league_rank() % groups_ / row_groups_;
    Index const top = Index{team.league_rank() % row_groups_} * rows;
    Problem<T> const one = problem_[matrix];

    Index const first = split * split_depth_;
    Index const end = top + row < one.m() ? lesser(first + split_depth_, one.k()) : 0;
    shares[sharer * rows + row] = partial_dot(one, top + row, first + sharer, end, sharers_);
    team.team_barrier();
    fold(team, shares, sharers_, rows);

    if (Index const i = top + thread; thread < rows && i < one.m()) {
      if (splits_ == 1)
        update(one, one.c(i, 0), shares[thread]);
      else
        parts_[(split * problem_.batch.count + matrix) * one.m() + i] = shares[thread];
    }
  }

private:
  Problem<T> problem_;
  bool is_k_major_;
  int sharers_ = 1;
  int splits_;
  Index split_depth_;
  Divisor row_groups_; // the teams for one matrix
  Divisor groups_;     // and for the whole batch, in one part of a split-k
  Divisor fastest_;    // the threads along the direction in which A is contiguous
  Sum *parts_ = nullptr;
};

/// The same with a thread for each row, for a column-major A whose rows fill the GPU several times.
/// It takes a RangePolicy. For a TeamPolicy, Kokkos 3 turns most of the L1 cache into scratch, and
/// the rest cannot hold enough reads in flight.
template <class T>
struct TallGemvKernel {
  Problem<T> problem;

  bool suits(int processors) const {
    constexpr Index least_waves = 2;
    return problem.batch.count == 1 && !problem.a.is_row_major() &&
           problem.m() >=
               least_waves * processors * GemvKernel<T>::teams * GemvKernel<T>::team_size;
  }

  TILEMUL_FORCEINLINE_FUNCTION void operator()(Index i) const {
    update(problem, problem.c(i, 0), partial_dot(problem, i, 0, problem.k(), /*sharers=*/1));
  }
};

} // namespace tilemul::detail::thin
