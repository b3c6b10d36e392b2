// The driver for large products: BLIS's five loops around the micro-kernel. C is row-major here, so
// the nest is BLIS's transposed: A is the operand that all threads share, and B the one in L2.
//
//   loop                                       data                 held in     threads
//   5  for ic, in steps of MC rows                                              serial
//   4  | for pc, in steps of KC
//      | | pack A(ic, pc), one shared copy     MC × KC of A         L3, memory  parallel
//      | | ....... barrier .......
//   3  | | for jc, in steps of NC columns                                       parallel, with
//      | | | pack B(pc, jc), a private copy    KC × NC of B         L2          work stealing
//   2  | | | for ir, in steps of MR rows       MR × KC of A         L1, L2      over jc and ir
//      | | | | prefetch the next A and C
//   1  | | | | for jr, in steps of NR columns  KC × NR of B                     macro-kernel
//      | | | | | C(ir, jr) += A(ir) · B(jr)    MR × NR of C         registers   micro-kernel
//      | | ....... barrier .......
//
//            C, MC × NC            A, MC × KC          B, KC × NC
//         +----+--+------+       +------------+     +----+--+------+
//         |              |       |            |     |    |##|      |
//      MR |    |##|      |  +=   |############|  ·  |    |##|      |
//         |              |       |            |     |    |##|      |
//         +----+--+------+       +------------+     +----+--+------+
//               NR                                        NR
//
// Loop 1 reuses one MR × KC micro-panel of A, from L1 as far as it fits, while B's micro-panels
// stream from L2. Loops 3 and 2 are collapsed into one IterationSpace, so several workers may take
// rows of the same NC block. Each of them packs that block for itself, which brings it into its own
// L2: on a large team that is faster than reading one shared copy.
//
// There are two shortcuts. A row-major A that few NC blocks reuse is read in place, and then loop 5
// runs once. And in A·Aᵀ with a single MC block, the packed A serves as B too.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/panel.hpp>
#include <tilemul/cpu/prefetch.hpp>
#include <tilemul/cpu/work_stealing.hpp>
#include <tilemul/cpu/workspace.hpp>

#include <cmath>

namespace tilemul::detail::cpu {
namespace {

template <class T>
class PackedProduct {
public:
  PackedProduct(Context const &context, Problem<T> const &problem)
      : context_(context), problem_(problem), kernels_(context.machine.microkernels<T>()),
        kc_blocks_(
            Partition::with_max_size(max_kc_bytes() / size, {0, problem.k()}, kernels_.lanes)),
        nc_blocks_(partition_n()), packs_a_(!problem.a.is_row_major() || is_worth_packing_a()),
        mc_blocks_(Partition::with_max_size(packs_a_ ? max_mc() : problem.m(), {0, problem.m()},
                                            kernels_.lanes)),
        a_is_b_(packs_a_ && problem.is_aat() && mc_blocks_.parts() == 1),
        a_size_(packs_a_ ? panel_size(mc_blocks_.longest()) : 0),
        b_size_(a_is_b_ ? 0 : panel_size(nc_blocks_.longest())),
        workspace_((a_size_ + context.workers * b_size_) * size) {}

  /// Loops 5 and 4.
  bool run() const {
    if (!workspace_.data<T>())
      return false;
    for (Index ic = 0; ic < mc_blocks_.parts(); ++ic)
      for (Index pc = 0; pc < kc_blocks_.parts(); ++pc) {
        if (packs_a_)
          pack_a(mc_blocks_[ic], kc_blocks_[pc]);
        update_c(mc_blocks_[ic], kc_blocks_[pc]);
      }
    return true;
  }

private:
  static constexpr Index size = sizeof(T);

  Caches const &caches() const { return context_.machine.caches; }

  /// A packed block of B takes three eighths of L2. Two hardware threads may share that cache, and
  /// each also needs room for its micro-panels of A and its rows of C.
  ///
  /// But every micro-panel starts with TLB misses on its rows of A and C, which are slow in a
  /// virtual machine, and only a large block hides them. So with an L2 of 1 MiB or more, the block
  /// is 768 KiB, kept between 3/8 and 9/16 of L2. With a short k it stays at 3/8, because a
  /// shallow block is wide, and its long rows of C must fit L2 too.
  Index b_block_bytes() const {
    constexpr Index min_large_l2 = 1 << 20;
    constexpr Index enough = 768 << 10;
    constexpr Index max_short_k = 128;
    Index const l2 = caches().l2;
    return l2 < min_large_l2 || problem_.k() <= max_short_k
               ? l2 * 3 / 8
               : std::clamp(enough, l2 * 3 / 8, l2 * 9 / 16);
  }

  /// The larger KC is, the less often C is read and written. It has two limits. A micro-panel of A
  /// must be no larger than L1. And NC shrinks as KC grows: if NC is too small, loop 1 ends before
  /// the next micro-panel of A has been prefetched.
  Index max_kc_bytes() const {
    constexpr Index min_nc_per_mr = 12;
    Index const min_nc = min_nc_per_mr * kernels_.mr;
    return std::min(caches().l1 / max_mr, b_block_bytes() / min_nc);
  }

  Partition widest_nc_blocks() const {
    constexpr Index min_kc = 32; // a shallower panel is largely padding
    Index const cols = b_block_bytes() / (std::max(kc_blocks_.longest(), min_kc) * size);
    return Partition::with_max_size(cols, {0, problem_.n()}, kernels_.nr);
  }

  /// On a large team, narrower blocks mean that fewer workers pack the same one, and each reuses
  /// its copy for more rows. About 2·√workers are made, if that is 1.5 times as many as L2
  /// requires.
  Partition partition_n() const {
    constexpr Index min_nc = 96;
    Partition const widest = widest_nc_blocks();
    Index const wanted =
        std::min<Index>(std::lround(2 * std::sqrt(context_.workers)), problem_.n() / min_nc);
    bool const narrows = context_.workers > 1 && 3 * widest.parts() <= 2 * wanted;
    return narrows ? Partition::into(wanted, widest.whole(), kernels_.lanes) : widest;
  }

  /// A is read once for each NC block, and enough such reads repay packing it into huge pages. It
  /// takes more of them with wider vectors, which speed up the arithmetic but not the packing. One
  /// or two workers lose less at the barrier, and gain sooner.
  bool is_worth_packing_a() const {
    constexpr Index min_blocks_per_lane = 3;
    constexpr Index min_cols_per_lane = 200;
    return nc_blocks_.parts() >= min_blocks_per_lane * kernels_.lanes ||
           (context_.workers <= 2 && problem_.n() >= min_cols_per_lane * kernels_.lanes);
  }

  /// MC only bounds the workspace. It is large, 4096 with 48 KiB of L1, because all of B is packed
  /// again for each MC block.
  Index max_mc() const {
    constexpr Index l1_bytes_per_row = 12;
    return caches().l1 / l1_bytes_per_row;
  }

  Index panel_size(Index cols) const {
    return PackedPanel<T>::size(kernels_.lanes, kc_blocks_.longest(), cols);
  }

  PackedPanel<T> panel_at(Index offset, Range depth, Range cols) const {
    return {kernels_, workspace_.data<T>() + offset, kc_blocks_.longest(), depth, cols};
  }

  PackedPanel<T> shared_a(Range depth, Range mc_rows) const { return panel_at(0, depth, mc_rows); }

  void pack_a(Range mc_rows, Range depth) const {
    constexpr int items_per_worker = 4; // so that there is something to steal
    Partition const items =
        Partition::into(context_.workers * items_per_worker, mc_rows, kernels_.lanes);
    parallel_for_each(context_.team, context_.workers, items.parts(), [&](Index item) {
      shared_a(depth, mc_rows).pack(problem_.a.transposed(), items[item]);
    });
  }

  /// Loop 3, and the division of loops 3 and 2 among the workers.
  void update_c(Range mc_rows, Range depth) const {
    IterationSpace const iterations(problem_.coverage, mc_rows, nc_blocks_, kernels_.mr);
    Index const min_chunk = kernels_.mr * nc_blocks_.longest(); // one iteration of loop 2
    constexpr Index min_chunks_to_steal = 3; // a thief must first pack the block of B
    ChunkPolicy const policy{ChunkPolicy::default_divisor, min_chunk,
                             min_chunks_to_steal * min_chunk};
    WorkStealingQueue queue(context_.workers, iterations.length(), policy);
    on_each_worker(context_.team, context_.workers, [&](Index worker) {
      Range packed_cols{}; // the columns of the block that this worker packed last
      queue.run(worker, [&](Range chunk) {
        iterations.for_each_block(chunk, [&](Range rows, Range cols) {
          PackedPanel<T> const b = a_is_b_ ? shared_a(depth, mc_rows)
                                           : panel_at(a_size_ + worker * b_size_, depth, cols);
          if (!a_is_b_ && cols.end != packed_cols.end)
            b.pack(problem_.b, cols);
          packed_cols = cols;
          multiply_micropanels(mc_rows, rows, cols, depth, b.micropanels(cols.begin));
        });
      });
    });
  }

  /// Loop 2. Each iteration is one call of the macro-kernel, which holds loop 1.
  void multiply_micropanels(Range mc_rows, Range rows, Range cols, Range depth,
                            Micropanels<T const> const &b) const {
    PackedPanel<T> const panel = shared_a(depth, mc_rows);
    auto const micropanel_at = [&](Index ir) { return intersect(mc_rows, {ir, ir + kernels_.mr}); };
    auto const a_of = [&](Range mr_rows) {
      return packs_a_ ? panel.transposed(mr_rows) : part(problem_.a, mr_rows, depth);
    };
    for (Index ir = rows.begin; ir < rows.end; ir += kernels_.mr) {
      Range const mr_rows = intersect(rows, micropanel_at(ir));
      PrefetchPlanner planner;
      // This looks past the end of `rows` too, where the worker's next chunk most likely starts.
      if (Range const next = micropanel_at(ir + kernels_.mr); !next.empty()) {
        planner.add(part(problem_.c, next, cols));
        planner.add(a_of(next));
      }
      PrefetchPlan *const prefetch = planner.in_bursts(
          kernels_, computed_entries(problem_.coverage, mr_rows, cols), depth.size());
      apply_update(kernels_, problem_,
                   {mr_rows, cols, depth, strided(a_of(mr_rows), 0, 0), b, prefetch});
    }
  }

  Context const &context_;
  Problem<T> const &problem_;
  Microkernels<T> const &kernels_;
  Partition kc_blocks_;
  Partition nc_blocks_;
  bool packs_a_;
  Partition mc_blocks_;
  bool a_is_b_; // in A·Aᵀ, a panel of all of A holds every block of B too
  Index a_size_;
  Index b_size_; // for each worker
  Workspace workspace_;
};

} // namespace

template <class T>
bool multiply_packed(Context const &context, Problem<T> const &problem) {
  return PackedProduct<T>(context, problem).run();
}

#define TILEMUL_INSTANTIATE(T) template bool multiply_packed(Context const &, Problem<T> const &);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
