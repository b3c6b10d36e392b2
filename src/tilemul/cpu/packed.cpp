// One step of k at a time, a packed block of B stays in a worker's L2 while strips
// of A pass it. While a strip is multiplied, the next is fetched, with its part of C.
//
// The team shares a packed panel of A, unless A is better read in place. Each worker
// packs its own blocks of B, which lands them in its L2: on a large team, reading
// them from a shared panel is slower than packing them several times.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/lookahead.hpp>
#include <tilemul/cpu/panel.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/shares.hpp>
#include <tilemul/cpu/workspace.hpp>

#include <cmath>

namespace tilemul::detail::cpu {
namespace {

template <class T>
class PackedProduct {
public:
  PackedProduct(Resources const &resources, Problem<T> const &problem)
      : resources_(resources), problem_(problem), kernels_(resources.machine.microkernels<T>()),
        depths_(Cut::within(step_bytes() / size, {0, problem.k()}, kernels_.lanes)),
        blocks_(cut_into_blocks()), packs_a_(!problem.a.is_row_major() || is_worth_packing_a()),
        bands_(Cut::within(packs_a_ ? longest_panel() : problem.m(), {0, problem.m()},
                           kernels_.lanes)),
        a_is_b_(packs_a_ && problem.coverage.symmetric && bands_.parts() == 1),
        a_size_(packs_a_ ? panel_size(bands_.longest()) : 0),
        b_size_(a_is_b_ ? 0 : panel_size(blocks_.longest())),
        workspace_((a_size_ + resources.workers * b_size_) * size) {}

  bool run() const {
    if (!workspace_.data<T>())
      return false;
    for (Index band = 0; band < bands_.parts(); ++band)
      for (Index step = 0; step < depths_.parts(); ++step) {
        if (packs_a_)
          pack_a(bands_[band], depths_[step]);
        multiply(bands_[band], depths_[step]);
      }
    return true;
  }

private:
  static constexpr Index size = sizeof(T);

  Caches const &caches() const { return resources_.machine.caches; }

  /// Two blocks fit L2 with their strips, as two hardware threads may share it.
  Index block_bytes() const { return caches().l2 * 3 / 8; }

  /// The deeper a step, the less often C is read and written. But a narrow block is done with a
  /// strip before the next can arrive.
  Index step_bytes() const {
    Index const least_cols = 12 * kernels_.tile_rows;
    return std::min(caches().l1 / 8, block_bytes() / least_cols);
  }

  Cut widest_blocks() const {
    constexpr Index least_depth = 32; // a shallower panel is largely padding
    Index const cols = block_bytes() / (std::max(depths_.longest(), least_depth) * size);
    return Cut::within(cols, {0, problem_.n()}, kernels_.tile_cols);
  }

  /// On a large team, narrower blocks leave each worker more strips for each that it packs.
  Cut cut_into_blocks() const {
    constexpr Index least_cols = 96;
    Cut const widest = widest_blocks();
    Index const wanted =
        std::min<Index>(std::lround(2 * std::sqrt(resources_.workers)), problem_.n() / least_cols);
    bool const narrows = resources_.workers > 1 && 3 * widest.parts() <= 2 * wanted;
    return narrows ? Cut::into(wanted, widest.whole(), kernels_.lanes) : widest;
  }

  /// A passes every block, and many repay a copy in huge pages. Wider vectors make short work of
  /// a pass, but not of the copy.
  bool is_worth_packing_a() const { return blocks_.parts() >= 4 * kernels_.lanes; }

  /// This bounds the workspace. B is packed once for each band of so many rows.
  Index longest_panel() const { return caches().l1 / 12; }

  Index panel_size(Index cols) const {
    return Panel<T>::size(kernels_.lanes, depths_.longest(), cols);
  }

  Panel<T> panel_at(Index offset, Range depth, Range cols) const {
    return {kernels_, workspace_.data<T>() + offset, depths_.longest(), depth, cols};
  }

  Panel<T> shared_a(Range depth, Range band) const { return panel_at(0, depth, band); }

  void pack_a(Range band, Range depth) const {
    Cut const shares = Cut::into(resources_.workers * 4, band, kernels_.lanes);
    share_out(resources_.team, resources_.workers, shares.parts(), [&](Index share) {
      shared_a(depth, band).pack(problem_.a.transposed(), shares[share]);
    });
  }

  void multiply(Range band, Range depth) const {
    Lineup const lineup(problem_.coverage, band, blocks_, kernels_.tile_rows);
    Index const strip = kernels_.tile_rows * blocks_.longest();
    Pace const pace{6, strip, 3 * strip}; // a helper first has to pack the block
    Shares shares(resources_.workers, lineup.length(), pace);
    on_each_worker(resources_.team, resources_.workers, [&](Index worker) {
      Range held{}; // the columns of the block that this worker packed last
      shares.work(worker, [&](Range stretch) {
        lineup.for_each_block(stretch, [&](Range rows, Range cols) {
          Panel<T> const b =
              a_is_b_ ? shared_a(depth, band) : panel_at(a_size_ + worker * b_size_, depth, cols);
          if (!a_is_b_ && cols.end != held.end)
            b.pack(problem_.b, cols);
          held = cols;
          multiply_block(band, rows, cols, depth, b.slivers(cols.begin));
        });
      });
    });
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
  bool a_is_b_; // in A·Aᵀ, a panel of all of A holds every block of B too
  Index a_size_;
  Index b_size_; // for each worker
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
