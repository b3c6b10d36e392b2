// The driver for a batch whose index runs fastest. There an entry of a matrix is a run of values,
// one for each product.
//
//   for each group of products       its runs of A and B are packed, and stay in L2
//     for each micro-tile of C
//       micro-kernel                 one product in each lane
//       write the micro-tile's runs
//
// Packing keeps the runs out of each other's cache sets, whatever the count is. It also lets A and
// B have any strides or be shared by the batch, and it widens f16, bf16 and i8 to C's type.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/work_stealing.hpp>
#include <tilemul/cpu/workspace.hpp>

namespace tilemul::detail::cpu {
namespace {

template <class Input>
class InterleavedGroups {
  using T = OutputOf<Input>;

public:
  static constexpr Index mr = interleaved_mr<T>;
  static constexpr Index line = cache_line_bytes / sizeof(T);

  /// The runs in a worker's memory: those of A, of B and of one micro-tile.
  static Index runs(Problem<Input> const &problem) {
    return (problem.m() + problem.n()) * problem.k() + mr * mr;
  }

  /// An odd number of cache lines, which spreads the runs over all the sets.
  static Index run_stride(Index group_size) { return (group_size / line | 1) * line; }

  InterleavedGroups(Microkernels<T> const &kernels, Index group_size, T *memory)
      : kernels_(kernels), run_stride_(run_stride(group_size)), memory_(memory) {}

  /// Computes some rows of C, which must start a micro-tile.
  void multiply(Problem<Input> const &group, Range rows) const {
    Index const count = group.batch.count;
    Index const line_stride = group.k() * run_stride_; // between rows of A, or columns of B
    T *const b = memory_ + mr * mr * run_stride_;
    T *const a = group.is_aat() ? b : b + group.n() * line_stride;
    pack(group.b.transposed(), {0, group.n()}, count, group.batch.b_stride, b);
    if (!group.is_aat())
      pack(group.a, rows, count, group.batch.a_stride, a + rows.begin * line_stride);

    InterleavedArgs<T> args{count, group.k(), run_stride_,         {},
                            {},    memory_,   group.conjugation.a, group.conjugation.b};
    for (Index top = rows.begin; top < rows.end; top += mr) {
      Index const end = group.coverage.has_symmetry() ? top + 1 : group.n();
      for (Index left = 0; left < end; left += mr) {
        for (Index i = 0; i < mr; ++i) { // at an edge, the last row or column is repeated
          args.a_rows[i] = a + std::min(top + i, group.m() - 1) * line_stride;
          args.b_cols[i] = b + std::min(left + i, group.n() - 1) * line_stride;
        }
        kernels_.microkernel_interleaved(args);
        write_microtile(group, top, left);
      }
    }
  }

private:
  static constexpr Index line_of_inputs = cache_line_bytes / sizeof(Input);

  /// Copies the runs row by row, each while it prefetches the next.
  void pack(MatrixRef<Input const> const &matrix, Range rows, Index count, Index stride,
            T *to) const {
    for (Index i = rows.begin; i < rows.end; ++i)
      for (Index p = 0; p < matrix.cols; ++p, to += run_stride_) {
        Input const *const from = &matrix(i, p);
        Input const *const next = p + 1 < matrix.cols ? &matrix(i, p + 1) : &matrix(i + 1, 0);
        if (stride != 1) {
          widen_run(count, from, stride, to);
        } else if constexpr (is_narrow<Input>) {
          for (Index index = 0; index < count; index += line_of_inputs)
            __builtin_prefetch(next + index);
          widen_run(count, from, 1, to);
        } else {
          kernels_.write_run({count, T(1), T(0), from, to, next, false});
        }
        std::fill(to + count, to + round_up(count, line), T(0));
      }
  }

  void write_microtile(Problem<Input> const &group, Index top, Index left) const {
    Index const count = group.batch.count;
    Coverage const coverage = group.coverage;
    auto const write = [&](T const *sums, T *c) {
      kernels_.write_run({count, group.alpha, group.beta, sums, c, c + count, false});
    };
    for (Index i = top; i < std::min(top + mr, group.m()); ++i)
      for (Index j = left; j < std::min(left + mr, group.n()); ++j) {
        T *const sums = memory_ + ((i - top) * mr + j - left) * run_stride_;
        if (coverage.stores(i, j))
          write(sums, &group.c(i, j));
        if (coverage.mirrors(i, j)) {
          if constexpr (is_complex<T>)
            for (Index index = 0; index < count; ++index)
              sums[index] = coverage.mirrored(sums[index]);
          write(sums, &group.c(j, i));
        }
      }
  }

  Microkernels<T> const &kernels_;
  Index run_stride_;
  T *memory_;
};

} // namespace

template <class T>
bool multiply_interleaved(Context const &context, Problem<T> const &problem) {
  using Groups = InterleavedGroups<T>;
  using Output = OutputOf<T>;
  // A group takes half of L2 if it can. Even if it spills
  // from L2, that is faster than reading one value from each cache line.
  constexpr Index l2_divisor = 2;
  constexpr Index max_size_in_l2s = 8;
  constexpr Index min_run_lines = 1;
  constexpr Index max_run_lines = 32;
  Index const l2_lines = context.machine.caches.l2 / cache_line_bytes;
  Index const runs = Groups::runs(problem);
  if (runs > max_size_in_l2s * l2_lines)
    return false;
  Index const group_size =
      std::clamp(l2_lines / l2_divisor / runs, min_run_lines, max_run_lines) * Groups::line;
  Index const count = problem.batch.count;
  Index const groups = ceil_div(count, group_size);
  // If there are too few groups for the workers, each is cut into ranges of rows.
  Partition const row_ranges =
      Partition::into(ceil_div(context.workers, groups), {0, problem.m()}, Groups::mr);
  Index const items = groups * row_ranges.parts();
  int const workers = static_cast<int>(std::min<Index>(context.workers, items));
  Index const entries_each = runs * Groups::run_stride(group_size);
  Workspace const workspace(workers * entries_each * sizeof(Output));
  if (!workspace.data<Output>())
    return false;

  WorkStealingQueue queue(workers, items, {ChunkPolicy::default_divisor, 1, 1});
  on_each_worker(context.team, workers, [&](Index worker) {
    Groups const own(context.machine.microkernels<Output>(), group_size,
                     workspace.data<Output>() + worker * entries_each);
    queue.run(worker, [&](Range chunk) {
      for (Index item = chunk.begin; item < chunk.end; ++item) {
        Index const first = item / row_ranges.parts() * group_size;
        own.multiply(problem.slice(first, std::min(group_size, count - first)),
                     row_ranges[item % row_ranges.parts()]);
      }
    });
  });
  return true;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool multiply_interleaved(Context const &, Problem<T> const &);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
