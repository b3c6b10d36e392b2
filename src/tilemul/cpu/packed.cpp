// C is cut into squares and k into steps. For each square and step the team
// packs a panel of A and one of B, and then multiplies them: a block of B stays
// in a worker's L2 while strips of A pass it.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/workspace.hpp>

namespace tilemul::detail::cpu {
namespace {

/// Some columns of B, or of Aᵀ, over one step of k. Both have the same format,
/// so on the diagonal of A·Aᵀ one panel serves as both.
template <class T>
struct Panel {
  MatrixRef<T const> source;
  Range cols;
  Slivers<T> packed;
  Index lanes;

  T *column(Index j) const {
    Index const offset = j - cols.begin;
    return packed.data + offset / lanes * packed.sliver_stride + offset % lanes;
  }
};

template <class T>
class PackedProduct {
public:
  PackedProduct(Resources const &resources, Problem<T> const &problem)
      : resources_(resources), problem_(problem), kernels_(resources.machine.microkernels<T>()),
        depths_(Cut::within(max_depth(), {0, problem.k()}, kernels_.lanes)),
        rows_(Cut::within(max_side(), {0, problem.m()}, kernels_.tile_cols)),
        cols_(Cut::within(max_side(), {0, problem.n()}, kernels_.tile_cols)),
        // One more row keeps neighbouring slivers out of the same cache sets.
        sliver_stride_((round_up(depths_.longest(), 8) + 4) * kernels_.lanes) {}

  bool run() const {
    bool const one_panel = problem_.coverage.symmetric && cols_.parts() == 1;
    Index const a_size = one_panel ? 0 : panel_size(rows_);
    Workspace const workspace((a_size + panel_size(cols_)) * sizeof(T));
    T *const memory = workspace.data<T>();
    if (!memory)
      return false;
    for (Index down = 0; down < rows_.parts(); ++down)
      for (Index across = 0; across < cols_.parts(); ++across)
        if (!summed_rows(problem_.coverage, rows_[down], cols_[across]).empty())
          multiply_square(panel(problem_.a.transposed(), rows_[down], memory),
                          panel(problem_.b, cols_[across], memory + a_size));
    return true;
  }

private:
  Caches const &caches() const { return resources_.machine.caches; }

  /// The deeper a step, the less often C is read and written.
  Index max_depth() const { return caches().l1 * 3 / 4 / cache_line_bytes; }

  /// A block of B takes half of L2.
  Index block_cols() const { return caches().l2 / 2 / (depths_.longest() * Index{sizeof(T)}); }

  /// Long enough that packing is about 1% of the work.
  Index max_side() const { return max_depth() * 11; }

  Index panel_size(Cut const &cut) const {
    return ceil_div(cut.longest(), kernels_.lanes) * sliver_stride_;
  }

  Panel<T> panel(MatrixRef<T const> const &source, Range cols, T *memory) const {
    return {source, cols, {memory, kernels_.lanes, sliver_stride_}, kernels_.lanes};
  }

  void multiply_square(Panel<T> const &a, Panel<T> const &b) const {
    bool const on_diagonal = problem_.coverage.symmetric && a.cols.begin == b.cols.begin;
    for (Index step = 0; step < depths_.parts(); ++step) {
      pack(on_diagonal ? nullptr : &a, b, depths_[step]);
      multiply(on_diagonal ? b : a, b, depths_[step]);
    }
  }

  void pack(Panel<T> const *a, Panel<T> const &b, Range depth) const {
    Index const shares = resources_.workers * 2;
    Index const panels = a ? 2 : 1;
    share_out(resources_.team, resources_.workers, shares * panels, [&](Index item) {
      Panel<T> const &panel = item % panels == 0 ? b : *a;
      // Cut across the source's lines in memory, so that each is read in one go.
      bool const by_rows = panel.source.is_row_major();
      Cut const cut = Cut::into(shares, by_rows ? depth : panel.cols, by_rows ? 8 : kernels_.lanes);
      if (item / panels >= cut.parts())
        return;
      Range const rows = by_rows ? cut[item / panels] : depth;
      Range const cols = by_rows ? panel.cols : cut[item / panels];
      T *const target = panel.column(cols.begin) + (rows.begin - depth.begin) * kernels_.lanes;
      kernels_.copy(rows.size(), cols.size(), strided(panel.source, rows.begin, cols.begin),
                    {target, kernels_.lanes, sliver_stride_});
    });
  }

  /// An item of work is one strip of A times one block of B. Items are numbered
  /// down each block in turn, so a worker's range splits C both ways.
  void multiply(Panel<T> const &a, Panel<T> const &b, Range depth) const {
    Cut const blocks = Cut::within(block_cols(), b.cols, kernels_.tile_cols);
    auto const rows_of = [&](Index block) {
      return summed_rows(problem_.coverage, a.cols, blocks[block]);
    };
    auto const strips_of = [&](Index block) {
      return ceil_div(rows_of(block).size(), kernels_.tile_rows);
    };
    Index strips = 0;
    for (Index block = 0; block < blocks.parts(); ++block)
      strips += strips_of(block);

    share_out(resources_.team, resources_.workers, strips, [&](Index strip) {
      Index block = 0;
      for (; strip >= strips_of(block); ++block)
        strip -= strips_of(block);
      Range const all_rows = rows_of(block);
      Index const top = all_rows.begin + strip * kernels_.tile_rows;
      Range const rows = intersect(all_rows, {top, top + kernels_.tile_rows});
      Range const cols = blocks[block];
      add_term(kernels_, problem_,
               {rows,
                cols,
                depth,
                {a.column(top), 1, kernels_.lanes},
                {b.column(cols.begin), kernels_.lanes, sliver_stride_},
                a.column(rows.end < all_rows.end ? rows.end : all_rows.begin)});
    });
  }

  Resources const &resources_;
  Problem<T> const &problem_;
  Microkernels<T> const &kernels_;
  Cut depths_;
  Cut rows_;
  Cut cols_;
  Index sliver_stride_;
};

} // namespace

template <class T>
bool multiply_packed(Resources const &resources, Problem<T> const &problem) {
  return PackedProduct<T>(resources, problem).run();
}

#define TILEMUL_INSTANTIATE(T) template bool multiply_packed(Resources const &, Problem<T> const &);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
