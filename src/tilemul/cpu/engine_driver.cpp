// The driver for the matrix engines. They are so fast that barriers and passes over C would take
// much of their time. So a worker takes a whole block of C, which stays in its L2, and packs both
// operands for itself:
//
//   for each MC × NC block of C, in every product of a batch    parallel, with work stealing
//   | for pc, in steps of KC
//   | | pack B(pc, jc)                                          KC × NC, in L2
//   | | for ir, in steps of MR rows
//   | | | pack A(ir, pc), and prefetch the next                 MR × KC, in L1
//   | | | for jr, in steps of NR columns                        macro-kernel

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/prefetch.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/work_stealing.hpp>
#include <tilemul/cpu/workspace.hpp>

#include <cmath>

namespace tilemul::detail::cpu {
namespace {

template <class T>
class EngineProduct {
  using Output = OutputOf<T>;

public:
  EngineProduct(Context const &context, Engine const &engine, Problem<T> const &problem)
      : context_(context), engine_(engine), kernels_(kernels_of<T>(engine)), problem_(problem),
        kc_blocks_(Partition::with_max_size(max_kc(), {0, problem.k()}, step_depth<T>)),
        grid_(partition_c()),
        words_each_(sums_words + panel_stride() * (1 + ceil_div(grid_.cols.longest(), engine_mr)) +
                    engine_mr * round_up(grid_.cols.longest(), engine_mr)),
        workspace_(context.workers * words_each_ * sizeof(Word)) {}

  bool run() const {
    if (!workspace_.data<Word>())
      return false;
    Index const blocks = grid_.rows.parts() * grid_.cols.parts();
    Index const items = problem_.batch.count * blocks;
    int const workers = static_cast<int>(std::min<Index>(context_.workers, items));
    WorkStealingQueue queue(workers, items, {ChunkPolicy::default_divisor, 1, 1});
    on_each_worker(context_.team, workers, [&](Index worker) {
      engine_.acquire();
      queue.run(worker, [&](Range chunk) {
        for (Index item = chunk.begin; item < chunk.end; ++item)
          multiply_block(problem_[item / blocks], grid_.rows[item % blocks / grid_.cols.parts()],
                         grid_.cols[item % grid_.cols.parts()], buffers_of(worker));
      });
      engine_.release();
    });
    return true;
  }

private:
  static constexpr Index sums_words = limbs_of<T> * microtile_words;

  struct Grid {
    Partition rows;
    Partition cols;
  };

  struct Buffers {
    Word *sums;
    Word *a;
    Word *b;
    Output *c; // MR × NC, for entries that the kernels cannot write themselves
  };

  Caches const &caches() const { return context_.machine.caches; }

  /// A micro-panel of A takes two thirds of L1. With limbs it may take twice that, because the sums
  /// are stored four times as often.
  Index max_kc() const {
    Index const panel_bytes = caches().l1 * 2 / 3 * (limbs_of<T> > 1 ? 2 : 1);
    return std::max(panel_bytes / engine_mr / Index{sizeof(T)}, step_depth<T>);
  }

  /// A block of C takes at most half of L2, and one of B a quarter. The blocks are then cut
  /// further, along their longer side, until they divide evenly among the workers. Only the blocks
  /// of a triangle are unequal, so each worker needs several of those.
  Grid partition_c() const {
    constexpr Index min_squares_each = 4; // of which about half are in the triangle
    constexpr double min_busy_share = 0.875;
    auto const max_mc = static_cast<Index>(std::sqrt(caches().l2 / 2 / Index{sizeof(Output)}));
    Index const max_nc =
        std::clamp<Index>(caches().l2 / 4 / (max_kc() * Index{sizeof(T)}), 1, max_mc);
    Range const rows{0, problem_.m()};
    Range const cols{0, problem_.n()};
    bool const is_triangle = problem_.coverage.has_symmetry();
    Index down = ceil_div(rows.size(), is_triangle ? max_nc : max_mc);
    Index across = ceil_div(cols.size(), max_nc);
    auto const is_balanced = [&] {
      Index const workers = context_.workers;
      Index const items = problem_.batch.count * down * across;
      if (is_triangle)
        return workers == 1 || items >= min_squares_each * workers;
      return items >= min_busy_share * round_up(items, workers);
    };
    while (!is_balanced() && std::max(rows.size() / down, cols.size() / across) > engine_mr) {
      bool const is_tall = rows.size() / down >= cols.size() / across;
      down += is_triangle || is_tall;
      across += is_triangle || !is_tall;
    }
    return {Partition::into(down, rows, engine_mr), Partition::into(across, cols, engine_mr)};
  }

  /// One cache line more than a micro-panel keeps neighbouring ones out of the same cache sets.
  Index panel_stride() const {
    return limbs_of<T> * ceil_div(kc_blocks_.longest(), step_depth<T>) * step_words + tile_side;
  }

  Buffers buffers_of(Index worker) const {
    Word *const sums = workspace_.data<Word>() + worker * words_each_;
    Word *const a = sums + sums_words;
    Word *const b = a + panel_stride();
    Word *const c = b + panel_stride() * ceil_div(grid_.cols.longest(), engine_mr);
    return {sums, a, b, reinterpret_cast<Output *>(c)};
  }

  TilePanels pack(Operand operand, MatrixRef<T const> const &source, Word *to) const {
    TilePanels panels{to, ceil_div(source.cols, step_depth<T>), panel_stride(), 0};
    kernels_.pack(operand, source.rows, source.cols, strided(source, 0, 0), panels);
    return panels;
  }

  void multiply_block(Problem<T> const &product, Range block_rows, Range cols,
                      Buffers const &buffers) const {
    Range const rows = computed_rows(product.coverage, block_rows, cols);
    if (rows.empty())
      return;
    Problem<Output> target = without_factors(product);
    bool const mirrors = can_mirror(target);
    if (mirrors)
      target.coverage.fill = Fill::lower;

    Index const panels = ceil_div(rows.size(), engine_mr);
    auto const rows_of = [&](Index ir) {
      return intersect(rows, {rows.begin + ir * engine_mr, rows.begin + (ir + 1) * engine_mr});
    };
    for (Index pc = 0; pc < kc_blocks_.parts(); ++pc) {
      Range const depth = kc_blocks_[pc];
      bool const is_last = pc + 1 == kc_blocks_.parts();
      TilePanels const b = pack(Operand::b, part(product.b, depth, cols).transposed(), buffers.b);
      for (Index ir = 0; ir < panels; ++ir) {
        TilePanels const a = pack(Operand::a, part(product.a, rows_of(ir), depth), buffers.a);
        PrefetchPlanner planner;
        if (ir + 1 < panels)
          planner.add(part(product.a, rows_of(ir + 1), depth));
        else if (!is_last)
          planner.add(part(product.a, rows_of(0), kc_blocks_[pc + 1]));
        Index const steps = limbs_of<T> * a.steps * ceil_div(cols.size(), engine_mr);
        update(target, rows_of(ir), cols, a, b, planner.in_bursts(steps), buffers);
      }
      target.beta = 1;
    }
    if (mirrors)
      mirror_block(context_.machine.microkernels<Output>(), target, rows, cols);
  }

  /// The kernels write the micro-tiles that lie wholly in C's triangle, if they can write C at all.
  void update(Problem<Output> const &target, Range rows, Range cols, TilePanels const &a,
              TilePanels const &b, PrefetchPlan *prefetch, Buffers const &buffers) const {
    auto const run = [&](Range some, Output beta, Output *c, Index row_stride) {
      TilePanels right = b;
      right.data += (some.begin - cols.begin) / engine_mr * b.panel_stride;
      kernels_.macrokernel({rows.size(), some.size(), target.alpha, beta, a, right, c, row_stride,
                            buffers.sums, prefetch});
    };
    auto const add = [&](Range some, bool is_direct) {
      if (some.empty())
        return;
      if (is_direct)
        return run(some, target.beta, &target.c(rows.begin, some.begin), target.c.row_stride);
      run(some, 0, buffers.c, some.size());
      add_sums(target, target.beta, rows, some, buffers.c, some.size());
    };
    if (!target.coverage.has_symmetry())
      return add(cols, kernels_can_write_c(target));
    add(intersect(cols, computes_upper(target.coverage) ? Range{rows.end, cols.end}
                                                        : Range{0, rows.begin}),
        kernels_can_write_c(target));
    add(intersect(cols, rows), false);
  }

  Context const &context_;
  Engine const &engine_;
  EngineKernels<T, Output> const &kernels_;
  Problem<T> const &problem_;
  Partition kc_blocks_;
  Grid grid_;
  Index words_each_;
  Workspace workspace_;
};

/// A small C has too few blocks for the workers, and each block would pack A and B again.
template <class T>
Index engine_k_parts(Context const &context, Problem<T> const &problem) {
  constexpr Index max_entries = 256 * 256;
  constexpr Index min_part_depth = 2048;
  if (problem.batch.count > 1 || problem.m() * problem.n() > max_entries)
    return 1;
  Index const parts = std::min<Index>(context.workers, problem.k() / min_part_depth);
  return 2 * parts > context.workers ? parts : 1;
}

/// The parts of k run as a batch, each into its own copy of C.
template <class T>
bool multiply_in_parts(Context const &context, Engine const &engine, Problem<T> const &problem,
                       Index parts) {
  using Output = OutputOf<T>;
  Index const m = problem.m();
  Index const n = problem.n();
  Workspace const workspace(parts * m * n * sizeof(Output));
  if (!workspace.data<Output>())
    return false;
  Problem<T> partial = problem;
  partial.c = {workspace.data<Output>(), m, n, n, 1};
  partial.coverage = computed_part(problem.coverage);
  auto const add_parts = [&](Range first, Index count, Output beta) {
    partial.a = part(problem.a, {0, m}, first);
    partial.b = part(problem.b, first, {0, n});
    partial.beta = beta;
    partial.batch = {count, first.size() * problem.a.col_stride,
                     first.size() * problem.b.row_stride, m * n};
    return EngineProduct<T>(context, engine, partial).run();
  };
  Index const depth = problem.k() / parts;
  Range const rest{parts * depth, problem.k()};
  if (!add_parts({0, depth}, parts, 0) || (!rest.empty() && !add_parts(rest, 1, 1)))
    return false;
  add_partial_sums(context, without_factors(problem), partial.c.as_const(), parts);
  return true;
}

} // namespace

template <class T>
std::optional<Plan> multiply_on_engine(Context const &context, Engine const &engine,
                                       Problem<T> const &problem) {
  Plan plan{engine.name};
  plan.splits = static_cast<int>(engine_k_parts(context, problem));
  bool const has_run = plan.splits > 1 ? multiply_in_parts(context, engine, problem, plan.splits)
                                       : EngineProduct<T>(context, engine, problem).run();
  return has_run ? std::optional(plan) : std::nullopt;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template std::optional<Plan> multiply_on_engine(Context const &, Engine const &,                 \
                                                  Problem<T> const &);
TILEMUL_INSTANTIATE(scalars::i8)
TILEMUL_INSTANTIATE(scalars::bf16)
TILEMUL_INSTANTIATE(scalars::i32)

} // namespace tilemul::detail::cpu
