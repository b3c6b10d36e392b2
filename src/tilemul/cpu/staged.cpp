// One thread's loop nest for work that is bound by memory: a thin product, or a batch of small
// ones.
//
//   for each panel of C's columns    usually one
//     for each group of products     several if they are tiny, otherwise one
//       for ic: MC rows of A and C
//         for pc: KC of k
//           for jc: NC columns of B and C
//             macro-kernel           sums a block of C in a buffer, and prefetches a later block
//             write the block        in runs that are as long as C's layout allows
//
// The blocks are so small that reading, computing and writing overlap. Staging C in a buffer lets
// it be written in whole vectors however short its rows are, and in whole cache lines wherever they
// start. A large C can then take streaming stores, which save reading it.

#include <tilemul/cpu/run_writer.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/staging.hpp>
#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

template <class T>
class StagedPanel {
public:
  StagedPanel(Microkernels<T> const &kernels, Problem<T> const &problem, Range rows, Range cols,
              Staging const &plan, bool may_stream, void *buffer)
      : kernels_(kernels), problem_(problem), rows_(rows), cols_(cols), plan_(plan),
        packed_b_(static_cast<T *>(buffer)),
        sums_(packed_b_ + max_staged_b_bytes / size + headroom), is_wide_(plan.nc < cols.size()),
        has_dense_blocks_(has_dense_blocks()),
        writer_(kernels, problem.alpha, may_stream && has_long_runs()) {}

  void run() const {
    Position at{0, rows_.begin, 0, cols_.begin};
    Position ahead = at;
    for (Index block = 0; block < plan_.prefetch_distance; ++block)
      ahead = after(ahead);
    for (; at.index < problem_.batch.count; at = after(at), ahead = after(ahead)) {
      Block const block{std::min(plan_.group, problem_.batch.count - at.index),
                        std::min(plan_.mc, rows_.end - at.i), std::min(plan_.nc, cols_.end - at.j),
                        std::min(plan_.kc, problem_.k() - at.p)};
      sum(at, block, ahead);
      write(at, block, ahead);
    }
    writer_.finish();
  }

private:
  static constexpr Index size = sizeof(T);
  static constexpr Index headroom = RunWriter<T>::headroom;

  /// Where a block starts: its first product, and its indices along m, k and n.
  struct Position {
    Index index;
    Index i;
    Index p;
    Index j;
  };

  struct Block {
    Index count;
    Index rows;
    Index cols;
    Index depth;
  };

  Position after(Position at) const {
    if (at.j + plan_.nc < cols_.end)
      return {at.index, at.i, at.p, at.j + plan_.nc};
    if (at.p + plan_.kc < problem_.k())
      return {at.index, at.i, at.p + plan_.kc, cols_.begin};
    if (at.i + plan_.mc < rows_.end)
      return {at.index, at.i + plan_.mc, 0, cols_.begin};
    return {at.index + plan_.group, rows_.begin, 0, cols_.begin};
  }

  T const *a_at(Position at) const {
    return &problem_.a(at.i, at.p) + at.index * problem_.batch.a_stride;
  }
  T const *b_at(Position at) const {
    return &problem_.b(at.p, at.j) + at.index * problem_.batch.b_stride;
  }
  T *c_at(Position at) const {
    return &problem_.c(at.i, at.j) + at.index * problem_.batch.c_stride;
  }

  /// Whether each block of C lies in memory as its sums do, and the next block follows it.
  bool has_dense_blocks() const {
    MatrixRef<T> const &c = problem_.c;
    return !is_wide_ && c.col_stride == 1 && (c.row_stride == cols_.size() || c.rows == 1) &&
           (problem_.batch.count == 1 || problem_.batch.c_stride == rows_.size() * cols_.size());
  }

  /// Whether the rows of sums can go to C as they are. Both triangles of a symmetric product come
  /// out with the same bits, but those of a Hermitian one may differ in the sign of a zero.
  bool writes_whole_rows() const {
    return problem_.c.col_stride == 1 && problem_.coverage.fill == Fill::full &&
           problem_.coverage.structure != Structure::hermitian;
  }

  /// Whether C is written once, in runs that suit streaming stores.
  bool has_long_runs() const {
    constexpr Index min_row = 16 * headroom; // which may start and end within a cache line
    bool const are_long = has_dense_blocks_ ? plan_.group * plan_.mc * cols_.size() >= headroom
                                            : is_wide_ || cols_.size() >= min_row;
    return are_long && writes_whole_rows() && plan_.kc == problem_.k() &&
           reinterpret_cast<std::uintptr_t>(problem_.c.data) % size == 0;
  }

  /// Each row of a wide block continues a stretch of C of its own, and so needs its own headroom.
  Index sums_row_stride() const { return is_wide_ ? plan_.nc + headroom : cols_.size(); }

  void sum(Position at, Block block, Position ahead) const {
    auto const prefetch = [&](BlockPrefetch const &sequence) {
      T const *block_start = sequence.is_of_a ? a_at(ahead) : b_at(ahead);
      if (sequence.per_row != 0)
        block_start = b_at(at) + problem_.batch.b_stride;
      Index const offset = sequence.offset + (at.i - rows_.begin) * sequence.per_row;
      return StridedPrefetch{reinterpret_cast<char const *>(block_start) + offset,
                             sequence.per_tile, sequence.per_step};
    };
    StripArgs<T> args{block.count,
                      block.rows,
                      block.cols,
                      block.depth,
                      {a_at(at), problem_.a.row_stride, problem_.a.col_stride},
                      {b_at(at), problem_.b.row_stride, kernels_.lanes},
                      sums_,
                      sums_row_stride(),
                      problem_.batch.a_stride,
                      problem_.batch.b_stride,
                      block.rows * block.cols,
                      problem_.conjugation.a,
                      problem_.conjugation.b,
                      {prefetch(plan_.prefetches[0]), prefetch(plan_.prefetches[1])},
                      has_dense_blocks_ && !writer_.streams() ? c_at(ahead) : nullptr};
    if (plan_.packs_b)
      pack_b(at, args);
    if (is_wide_ && block.cols % kernels_.nr == 0) { // as a batch, all the strips take one call
      args.count = block.cols / kernels_.nr;
      args.cols = args.sums_stride = kernels_.nr;
      args.a_stride = 0;
      args.b_stride = kernels_.nr / kernels_.lanes * args.b.panel_stride;
    }
    kernels_.macrokernel_strips(args);
  }

  /// Packs this block of B, unless the previous block used the same one, and points `args` at it.
  void pack_b(Position at, StripArgs<T> &args) const {
    Index const lanes = kernels_.lanes;
    Index const panel_stride = args.depth * lanes;
    bool const is_shared = args.b_stride == 0;
    Index const stride = is_shared ? 0 : args.depth * round_up(args.cols, lanes);
    bool const is_new = is_wide_ || plan_.kc < problem_.k() ||
                        (at.i == rows_.begin && (at.index == 0 || !is_shared));
    for (Index index = 0; is_new && index < (is_shared ? 1 : args.count); ++index)
      kernels_.pack(
          args.depth, args.cols,
          {args.b.data + index * args.b_stride, problem_.b.row_stride, problem_.b.col_stride},
          {packed_b_ + index * stride, lanes, panel_stride});
    args.b = {packed_b_, lanes, panel_stride};
    args.b_stride = stride;
  }

  void write(Position at, Block block, Position ahead) const {
    T const beta = at.p == 0 ? problem_.beta : T(1);
    Index const entries = block.rows * block.cols;
    if (!writes_whole_rows()) {
      kernels_.write_run(
          {block.count * entries, problem_.alpha, T(0), sums_, sums_, nullptr, false});
      for (Index index = 0; index < block.count; ++index)
        add_sums(problem_[at.index + index], beta, {at.i, at.i + block.rows},
                 {at.j, at.j + block.cols}, sums_ + index * entries, block.cols);
    } else if (has_dense_blocks_) {
      bool const is_first = at.index == 0 && at.i == rows_.begin;
      bool const is_last = after(at).index >= problem_.batch.count;
      writer_.write({block.count * entries, sums_, c_at(at), is_first, is_last}, beta, nullptr);
    } else {
      for (Index index = 0; index < block.count; ++index)
        for (Index i = 0; i < block.rows; ++i) {
          Index const offset = index * problem_.batch.c_stride + i * problem_.c.row_stride;
          writer_.write({block.cols, sums_ + index * entries + i * sums_row_stride(),
                         c_at(at) + offset, at.j == cols_.begin, at.j + block.cols == cols_.end},
                        beta, c_at(ahead) + offset);
        }
    }
  }

  Microkernels<T> const &kernels_;
  Problem<T> const &problem_;
  Range rows_;
  Range cols_;
  Staging plan_;
  T *packed_b_;
  T *sums_;
  bool is_wide_; // whether a block has only a part of each row
  bool has_dense_blocks_;
  RunWriter<T> writer_;
};

} // namespace

template <class T>
bool multiply_staged(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                     CacheLevels levels) {
  void *const buffer = thread_buffer();
  if (!buffer)
    return false;
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Staging const plan = plan_staging(machine, problem, rows.size(), cols.size());
  bool const may_stream = can_stream_c(kernels, problem, levels);
  for (Index left = cols.begin; left < cols.end; left += plan.panel)
    StagedPanel<T>(kernels, problem, rows, intersect(cols, {left, left + plan.panel}), plan,
                   may_stream, buffer)
        .run();
  return true;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool multiply_staged(Machine const &, Problem<T> const &, Range, Range, CacheLevels);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
