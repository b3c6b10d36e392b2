#pragma once

// The drivers, which divide a product or a batch among threads and into rank-k updates for the
// micro-kernels. multiply.cpp chooses one, and packed.cpp has a diagram of the loop nest.
//
// The updates of an entry of C are added in the same order whichever thread computes them, so
// work stealing never changes the result's bits.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/team.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/work_stealing.hpp>
#include <tilemul/plan.hpp>

#include <optional>

namespace tilemul::detail::cpu {

/// The CPU and the threads that a driver runs on.
struct Context {
  Machine const &machine;
  Team const &team;
  int workers; // how many of the team's threads to use
};

/// For small and skinny products, like BLIS's "sup" path: each worker takes a submatrix of C, and
/// reads A in place. It allocates nothing.
template <class T>
void multiply_direct(Context const &context, Problem<T> const &problem);

/// Whether k is so short that the time goes into writing C, which has rows enough for all workers.
/// The direct driver then gives each worker whole rows, so that it writes long runs.
template <class T>
bool stages_rows_of_c(Context const &context, Problem<T> const &problem);

/// For large products: B is packed in KC × NC blocks that fit L2. Returns
/// false, with nothing written, if there is no memory for them.
template <class T>
bool multiply_packed(Context const &context, Problem<T> const &problem);

/// For a small C and a long k: k is divided into `parts`, each part is summed into its own copy of
/// C, and the copies are reduced. Returns false, with nothing written, if there is no memory for
/// them.
template <class T>
bool multiply_split_k(Context const &context, Problem<T> const &problem, Index parts);

/// The end of split-k: C = beta·C plus `parts` copies of C, which lie one below another.
template <class T>
void add_partial_sums(Context const &context, Problem<T> const &problem,
                      MatrixRef<T const> const &first, Index parts);

/// For a batch: each worker takes whole products, or equal blocks of their rows if there are few.
template <class T>
void multiply_each(Context const &context, Problem<T> const &problem);

/// For a batch whose index runs fastest in C: each SIMD lane computes one product. Returns false,
/// with nothing written, if the operands are too large to pack or there is no memory for them.
template <class T>
bool multiply_interleaved(Context const &context, Problem<T> const &problem);

/// For i8, bf16 and i32, alone or in a batch, on an engine that has kernels for T. Returns no plan,
/// with nothing written, if there is no memory for the packed operands.
template <class T>
std::optional<Plan> multiply_on_engine(Context const &context, Engine const &engine,
                                       Problem<T> const &problem);

/// For f16, bf16 and i8, alone or in a batch, with the kernels of C's type. The whole team takes
/// the products `in_turn`, or else each worker takes whole products. Returns no plan, with nothing
/// written, if there is no memory for the widened operands.
template <class T>
std::optional<Plan> multiply_widened(Context const &context, Problem<T> const &problem,
                                     bool in_turn);

/// Copies entries that lie `stride` apart to a run of C's type, which is exact.
template <class T>
void widen_run(Index count, T const *from, Index stride, OutputOf<T> *to) {
  for (Index i = 0; i < count; ++i)
    to[i] = static_cast<OutputOf<T>>(from[i * stride]); // NOLINT(bugprone-signed-char-misuse)
}

/// Copies the lower triangle of a C with contiguous rows to the upper one.
template <class T>
void mirror(Context const &context, Problem<T> const &problem) {
  constexpr Index rows_per_item = 32;
  Microkernels<T> const &kernels = context.machine.microkernels<T>();
  Range const all{0, problem.m()};
  Partition const row_ranges = Partition::with_max_size(rows_per_item, all, kernels.lanes);
  parallel_for_each(context.team, context.workers, row_ranges.parts(),
                    [&](Index item) { mirror_block(kernels, problem, row_ranges[item], all); });
}

} // namespace tilemul::detail::cpu
