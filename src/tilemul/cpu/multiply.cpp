// Chooses how many workers a product gets, and its driver.

#include <tilemul/cpu/multiply.hpp>

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/work_stealing.hpp>

namespace tilemul::detail::cpu {
namespace {

/// The vector multiply-adds of one product.
template <class T>
double work_of(Microkernels<OutputOf<T>> const &kernels, Problem<T> const &problem) {
  return static_cast<double>(problem.m()) * static_cast<double>(problem.k()) *
         static_cast<double>(ceil_div(problem.n(), kernels.lanes)) * Parts<T>::count /
         (problem.coverage.has_symmetry() ? 2 : 1);
}

/// Waking a team takes microseconds. The cost grows with the size of the whole team, even if only
/// a few of its threads get work.
int useful_workers(Team const &team, double work) {
  // Work and costs are counted in vector multiply-adds.
  constexpr double min_parallel_work = 16000;
  constexpr double cost_per_thread = 2500;
  constexpr double min_work_each = 4000;
  constexpr int max_threads_charged = 32;
  if (work < min_parallel_work)
    return 1;
  int const size = team.size();
  if (work < min_parallel_work + cost_per_thread * std::min(size, max_threads_charged))
    return 1;
  return static_cast<int>(std::min<double>(size, work / min_work_each));
}

/// The number of parts for split-k, or 1 for none. With a small C, dividing k among the workers
/// reads A and B once, where dividing C would read them many times.
template <class T>
Index split_k_parts(Context const &context, Problem<T> const &problem) {
  constexpr Index min_part_depth = 256;
  Index const entries = problem.m() * problem.n();
  if (context.workers == 1)
    return 1;
  Index const copies_in_l2 = context.machine.caches.l2 / 2 / (entries * Index{sizeof(T)});
  if (copies_in_l2 == 0) // a copy of C would not fit half of L2
    return 1;
  Microkernels<T> const &kernels = context.machine.microkernels<T>();
  Index const tiles = ceil_div(entries, kernels.mr * kernels.nr);
  // A row-major B that is read only once is read fastest in whole rows, however wide C is.
  Index const min_depth =
      std::max({min_part_depth, problem.m(),
                reads_b_once(problem) ? std::min(problem.n(), 2 * min_part_depth) : problem.n()});
  Index const parts = std::min<Index>(context.workers, problem.k() / min_depth);
  if (parts < context.workers)
    return parts > tiles ? parts : 1;
  // Several parts per worker let fast workers steal from slow ones. But each part adds a copy of
  // C to the reduction, so the extra parts must be several times the minimum depth.
  constexpr Index max_parts_each = 8;
  constexpr Index depth_factor = 4;
  Index const deep_parts_each = problem.k() / parts / (depth_factor * min_depth);
  return parts * std::clamp<Index>(std::min(deep_parts_each, copies_in_l2), 1, max_parts_each);
}

/// Packing pays only if B is reused for enough rows, and A for enough columns. If each worker has
/// only a small part of C, the barriers would cost more than the packing saves.
template <class T>
bool is_worth_packing(Context const &context, Problem<T> const &problem) {
  constexpr Index min_rows = 320;
  constexpr Index min_cols = 96;
  constexpr Index min_c_bytes_each = 48 << 10;
  return problem.m() >= min_rows && problem.n() >= min_cols &&
         problem.m() * problem.n() * Index{sizeof(T)} / context.workers >= min_c_bytes_each &&
         !stages_rows_of_c(context, problem);
}

/// Returns the number of parts that k was cut into.
template <class T>
Index run_driver(Context const &context, Problem<T> const &problem) {
  if (Index const parts = split_k_parts(context, problem);
      parts > 1 && multiply_split_k(context, problem, parts))
    return parts;
  if (!is_worth_packing(context, problem) || !multiply_packed(context, problem))
    multiply_direct(context, problem);
  return 1;
}

/// Kept out of line, so that tiny products need no stack frame.
template <class T>
__attribute__((noinline)) Plan plan_and_run(Machine const &machine, Team const &team,
                                            Problem<T> const &problem) {
  Context const context{machine, team,
                        useful_workers(team, work_of(machine.microkernels<T>(), problem))};
  Plan plan{machine.isa.name};
  if (can_mirror(problem)) {
    Problem<T> lower = problem;
    lower.coverage.fill = Fill::lower;
    plan.splits = static_cast<int>(run_driver(context, lower));
    mirror(context, problem);
  } else {
    plan.splits = static_cast<int>(run_driver(context, problem));
  }
  return plan;
}

/// A tiny product goes straight to the macro-kernel, because choosing a driver and block sizes
/// would take as long as the product itself.
template <class T>
bool is_tiny(Problem<T> const &problem) {
  constexpr Index max_extent = 48;
  return problem.m() <= max_extent && problem.n() <= max_extent && problem.k() <= max_extent &&
         problem.b.col_stride == 1 && problem.c.col_stride == 1 && !problem.coverage.has_symmetry();
}

/// Products this large gain from a whole team that shares the packed panels.
template <class T>
bool has_large_matrices(Problem<T> const &problem) {
  constexpr Index min_entries = 1 << 20;
  return problem.m() * problem.n() >= min_entries;
}

/// Whether the batch index runs fastest in C, and is long enough to fill half a vector.
template <class T>
bool suits_interleaving(Microkernels<OutputOf<T>> const &kernels, Problem<T> const &problem) {
  Batch const &batch = problem.batch;
  if (problem.m() * problem.n() == 1 && std::max(batch.a_stride, batch.b_stride) > 1)
    return false; // the results of dot products lie side by side in any layout
  return batch.c_stride == 1 && 2 * batch.count >= kernels.lanes && !has_large_matrices(problem);
}

/// Whether the whole team should take the products in turn, each as if it stood alone.
template <class T>
bool takes_products_in_turn(Context const &context, Problem<T> const &problem) {
  constexpr Index min_products_each = 4;
  constexpr double min_work_each = 200000; // which takes much longer than waking the team
  return has_large_matrices(problem) ||
         (problem.batch.count < min_products_each * context.workers &&
          work_of(context.machine.microkernels<OutputOf<T>>(), problem) >=
              min_work_each * context.workers);
}

/// An engine packs and multiplies whole micro-tiles and steps, so it loses on a tiny product, or
/// one that is mostly padding. i32 needs ten products of limbs, and no copy otherwise, so it must
/// be larger.
template <class T>
bool suits_engines(Problem<T> const &problem) {
  constexpr Index min_side = is_narrow<T> ? 1 : 64;
  constexpr Index min_depth = 16;
  constexpr double max_padding = is_narrow<T> ? 40 : 2;
  constexpr double min_volume = 30 * 30 * 30;
  auto const volume = [&](Index side_step, Index depth_step) {
    return static_cast<double>(round_up(problem.m(), side_step)) *
           static_cast<double>(round_up(problem.n(), side_step)) *
           static_cast<double>(round_up(problem.k(), depth_step));
  };
  return std::min({problem.m(), problem.n(), problem.k()}) >= min_side &&
         problem.k() >= min_depth &&
         volume(1, 1) >= std::max(min_volume, volume(engine_mr, step_depth<T>) / max_padding);
}

/// Permission is asked last, so that only a program that would use an engine asks for it.
template <class T>
Engine const *choose_engine(Engines const &engines, Problem<T> const &problem) {
  if (!engines.are_forced && !suits_engines(problem))
    return nullptr;
  for (Engine const *const engine : engines.fastest_first)
    if (engine && kernels_of<T>(*engine).macrokernel && engine->is_permitted())
      return engine;
  return nullptr;
}

} // namespace

template <class T>
Plan multiply(Machine const &machine, Team const &team, Problem<T> const &problem) {
  if (!is_tiny(problem))
    return plan_and_run(machine, team, problem);
  Microkernels<T> const &kernels = machine.microkernels<T>();
  kernels.macrokernel({problem.m(),
                       problem.n(),
                       problem.k(),
                       problem.alpha,
                       problem.beta,
                       strided(problem.a, 0, 0),
                       {problem.b.data, problem.b.row_stride, kernels.lanes},
                       problem.c.data,
                       problem.c.row_stride,
                       nullptr,
                       problem.conjugation.a,
                       problem.conjugation.b});
  return {machine.isa.name};
}

template <class T>
Plan multiply_batch(Machine const &machine, Team const &team, Problem<T> const &problem) {
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Index const count = problem.batch.count;
  Context const context{
      machine, team, useful_workers(team, work_of(kernels, problem) * static_cast<double>(count))};
  Plan plan{machine.isa.name};
  if (suits_interleaving(kernels, problem) && multiply_interleaved(context, problem))
    return plan;
  if (takes_products_in_turn(context, problem))
    for (Index index = 0; index < count; ++index)
      plan = multiply(machine, team, problem[index]);
  else
    multiply_each(context, problem);
  return plan;
}

template <class T>
std::optional<Plan> multiply_narrow(Machine const &machine, Team const &team,
                                    Problem<T> const &problem) {
  Microkernels<OutputOf<T>> const &kernels = machine.microkernels<OutputOf<T>>();
  double const work = work_of(kernels, problem) * static_cast<double>(problem.batch.count);
  Context const context{machine, team, useful_workers(team, work)};
  if (!machine.engines.are_forced && suits_interleaving(kernels, problem) &&
      multiply_interleaved(context, problem))
    return Plan{machine.isa.name};
  if constexpr (!std::is_same_v<T, half>) {
    constexpr double speedup = 4; // over the vector kernels, on a small product
    if (Engine const *const engine = choose_engine(machine.engines, problem))
      return multiply_on_engine({machine, team, useful_workers(team, work / speedup)}, *engine,
                                problem);
  }
  if constexpr (is_narrow<T>)
    return multiply_widened(context, problem,
                            problem.batch.count == 1 || takes_products_in_turn(context, problem));
  else
    return std::nullopt;
}

#define TILEMUL_INSTANTIATE_NARROW(T)                                                              \
  template std::optional<Plan> multiply_narrow(Machine const &, Team const &, Problem<T> const &);
TILEMUL_FOR_EACH_NARROW_TYPE(TILEMUL_INSTANTIATE_NARROW)
TILEMUL_INSTANTIATE_NARROW(scalars::i32)

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Plan multiply(Machine const &, Team const &, Problem<T> const &);                       \
  template Plan multiply_batch(Machine const &, Team const &, Problem<T> const &);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
