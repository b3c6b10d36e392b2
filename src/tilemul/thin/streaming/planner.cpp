#include <tilemul/thin/streaming/planner.hpp>

#include <tilemul/thin/reduction.hpp>
#include <tilemul/thin/streaming/operand.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tilemul::detail::streaming {
namespace {

using Extents = PerAxis<int>;

int blocks_of(int block, int count) { return (count + block - 1) / block; }

Grid grid_of(Extents const &extents) {
  Grid grid;
  for (int axis = 0; axis < axis::count; ++axis) {
    grid.extents[axis] = Divisor(extents[axis]);
    grid.count *= extents[axis];
  }
  return grid;
}

PerAxis<int> triangle_strides(Fill fill) {
  int const side = fill == Fill::full ? 0 : fill == Fill::lower ? 1 : -1;
  return {0, side, -side, 0};
}

Request transposed(Request request) {
  std::swap(request.a, request.b);
  for (PerAxis<Index> *const values : {&request.extents, &request.a, &request.b, &request.c})
    std::swap((*values)[axis::i], (*values)[axis::j]);
  request.coverage = request.coverage.transposed();
  return request;
}

class Planner {
public:
  Planner(Request const &request, Geometry const &geometry)
      : request_(request), extents_(request.extents), geometry_(geometry),
        b_is_a_(request.is_aat && (geometry.packet == 0 || geometry.rows == geometry.cols)),
        a_(extents_, request.a, axis::i, axis::p),
        b_(extents_, b_is_a_ ? PerAxis<Index>{} : request.b, axis::j, axis::p),
        c_(extents_, request.c, axis::j, axis::i, triangle_strides(request.coverage.fill)) {}

  /// Starts from a box that is too large, and halves it wherever that adds the least traffic.
  std::optional<Extents> choose_box() const {
    constexpr Index longest = 4096;
    Extents box{};
    for (int axis = 0; axis < axis::count; ++axis)
      box[axis] = static_cast<int>(std::min(extents_[axis], longest));
    if (request_.coverage.has_symmetry() && extents_[axis::i] > longest)
      return std::nullopt;

    int halved = -1;
    while (Operand const *const culprit = too_large(box)) {
      halved = best_to_halve(box, *culprit);
      if (halved < 0)
        return std::nullopt;
      box[halved] = blocks_of(2, box[halved]);
    }
    if (halved >= 0 && extents_[halved] >= 4 * Index{box[halved]}) {
      Extents longer = box;
      longer[halved] += box[halved] / 2;
      if (too_large(longer) == nullptr)
        return longer;
    }
    return box;
  }

  std::optional<Layout> lay_out(Extents const &box, Device const &device) const {
    Layout layout{};
    layout.box = box;
    Extents boxes{};
    Index boxes_of_c = 1;
    for (int axis = 0; axis < axis::count; ++axis) {
      Index const count = ceil_div(extents_[axis], box[axis]);
      boxes_of_c *= axis == axis::p ? 1 : count;
      if (std::max(boxes_of_c, count) > std::numeric_limits<int>::max() / 2)
        return std::nullopt;
      boxes[axis] = static_cast<int>(count);
      layout.whole_boxes[axis] = static_cast<int>(extents_[axis] / box[axis]);
    }
    layout.boxes_along_p = boxes[axis::p];
    layout.last_depth = static_cast<int>((extents_[axis::p] - 1) % box[axis::p]) + 1;
    layout.tasks = grid_of(tasks(box));
    layout.task_cols = static_cast<int>(
        round_up(blocks_of(layout.tasks.extent(axis::j), box[axis::j]), geometry_.col_grain));

    Scratch const scratch = place(box);
    layout.stage_entries = scratch.stage_entries;
    layout.scratch_entries = scratch.entries;
    layout.team_size = geometry_.threads;
    constexpr std::size_t scratch_overhead = 3 << 10; // the driver's and Kokkos's, for each team
    std::size_t const fitting =
        device.scratch_bytes / (scratch.entries * request_.entry_bytes + scratch_overhead);
    int const teams = device.processors * std::clamp(static_cast<int>(fitting), 1, geometry_.teams);

    layout.boxes_per_item = boxes_per_item(boxes_of_c, boxes[axis::p], teams);
    boxes[axis::p] = blocks_of(layout.boxes_per_item, boxes[axis::p]);
    layout.items = grid_of(boxes);
    layout.teams = std::min(teams, layout.items.count);

    layout.a = a_.plan_copy(box, scratch.a, geometry_.a_steps, layout.team_size);
    if (b_is_a_) {
      layout.b.scratch_strides = scratch.a.strides;
      std::swap(layout.b.scratch_strides[axis::i], layout.b.scratch_strides[axis::j]);
    } else {
      layout.b = b_.plan_copy(box, scratch.b, geometry_.b_steps, layout.team_size);
      layout.b.scratch_start = scratch.a.entries;
    }
    Operand const target = layout.splits() > 1 ? c_.dense() : c_;
    layout.workspace_strides = target.strides();
    layout.c = target.plan_copy(box, scratch.c, any_steps, layout.team_size);
    layout.c.box_strides[axis::p] = entries_of_c();
    layout.c.scratch_strides[axis::p] = scratch.c.entries;
    layout.c.scratch_start = geometry_.stages * scratch.stage_entries;
    return layout;
  }

private:
  Index entries_of_c() const {
    return extents_[axis::batch] * extents_[axis::i] * extents_[axis::j];
  }

  /// The register blocks along each axis, and along p the shares.
  Extents tasks(Extents const &box) const {
    constexpr int least_steps = 4; // of a share
    Extents count{box[axis::batch], blocks_of(geometry_.rows, box[axis::i]),
                  blocks_of(geometry_.cols, box[axis::j]), 1};
    int const workers = geometry_.threads / geometry_.lanes;
    int const blocks = count[axis::batch] * count[axis::i] * count[axis::j];
    // Adding up the shares takes time, which only a long sum or a nearly idle team makes up for.
    if (box[axis::p] < extents_[axis::p] || 4 * blocks <= workers)
      count[axis::p] =
          std::max(1, std::min(workers / blocks, box[axis::p] / geometry_.depth / least_steps));
    return count;
  }

  struct Scratch {
    Operand::Placement a;
    Operand::Placement b;
    Operand::Placement c;
    int stage_entries;
    int entries;
  };

  Scratch place(Extents const &box) const {
    Operand::Placement const a = a_.place(box, geometry_.packet, geometry_.rows);
    Operand::Placement const b = b_.place(box, geometry_.packet, geometry_.cols);
    Operand::Placement const c = c_.place(box, geometry_.packet, geometry_.cols);
    int const stage = a.entries + (b_is_a_ ? 0 : b.entries);
    return {a, b, c, stage, geometry_.stages * stage + c.entries * tasks(box)[axis::p]};
  }

  /// The operand that keeps the box from fitting a team, if any.
  Operand const *too_large(Extents const &box) const {
    double const of_a = geometry_.stages * a_.footprint(box).entries;
    double const of_b = geometry_.stages * b_.footprint(box).entries;
    double const of_c = c_.footprint(box).entries;
    Operand const *const largest = of_c > std::max(of_a, of_b) ? &c_ : of_a >= of_b ? &a_ : &b_;
    int const room = geometry_.scratch_bytes / request_.entry_bytes;
    if (std::max({of_a, of_b, of_c}) > room) // which also keeps the counts below from overflowing
      return largest;

    Scratch const scratch = place(box);
    int const threads = geometry_.threads;
    if (a_.threads_needed(box, scratch.a, geometry_.a_steps, threads) > threads)
      return &a_;
    if (b_.threads_needed(box, scratch.b, geometry_.b_steps, threads) > threads)
      return &b_;
    if (c_.threads_needed(box, scratch.c, any_steps, threads) > threads)
      return &c_;
    return scratch.entries > room ? largest : nullptr;
  }

  /// One of the operand's axes, or −1 if none can be halved.
  int best_to_halve(Extents const &box, Operand const &operand) const {
    int best = -1;
    double least = std::numeric_limits<double>::infinity();
    for (int axis = 0; axis < axis::count; ++axis) {
      // A sum and its mirror image must be in one box.
      bool const must_stay =
          request_.coverage.has_symmetry() && (axis == axis::i || axis == axis::j);
      if (!operand.has(axis) || box[axis] == 1 || must_stay)
        continue;
      Extents half = box;
      half[axis] = blocks_of(2, box[axis]);
      if (double const bytes = traffic(half); bytes < least) {
        best = axis;
        least = bytes;
      }
    }
    return best;
  }

  /// The bytes that all boxes move, with their other costs in the same unit.
  double traffic(Extents const &box) const {
    constexpr double run_bytes = 32;
    constexpr double box_bytes = 1024;
    constexpr double accumulation = 0.5; // of C in scratch, as a share of writing it to memory
    auto const bytes = [&](Operand const &operand) {
      auto const [entries, runs] = operand.footprint(box);
      return entries * request_.entry_bytes + runs * run_bytes;
    };
    auto const boxes = [&](int axis) {
      return std::ceil(static_cast<double>(extents_[axis]) / box[axis]);
    };
    double const sums = accumulation * c_.footprint(box).entries * request_.entry_bytes;
    return boxes(axis::batch) * boxes(axis::i) * boxes(axis::j) *
           (bytes(c_) + boxes(axis::p) * (bytes(a_) + bytes(b_) + sums + box_bytes));
  }

  /// All boxes along p, unless C has too few boxes for the teams. Then k is split.
  int boxes_per_item(Index boxes_of_c, int along_p, int teams) const {
    constexpr int most_rounds = 8;
    constexpr double item_overhead = 0.5; // in the time of a box
    constexpr double reduction_overhead = 3;
    constexpr double least_gain = 1.05;
    auto const most_splits =
        static_cast<Index>(std::min(request_.max_workspace, thin::most_workspace) /
                           (entries_of_c() * request_.entry_bytes));
    auto const time = [&](Index length) {
      Index const splits = ceil_div(along_p, length);
      auto const rounds = static_cast<double>(ceil_div(boxes_of_c * splits, teams));
      return rounds * (static_cast<double>(length) + item_overhead) +
             (splits > 1 ? reduction_overhead : 0);
    };
    Index best = along_p;
    for (Index rounds = 1; rounds <= most_rounds && along_p > 1; ++rounds) {
      Index const splits = std::max<Index>(1, std::min(rounds * teams / boxes_of_c, most_splits));
      if (Index const length = ceil_div(along_p, splits); least_gain * time(length) < time(best))
        best = length;
    }
    return static_cast<int>(best);
  }

  Request request_;
  PerAxis<Index> extents_;
  Geometry geometry_;
  bool b_is_a_; // so that A is copied once, and serves as both factors
  Operand a_;
  Operand b_;
  Operand c_;
};

} // namespace

bool operator==(Request const &x, Request const &y) {
  // The binding names every member, so that a new one cannot be forgotten.
  auto const &[extents, a, b, c, coverage, is_aat, entry_bytes, max_workspace] = x;
  for (int axis = 0; axis < axis::count; ++axis)
    if (extents[axis] != y.extents[axis] || a[axis] != y.a[axis] || b[axis] != y.b[axis] ||
        c[axis] != y.c[axis])
      return false;
  return coverage.structure == y.coverage.structure && coverage.fill == y.coverage.fill &&
         is_aat == y.is_aat && entry_bytes == y.entry_bytes && max_workspace == y.max_workspace;
}

std::optional<Layout> choose_layout(Request const &request, Geometry const &geometry,
                                    Device const &device) {
  // A factor whose rows or columns are all the same one in memory is copied once, so it cannot
  // fill a packet.
  auto const repeats = [&](PerAxis<Index> const &strides, int axis) {
    return strides[axis] == 0 && request.extents[axis] > 1;
  };
  if (geometry.packet > 0 && (repeats(request.a, axis::i) || repeats(request.b, axis::j)))
    return std::nullopt;

  // A short side of C goes where it is padded least. Packets pad only its columns, and the
  // fragments of tensor cores have more rows than columns. Otherwise C stays row-major, so that
  // boxes which run together are neighbours in memory.
  constexpr Index longest_short_side = 64;
  Index const m = request.extents[axis::i];
  Index const n = request.extents[axis::j];
  bool const transposes =
      std::min(m, n) <= longest_short_side && (geometry.packet > 0 ? n < m : m < n);
  Planner const planner(transposes ? transposed(request) : request, geometry);
  std::optional<Extents> const box = planner.choose_box();
  std::optional<Layout> layout = box ? planner.lay_out(*box, device) : std::nullopt;
  if (layout)
    layout->is_transposed = transposes;
  return layout;
}

} // namespace tilemul::detail::streaming
