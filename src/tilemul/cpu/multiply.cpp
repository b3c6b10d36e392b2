// Chooses how many workers a product gets, and its driver.

#include <tilemul/cpu/multiply.hpp>

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/shares.hpp>
#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

/// Waking a team takes microseconds, the more the larger it is, however few of it then work.
template <class T>
int useful_workers(Microkernels<T> const &kernels, Team const &team, Problem<T> const &problem) {
  // All in vector multiply-adds.
  constexpr double least_to_share = 16000;
  constexpr double per_thread_woken = 2500;
  constexpr double least_share = 4000;
  double const work = static_cast<double>(problem.m()) * static_cast<double>(problem.k()) *
                      static_cast<double>(ceil_div(problem.n(), kernels.lanes)) /
                      (problem.coverage.symmetric ? 2 : 1);
  if (work < least_to_share)
    return 1;
  int const size = team.size();
  if (work < least_to_share + per_thread_woken * std::min(size, 32))
    return 1;
  return static_cast<int>(std::min<double>(size, work / least_share));
}

/// Splitting k reads A and B once, where splitting C would read them many times.
template <class T>
Index parts_of_k(Resources const &resources, Problem<T> const &problem) {
  Index const entries = problem.m() * problem.n();
  if (resources.workers == 1)
    return 1;
  Index const sums_each = resources.machine.caches.l2 / 2 / (entries * Index{sizeof(T)});
  if (sums_each == 0) // not one copy of C fits a worker's workspace
    return 1;
  Microkernels<T> const &kernels = resources.machine.microkernels<T>();
  Index const tiles = ceil_div(entries, kernels.tile_rows * kernels.tile_cols);
  Index const least_depth = std::max({Index{256}, problem.m(), problem.n()});
  Index const parts = std::min<Index>(resources.workers, problem.k() / least_depth);
  if (parts < resources.workers)
    return parts > tiles ? parts : 1;
  // With several parts each, fast workers can help slow ones; but every part has sums to add.
  constexpr Index most_each = 8;
  Index const deep_each = problem.k() / parts / (4 * least_depth);
  return parts * std::clamp<Index>(std::min(deep_each, sums_each), 1, most_each);
}

/// Packing B pays once enough rows meet it, and enough columns each row. Workers
/// with small blocks of C would spend longer on meeting.
template <class T>
bool is_worth_packing(Resources const &resources, Problem<T> const &problem) {
  constexpr Index least_rows = 320;
  constexpr Index least_cols = 96;
  constexpr Index least_bytes_each = 48 << 10;
  return problem.m() >= least_rows && problem.n() >= least_cols &&
         problem.m() * problem.n() * Index{sizeof(T)} / resources.workers >= least_bytes_each;
}

/// Returns the number of parts that k was cut into.
template <class T>
Index drive(Resources const &resources, Problem<T> const &problem) {
  if (Index const parts = parts_of_k(resources, problem);
      parts > 1 && multiply_split(resources, problem, parts))
    return parts;
  if (!is_worth_packing(resources, problem) || !multiply_packed(resources, problem))
    multiply_direct(resources, problem);
  return 1;
}

/// Copies the lower triangle of a C with contiguous rows to the upper one.
template <class T>
void mirror(Resources const &resources, MatrixRef<T> const &c) {
  Microkernels<T> const &kernels = resources.machine.microkernels<T>();
  Cut const bands = Cut::within(32, {0, c.rows}, kernels.lanes);
  share_out(resources.team, resources.workers, bands.parts(), [&](Index band) {
    auto const [top, bottom] = bands[band];
    for (Index i = top; i < bottom; ++i)
      for (Index j = i + 1; j < bottom; ++j)
        c(i, j) = c(j, i);
    if (top > 0)
      kernels.copy(top, bottom - top, strided(c.transposed().as_const(), 0, top),
                   {&c(0, top), c.row_stride, kernels.lanes});
  });
}

/// Kept out of line, so that tiny products need no stack frame.
template <class T>
__attribute__((noinline)) Plan plan_and_drive(Machine const &machine, Team const &team,
                                              Problem<T> const &problem) {
  Resources const resources{machine, team,
                            useful_workers(machine.microkernels<T>(), team, problem)};
  Plan plan{machine.isa.name};
  // With beta = 0 the triangles come out equal, so one copy at the end will do.
  if (problem.coverage.symmetric && problem.coverage.fill == Fill::full && problem.beta == T(0) &&
      problem.c.col_stride == 1) {
    Problem<T> lower = problem;
    lower.coverage.fill = Fill::lower;
    plan.splits = static_cast<int>(drive(resources, lower));
    mirror(resources, problem.c);
  } else {
    plan.splits = static_cast<int>(drive(resources, problem));
  }
  return plan;
}

/// Whether the micro-kernels can take the product as it is. Planning would take as long.
template <class T>
bool is_tiny(Problem<T> const &problem) {
  constexpr Index longest = 48;
  return problem.m() <= longest && problem.n() <= longest && problem.k() <= longest &&
         problem.b.col_stride == 1 && problem.c.col_stride == 1 && !problem.coverage.symmetric;
}

} // namespace

template <class T>
Plan multiply(Machine const &machine, Team const &team, Problem<T> const &problem) {
  if (!is_tiny(problem))
    return plan_and_drive(machine, team, problem);
  Microkernels<T> const &kernels = machine.microkernels<T>();
  kernels.multiply({problem.m(),
                    problem.n(),
                    problem.k(),
                    problem.alpha,
                    problem.beta,
                    strided(problem.a, 0, 0),
                    {problem.b.data, problem.b.row_stride, kernels.lanes},
                    problem.c.data,
                    problem.c.row_stride,
                    nullptr,
                    false});
  return {machine.isa.name};
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Plan multiply(Machine const &, Team const &, Problem<T> const &);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
