// One step of k at a time, a packed block of B stays in a worker's L2 while strips
// of A pass it. While a strip is multiplied, the next is fetched, with its part of C.
//
// A worker with many strips for each block packs its own blocks, straight into its
// L2. With few, the team shares a panel of B. A row-major A is mostly read in
// place, and any other from a shared panel. With no panel, workers meet only at the end.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/lookahead.hpp>
#include <tilemul/cpu/panel.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/workspace.hpp>

#include <cmath>

namespace tilemul::detail::cpu {
namespace {

/// Packing a block takes about as long as multiplying this many rows by it.
constexpr Index packing_rows = 16;

template <class T>
class PackedProduct {
public:
  PackedProduct(Resources const &resources, Problem<T> const &problem)
      : resources_(resources), problem_(problem), kernels_(resources.machine.microkernels<T>()),
        depths_(Cut::within(step_bytes() / size, {0, problem.k()}, kernels_.lanes)),
        blocks_(cut_into_blocks()), packs_a_(!problem.a.is_row_major() || is_worth_packing_a()),
        bands_(Cut::within(packs_a_ ? longest_panel() : problem.m(), {0, problem.m()},
                           kernels_.lanes)),
        one_panel_(packs_a_ && problem.coverage.symmetric && bands_.parts() == 1),
        shares_b_(one_panel_ || has_few_strips()),
        a_size_(packs_a_ && !one_panel_ ? panel_size(bands_.longest()) : 0),
        workspace_((a_size_ + b_size()) * size) {}

  bool run() const {
    if (!workspace_.data<T>())
      return false;
    if (!packs_a_ && !shares_b_) {
      multiply(bands_[0], {0, depths_.parts()});
      return true;
    }
    for (Index band = 0; band < bands_.parts(); ++band)
      for (Index step = 0; step < depths_.parts(); ++step) {
        pack_shared(bands_[band], depths_[step]);
        multiply(bands_[band], {step, step + 1});
      }
    return true;
  }

private:
  static constexpr Index size = sizeof(T);

  Caches const &caches() const { return resources_.machine.caches; }

  /// The deeper a step, the less often C is read and written, but the narrower a block.
  Index step_bytes() const { return std::min(caches().l1 / 16, caches().l2 / 128); }

  /// A block takes half of L2 at most.
  Cut widest_blocks() const {
    Index const cols = caches().l2 / 2 / (depths_.longest() * size);
    return Cut::within(cols, {0, problem_.n()}, kernels_.tile_cols);
  }

  /// A worker with few strips waits less for a narrower block to arrive from the shared panel.
  Cut cut_into_blocks() const {
    constexpr Index least_cols = 96;
    Cut const widest = widest_blocks();
    Index const wanted =
        std::min<Index>(std::lround(2 * std::sqrt(resources_.workers)), problem_.n() / least_cols);
    bool const narrows = has_few_strips() && 3 * widest.parts() <= 2 * wanted;
    return narrows ? Cut::into(wanted, widest.whole(), kernels_.lanes) : widest;
  }

  /// A passes every block. Many repay a copy in huge pages, which stays in L3,
  /// unless a large team has to meet for it at every step.
  bool is_worth_packing_a() const {
    return widest_blocks().parts() >= 8 && resources_.workers <= 4;
  }

  /// This bounds the workspace. B is packed once for each band of so many rows.
  Index longest_panel() const { return caches().l1 / 12; }

  /// Whether packing its own blocks would take a worker more than about 1% of its time,
  /// and a panel can hold them all.
  bool has_few_strips() const {
    Index const entries = summed_entries(problem_.coverage, {0, problem_.m()}, {0, problem_.n()});
    return resources_.workers > 1 && problem_.n() <= longest_panel() &&
           entries / resources_.workers < 128 * packing_rows * widest_blocks().longest();
  }

  Index panel_size(Index cols) const {
    return Panel<T>::size(kernels_.lanes, depths_.longest(), cols);
  }

  Index b_size() const {
    return shares_b_ ? panel_size(problem_.n())
                     : resources_.workers * panel_size(blocks_.longest());
  }

  Panel<T> panel_at(Index offset, Range depth, Range cols) const {
    return {kernels_, workspace_.data<T>() + offset, depths_.longest(), depth, cols};
  }

  Panel<T> shared_a(Range depth, Range band) const { return panel_at(0, depth, band); }
  Panel<T> shared_b(Range depth) const { return panel_at(a_size_, depth, blocks_.whole()); }

  void pack_shared(Range band, Range depth) const {
    Index const shares = resources_.workers * 2;
    share_out(resources_.team, resources_.workers, shares, [&](Index share) {
      if (packs_a_ && !one_panel_)
        shared_a(depth, band).pack(problem_.a.transposed(), share, shares);
      if (shares_b_)
        shared_b(depth).pack(problem_.b, share, shares);
    });
  }

  void multiply(Range band, Range steps) const {
    Lineup const lineup(problem_.coverage, band, blocks_, kernels_.tile_rows);
    // Short stretches even out the load, but each may cost the packing of a block.
    Pace const pace = shares_b_ ? Pace{6, kernels_.tile_rows * blocks_.longest()}
                                : Pace{2, 16 * packing_rows * blocks_.longest()};
    auto const work = [&](Index worker, Range stretch) {
      lineup.for_each_block(stretch, [&](Range rows, Range cols) {
        for (Index step = steps.begin; step < steps.end; ++step)
          multiply_block(band, rows, cols, depths_[step], block_of_b(worker, depths_[step], cols));
      });
    };
    share_stretches(resources_.team, resources_.workers, lineup.length(), pace, work);
  }

  Slivers<T const> block_of_b(Index worker, Range depth, Range cols) const {
    if (shares_b_)
      return shared_b(depth).slivers(cols.begin);
    Panel<T> const own = panel_at(a_size_ + worker * panel_size(blocks_.longest()), depth, cols);
    own.pack(problem_.b);
    return own.slivers(cols.begin);
  }

  void multiply_block(Range band, Range rows, Range cols, Range depth,
                      Slivers<T const> const &b) const {
    Panel<T> const panel = shared_a(depth, band);
    auto const strip_at = [&](Index top) {
      return intersect(band, {top, top + kernels_.tile_rows});
    };
    auto const of_a = [&](Range strip) {
      return packs_a_ ? panel.transposed(strip) : part(problem_.a, strip, depth);
    };
    for (Index top = rows.begin; top < rows.end; top += kernels_.tile_rows) {
      Range const strip = intersect(rows, strip_at(top));
      Wishes wishes;
      // Also after the last strip: the worker's next stretch most likely starts there.
      if (Range const next = strip_at(top + kernels_.tile_rows); !next.empty()) {
        wishes.add(part(problem_.c, next, cols));
        wishes.add(of_a(next));
      }
      Lookahead *const lookahead = wishes.spread_over(
          kernels_, summed_entries(problem_.coverage, strip, cols), depth.size());
      add_term(kernels_, problem_, {strip, cols, depth, strided(of_a(strip), 0, 0), b, lookahead});
    }
  }

  Resources const &resources_;
  Problem<T> const &problem_;
  Microkernels<T> const &kernels_;
  Cut depths_;
  Cut blocks_;
  bool packs_a_;
  Cut bands_;
  bool one_panel_; // is both A and B
  bool shares_b_;
  Index a_size_;
  Workspace workspace_;
};

} // namespace

template <class T>
bool multiply_packed(Resources const &resources, Problem<T> const &problem) {
  return PackedProduct<T>(resources, problem).run();
}

#define TILEMUL_INSTANTIATE(T) template bool multiply_packed(Resources const &, Problem<T> const &);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
