#pragma once

// Products with a short k, whose B and C have long, contiguous rows. A column-major tall × small
// is one, once it is transposed. Each row of C is then a sum of a few scaled rows of B.
// Neighbouring threads take neighbouring columns, so every access coalesces whatever its
// alignment, and only A goes through scratch.

#include <tilemul/core/divisor.hpp>
#include <tilemul/thin/reduction.hpp>
#include <tilemul/thin/shapes.hpp>

namespace tilemul::detail::thin {

/// A thread holds a few whole columns of B in registers, and walks down those columns of C.
/// Reading C takes more registers, so beta = 0 has a kernel of its own.
template <class T, bool ReadsC>
class AxpyKernel {
  using Sum = AccumulatorOf<T>;
  using Output = OutputOf<T>;
  static constexpr int depth = longest_axpy_sum;
  static constexpr int depth_grain = 4; // k is padded with zeros to a multiple
  static constexpr int team_rows = 32;
  static constexpr int MR = 4; // the rows and columns of a thread's register block
  static constexpr int NR = 2;

  /// MR entries of a column of A. The alignment lets one instruction read several.
  struct alignas(16) Column {
    Sum entries[MR];
  };

public:
  static constexpr int team_size = 128;
  /// The launch bounds leave registers for this many teams on a multiprocessor.
  static constexpr int teams = (sizeof(T) > 4 ? 3 : 5) - (ReadsC ? 1 : 0);

  explicit AxpyKernel(Problem<T> const &problem)
      : problem_(problem), teams_down_(static_cast<int>(ceil_div(problem.m(), team_rows))),
        teams_across_(static_cast<int>(ceil_div(problem.n(), Index{NR} * team_size))) {
    // Teams that run together write long runs if they go along the rows. They then read all of B
    // for each band of rows, so it must stay in the cache.
    constexpr Index cached_bytes = 4 << 20;
    goes_along_rows_ = problem.k() * problem.n() * Index{sizeof(T)} <= cached_bytes;
  }

  /// Queues the kernel by launch(kernel, teams, entries of scratch).
  template <class Launch>
  void run(Launch const &launch) const {
    launch(*this, teams_down_.value() * teams_across_.value(), team_rows * depth);
  }

  template <class Team>
  TILEMUL_FORCEINLINE_FUNCTION void operator()(Team const &team, Sum *scratch) const {
    int const number = team.league_rank();
    int const down = goes_along_rows_ ? number / teams_across_ : number % teams_down_;
    int const across = goes_along_rows_ ? number % teams_across_ : number / teams_down_;
    Index const top = Index{down} * team_rows;
    Index const left = Index{across} * NR * team_size + team.team_rank();
    auto const rows = static_cast<int>(lesser<Index>(problem_.m() - top, team_rows));
    auto const width = static_cast<int>(lesser<Index>(problem_.n() - left, Index{NR} * team_size));
    auto const k = static_cast<int>(problem_.k());

    // All reads of B start before anything waits for one.
    Sum b[depth][NR];
    T const *from = &problem_.b(0, left);
    TILEMUL_UNROLL_ON_GPU
    for (int p = 0; p < depth; ++p, from += problem_.b.row_stride) {
      TILEMUL_UNROLL_ON_GPU
      for (int c = 0; c < NR; ++c)
        b[p][c] = p < k && c * team_size < width ? from[Index{c} * team_size] : T(0);
    }
    auto *const a = reinterpret_cast<Column *>(scratch);
    load_a(team.team_rank(), top, rows, a);
    team.team_barrier();

    Output *to = &problem_.c(top, left);
    TILEMUL_NO_UNROLL_ON_GPU
    for (int block = 0; block * MR < rows; ++block) {
      Sum sums[MR][NR] = {};
      TILEMUL_UNROLL_ON_GPU
      for (int p = 0; p < depth; ++p) {
        if (p % depth_grain == 0 && p >= k)
          break;
        Column const column = a[block * depth + p];
        TILEMUL_UNROLL_ON_GPU
        for (int entry = 0; entry < MR * NR; ++entry)
          add_product(sums[entry / NR][entry % NR], column.entries[entry / NR], b[p][entry % NR]);
      }
      write(sums, to, rows - block * MR, width);
    }
  }

private:
  TILEMUL_FORCEINLINE_FUNCTION void load_a(int thread, Index top, int rows, Column *a) const {
    int const p = thread % depth;
    for (int block = thread / depth; block * MR < rows; block += team_size / depth) {
      Column column;
      TILEMUL_UNROLL_ON_GPU
      for (int r = 0; r < MR; ++r) {
        int const i = block * MR + r;
        column.entries[r] = i < rows && p < problem_.k() ? problem_.a(top + i, p) : T(0);
      }
      a[block * depth + p] = column;
    }
  }

  /// Moves `to` down to the next block.
  TILEMUL_FORCEINLINE_FUNCTION void write(Sum const (&sums)[MR][NR], Output *&to, int rows,
                                          int width) const {
    auto const exists = [&](int r, int c) { return r < rows && c * team_size < width; };
    // The compiler may not move a read of C before a write to it, so all reads come first.
    Output old[MR][NR] = {};
    TILEMUL_UNROLL_ON_GPU
    for (int entry = 0; entry < MR * NR; ++entry)
      if (int const r = entry / NR, c = entry % NR; ReadsC && exists(r, c))
        old[r][c] = to[r * problem_.c.row_stride + Index{c} * team_size];
    TILEMUL_UNROLL_ON_GPU
    for (int r = 0; r < MR; ++r, to += problem_.c.row_stride) {
      TILEMUL_UNROLL_ON_GPU
      for (int c = 0; c < NR; ++c)
        if (exists(r, c))
          to[Index{c} * team_size] =
              ReadsC ? updated(problem_.alpha, sums[r][c], problem_.beta, old[r][c])
                     : problem_.alpha * sums[r][c];
    }
  }

  Problem<T> problem_;
  Divisor teams_down_;
  Divisor teams_across_;
  bool goes_along_rows_;
};

} // namespace tilemul::detail::thin
