// A piece of B stays in L1 while a band of A passes it. Operands that are too
// large for L2 are fetched one term ahead.

#include <tilemul/cpu/blocks.hpp>
#include <tilemul/cpu/lookahead.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

/// A worker's copy of a piece of B lives on its stack: 48 KiB at most.
constexpr Index max_depth = 256;
constexpr Index max_piece_bytes = max_depth * max_tile_row_bytes;

/// With no more steps of k than this, moving C takes as long as multiplying.
constexpr Index shallow = 48;

/// Kept out of line, so that products that copy nothing have a small stack frame.
template <class T>
__attribute__((noinline)) void add_term_from_copy(Microkernels<T> const &kernels,
                                                  Problem<T> const &problem, Term<T> term) {
  alignas(cache_line_bytes) T piece[max_piece_bytes / sizeof(T)];
  Index const sliver_stride = term.depth.size() * kernels.lanes;
  kernels.copy(term.depth.size(), term.cols.size(),
               strided(problem.b, term.depth.begin, term.cols.begin),
               {piece, kernels.lanes, sliver_stride});
  term.b = {piece, kernels.lanes, sliver_stride};
  add_term(kernels, problem, term);
}

template <class T>
class Pieces {
public:
  Pieces(Machine const &machine, Problem<T> const &problem, Range rows, Range cols, Far far)
      : caches_(machine.caches), kernels_(machine.microkernels<T>()), problem_(problem),
        rows_(rows), cols_(cols), far_(far), depths_(cut_depth()), pieces_(cut_cols()),
        b_in_place_(reads_b_in_place()), bands_(cut_rows()), streams_c_(should_stream_c()) {}

  void run() const {
    for (Place place{}; place.band < bands_.parts(); place = after(place)) {
      Range const cols = pieces_[place.piece];
      Range const rows = summed_rows(problem_.coverage, bands_[place.band], cols);
      Range const depth = depths_[place.step];
      if (rows.empty())
        continue;
      Wishes wishes;
      wish_for_what_follows(place, wishes);
      Slivers<T const> const b{&problem_.b(depth.begin, cols.begin), problem_.b.row_stride,
                               kernels_.lanes};
      Term<T> term{rows, cols, depth, strided(problem_.a, rows.begin, depth.begin), b};
      term.lookahead = pace(wishes, term);
      term.streams_c = streams_c_;
      if (b_in_place_)
        add_term(kernels_, problem_, term);
      else
        add_term_from_copy(kernels_, problem_, term);
    }
    if (streams_c_)
      kernels_.end_streams();
  }

private:
  static constexpr Index size = sizeof(T);

  struct Place {
    Index band;
    Index step;
    Index piece;
  };

  Place after(Place place) const {
    if (place.piece + 1 < pieces_.parts())
      return {place.band, place.step, place.piece + 1};
    if (place.step + 1 < depths_.parts())
      return {place.band, place.step + 1, 0};
    return {place.band + 1, 0, 0};
  }

  /// B and C for the next term, and this piece's share of the next part of A.
  void wish_for_what_follows(Place place, Wishes &wishes) const {
    Place const next = after(place);
    if (next.band == bands_.parts())
      return;
    bool const b_brings_a = far_.b && problem_.coverage.symmetric && bands_.parts() == 1;
    Place const later = after({place.band, place.step, pieces_.parts()});
    if (far_.a && !b_brings_a && later.band < bands_.parts())
      wishes.add(part(problem_.a, bands_[later.band], depths_[later.step]), place.piece,
                 pieces_.parts());
    if (far_.c && !streams_c_) {
      Range const cols = pieces_[next.piece];
      wishes.add(part(problem_.c, summed_rows(problem_.coverage, bands_[next.band], cols), cols));
    }
    if (far_.b)
      wishes.add(part(problem_.b, depths_[next.step], pieces_[next.piece]));
  }

  Lookahead *pace(Wishes &wishes, Term<T> const &term) const {
    Index const depth = term.depth.size();
    if (!problem_.coverage.symmetric) { // only a rectangle has a known number of tiles
      Index const tiles = ceil_div(term.rows.size(), kernels_.tile_rows) *
                          ceil_div(term.cols.size(), kernels_.tile_cols);
      if (Lookahead *const trickled = wishes.trickle_over(tiles, depth))
        return trickled;
    }
    return wishes.spread_over(kernels_, summed_entries(problem_.coverage, term.rows, term.cols),
                              depth);
  }

  Index piece_entries() const { return std::min(caches_.l1 * 3 / 4, max_piece_bytes) / size; }

  /// Whether B can be read in place, and is read too seldom for a copy to pay.
  bool meets_few_strips() const {
    Index const few_rows = problem_.k() <= shallow ? 32 : kernels_.tile_rows;
    return problem_.b.col_stride == 1 && rows_.size() <= few_rows;
  }

  Cut cut_depth() const {
    Index const full_width = round_up(cols_.size(), kernels_.lanes);
    Index depth = max_depth;
    if (full_width * max_depth / 4 <= piece_entries()) // all of the columns in one piece
      depth = std::min(depth, piece_entries() / full_width);
    else if (rows_.size() <= kernels_.tile_rows && problem_.b.col_stride == 1)
      depth = 16; // B is read once, in place: as many rows at a time as the hardware can follow
    return Cut::within(depth, {0, problem_.k()}, kernels_.lanes);
  }

  Cut cut_cols() const {
    // Long rows are faster to fetch, and a deep piece that one strip meets need not stay in L1.
    bool const passes_once = meets_few_strips() && problem_.k() > shallow;
    Index const entries = passes_once ? caches_.l2 / 32 / size : piece_entries();
    Index const whole_vectors = entries / depths_.longest() & -kernels_.lanes;
    return Cut::within(whole_vectors, cols_, kernels_.tile_cols);
  }

  /// A copy of B pays if its rows lie far apart.
  bool reads_b_in_place() const {
    Index const span = depths_.longest() * problem_.b.row_stride * size;
    return meets_few_strips() || (problem_.b.col_stride == 1 && span <= 3 * caches_.l1);
  }

  /// A band and its part of C wait in L2 for the next piece. If there is only
  /// one, in place and in L1, nothing is gained by a band that leaves L1.
  Cut cut_rows() const {
    bool const one_term = b_in_place_ && depths_.parts() == 1 && pieces_.parts() == 1 &&
                          depths_.longest() * pieces_.longest() <= piece_entries();
    Index const bytes = one_term ? caches_.l1 : caches_.l2 * 2 / 5;
    return Cut::within(bytes / ((depths_.longest() + pieces_.longest()) * size), rows_,
                       kernels_.tile_rows);
  }

  bool should_stream_c() const {
    return kernels_.end_streams && far_.c_outgrows_l3 && problem_.k() <= shallow &&
           depths_.parts() == 1 && problem_.beta == T(0) && !problem_.coverage.symmetric &&
           problem_.c.col_stride == 1 && has_aligned_rows(problem_.c);
  }

  Caches caches_;
  Microkernels<T> const &kernels_;
  Problem<T> const &problem_;
  Range rows_;
  Range cols_;
  Far far_;
  Cut depths_;
  Cut pieces_;
  bool b_in_place_;
  Cut bands_;
  bool streams_c_;
};

} // namespace

template <class T>
void multiply_by_pieces(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                        Far far) {
  Pieces<T>(machine, problem, rows, cols, far).run();
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void multiply_by_pieces(Machine const &, Problem<T> const &, Range, Range, Far);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
