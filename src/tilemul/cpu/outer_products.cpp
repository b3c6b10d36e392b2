// One thread's loop nest for a small or skinny product. A is always read in place.
//
//   for ic: MC rows of A and C         an MC × KC block of A stays in L2
//     for pc: KC of k
//       for jc: NC columns of B and C  a KC × NC block of B stays in L1, packed or in place
//         macro-kernel                 one rank-k update, which prefetches for the next
//
// Only operands that are too large for L2 are prefetched. A large C with aligned rows and a short k
// takes streaming stores instead.

#include <tilemul/cpu/prefetch.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/workspace.hpp>

namespace tilemul::detail::cpu {
namespace {

/// Room for one packed block of B.
struct Buffer {
  void *memory;
  Index bytes;
};

template <class T>
class OuterProducts {
public:
  OuterProducts(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                CacheLevels levels, Buffer buffer)
      : caches_(machine.caches), kernels_(machine.microkernels<T>()), problem_(problem),
        rows_(rows), cols_(cols), levels_(levels), buffer_(buffer), kc_blocks_(partition_k()),
        nc_blocks_(partition_n()), b_in_place_(reads_b_in_place()), mc_blocks_(partition_m()),
        streams_c_(kc_blocks_.parts() == 1 &&
                   streams_from_registers(kernels_, problem, rows, cols, levels)) {}

  void run() const {
    for (Position at{}; at.ic < mc_blocks_.parts(); at = after(at)) {
      Range const cols = nc_blocks_[at.jc];
      Range const rows = computed_rows(problem_.coverage, mc_blocks_[at.ic], cols);
      Range const depth = kc_blocks_[at.pc];
      if (rows.empty())
        continue;
      PrefetchPlanner planner;
      plan_prefetches(at, planner);
      RankKUpdate<T> update{rows, cols, depth, strided(problem_.a, rows.begin, depth.begin),
                            block_of_b(depth, cols)};
      update.prefetch = schedule_prefetches(planner, update);
      update.streams_c = streams_c_;
      apply_update(kernels_, problem_, update);
    }
    if (streams_c_)
      kernels_.store_fence();
  }

private:
  static constexpr Index size = sizeof(T);

  /// The three loops' indices. They are one value so that prefetching can look at the next one.
  struct Position {
    Index ic;
    Index pc;
    Index jc;
  };

  Position after(Position at) const {
    if (at.jc + 1 < nc_blocks_.parts())
      return {at.ic, at.pc, at.jc + 1};
    if (at.pc + 1 < kc_blocks_.parts())
      return {at.ic, at.pc + 1, 0};
    return {at.ic + 1, 0, 0};
  }

  Micropanels<T const> block_of_b(Range depth, Range cols) const {
    Strided<T const> const b = strided(problem_.b, depth.begin, cols.begin);
    if (b_in_place_)
      return {b.data, b.row_stride, kernels_.lanes};
    T *const packed = static_cast<T *>(buffer_.memory);
    Index const panel_stride = depth.size() * kernels_.lanes;
    kernels_.pack(depth.size(), cols.size(), b, {packed, kernels_.lanes, panel_stride});
    return {packed, kernels_.lanes, panel_stride};
  }

  /// Adds B and C of the next update. The next block of A is needed only after the jc loop, so
  /// each iteration of that loop adds an equal part of it.
  void plan_prefetches(Position at, PrefetchPlanner &planner) const {
    Position const next = after(at);
    if (next.ic == mc_blocks_.parts())
      return;
    bool const b_covers_a = levels_.b_beyond_l2 && problem_.is_aat() && mc_blocks_.parts() == 1;
    Position const next_a = after({at.ic, at.pc, nc_blocks_.parts()});
    if (levels_.a_beyond_l2 && !b_covers_a && next_a.ic < mc_blocks_.parts())
      planner.add(part(problem_.a, mc_blocks_[next_a.ic], kc_blocks_[next_a.pc]), at.jc,
                  nc_blocks_.parts());
    if (levels_.c_beyond_l2 && !streams_c_) {
      Range const cols = nc_blocks_[next.jc];
      planner.add(
          part(problem_.c, computed_rows(problem_.coverage, mc_blocks_[next.ic], cols), cols));
    }
    if (levels_.b_beyond_l2)
      planner.add(part(problem_.b, kc_blocks_[next.pc], nc_blocks_[next.jc]));
  }

  PrefetchPlan *schedule_prefetches(PrefetchPlanner &planner, RankKUpdate<T> const &update) const {
    Index const depth = update.depth.size();
    if (!problem_.coverage.has_symmetry()) { // the count of micro-tiles holds only for a rectangle
      Index const tiles =
          ceil_div(update.rows.size(), kernels_.mr) * ceil_div(update.cols.size(), kernels_.nr);
      if (PrefetchPlan *const plan = planner.every_step(tiles, depth))
        return plan;
    }
    return planner.in_bursts(kernels_,
                             computed_entries(problem_.coverage, update.rows, update.cols), depth);
  }

  /// A block of B may take three quarters of L1.
  Index b_block_entries() const { return std::min(caches_.l1 * 3 / 4, buffer_.bytes) / size; }

  /// Whether B can be read in place, and is reused for too few rows of A to repay packing.
  bool b_has_little_reuse() const {
    constexpr Index few_rows_if_shallow = 32;
    Index const few_rows = problem_.k() <= max_shallow_k ? few_rows_if_shallow : kernels_.mr;
    return problem_.b.col_stride == 1 && rows_.size() <= few_rows;
  }

  Partition partition_k() const {
    Index const max_kc = buffer_.bytes / max_nr_bytes;
    Index const min_full_width_kc = max_kc / 4;
    Index const full_width = round_up(cols_.size(), kernels_.lanes);
    Index depth = max_kc;
    if (full_width * min_full_width_kc <= b_block_entries()) // one block can span all columns
      depth = std::min(depth, b_block_entries() / full_width);
    else if (rows_.size() <= kernels_.mr && problem_.b.col_stride == 1)
      depth = streams_of_b();
    return Partition::with_max_size(depth, {0, problem_.k()}, std::min(depth, kernels_.lanes));
  }

  /// If B is read once and in place, each row of a block is a stream. Fewer streams are faster, but
  /// take more passes over C, which only a C of one or two rows can afford.
  Index streams_of_b() const {
    bool const takes_fewer =
        rows_.size() <= max_gemv_rows && problem_.k() > hardware_prefetch_streams;
    return hardware_prefetch_streams / (takes_fewer ? 2 : 1);
  }

  Partition partition_n() const {
    // A block of B that is read only once need not stay in L1. It is then sized by L2 instead,
    // because long rows are faster to fetch.
    constexpr Index l2_divisor = 32;
    bool const is_read_once = b_has_little_reuse() && problem_.k() > max_shallow_k;
    if (is_read_once && rows_.size() < kernels_.mr) // no micro-tile prefetches the next block
      return Partition::into(1, cols_);
    Index const entries = is_read_once ? caches_.l2 / l2_divisor / size : b_block_entries();
    Index nc = entries / kc_blocks_.longest() & -kernels_.lanes;
    // If a long C is read too, this block of B and C and the next must fit L1 together, because
    // AMD's CPUs prefetch into it.
    if (b_has_little_reuse() && !is_read_once && levels_.c_beyond_l2 && problem_.beta != T(0))
      nc = std::min(nc, caches_.l1 / 2 / size / (problem_.k() + rows_.size()));
    return Partition::with_max_size(nc, cols_, kernels_.nr);
  }

  /// Packing a block of B pays if it is reused and its rows are far apart in memory.
  bool reads_b_in_place() const {
    constexpr Index max_span_in_l1s = 3;
    Index const span = kc_blocks_.longest() * problem_.b.row_stride * size;
    return b_has_little_reuse() ||
           (problem_.b.col_stride == 1 && span <= max_span_in_l1s * caches_.l1);
  }

  /// MC rows of A and C take two fifths of L2, where they stay for the next block of B. If B is a
  /// single block that is read in place and fits L1, they are never reused, and are sized by L1.
  Partition partition_m() const {
    bool const one_update = b_in_place_ && kc_blocks_.parts() == 1 && nc_blocks_.parts() == 1 &&
                            kc_blocks_.longest() * nc_blocks_.longest() <= b_block_entries();
    Index const bytes = one_update ? caches_.l1 : caches_.l2 * 2 / 5;
    return Partition::with_max_size(bytes / ((kc_blocks_.longest() + nc_blocks_.longest()) * size),
                                    rows_, kernels_.mr);
  }

  Caches caches_;
  Microkernels<T> const &kernels_;
  Problem<T> const &problem_;
  Range rows_;
  Range cols_;
  CacheLevels levels_;
  Buffer buffer_;
  Partition kc_blocks_;
  Partition nc_blocks_;
  bool b_in_place_;
  Partition mc_blocks_;
  bool streams_c_;
};

/// A product that is short of memory still runs, with shallow blocks. This is kept out of line,
/// so that other products do not pay for its stack frame.
template <class T>
__attribute__((noinline)) void run_from_stack(Machine const &machine, Problem<T> const &problem,
                                              Range rows, Range cols, CacheLevels levels) {
  constexpr Index kc = 16; // no vector has more lanes
  alignas(cache_line_bytes) T memory[kc * max_nr_bytes / sizeof(T)];
  OuterProducts<T>(machine, problem, rows, cols, levels, {memory, sizeof memory}).run();
}

} // namespace

template <class T>
void multiply_by_outer_products(Machine const &machine, Problem<T> const &problem, Range rows,
                                Range cols, CacheLevels levels) {
  // Every KC block passes over all of a C with few rows, so a long one is cut into panels for L2.
  constexpr Index l2_divisor = 4;
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Index panel = cols.size();
  if (levels.c_beyond_l2 && rows.size() < kernels.mr && problem.k() > hardware_prefetch_streams)
    panel = machine.caches.l2 / l2_divisor / rows.size() / Index{sizeof(T)};
  Partition const panels = Partition::with_max_size(panel, cols, kernels.nr);
  void *const memory = thread_buffer();
  for (Index jp = 0; jp < panels.parts(); ++jp)
    if (memory)
      OuterProducts<T>(machine, problem, rows, panels[jp], levels, {memory, thread_buffer_bytes})
          .run();
    else
      run_from_stack(machine, problem, rows, panels[jp], levels);
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void multiply_by_outer_products(Machine const &, Problem<T> const &, Range, Range,      \
                                           CacheLevels);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
