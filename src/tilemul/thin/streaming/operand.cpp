#include <tilemul/thin/streaming/operand.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace tilemul::detail::streaming {

namespace {

// The fewest neighbouring threads that must copy neighbouring entries, if a line has enough. Reads
// that share a sector meet in the L1 cache, but each write goes on to L2.
constexpr int readers = 8;
constexpr int writers = 16;

} // namespace

/// The modes of a box in storage order, and the one along which the threads step.
struct Operand::Walk {
  std::array<Mode, 3> modes;
  int stepped = 0;
  int covered_threads = 1;
  int threads = std::numeric_limits<int>::max();
};

Operand::Operand(PerAxis<Index> const &extents, PerAxis<Index> const &strides, int across,
                 int other, PerAxis<int> const &triangle_strides)
    : extents_(extents), strides_(strides), triangle_strides_(triangle_strides), across_(across),
      other_(other), together_(other == axis::p ? readers : writers) {
  for (int const axis : {across, other, axis::batch})
    if (has(axis)) {
      int place = rank_++;
      for (; place > 0 && strides[order_[place - 1]] > strides[axis]; --place)
        order_[place] = order_[place - 1];
      order_[place] = axis;
    }
}

Operand Operand::dense() const {
  Operand result = *this;
  Index entries = 1;
  for (int place = 0; place < rank_; ++place)
    result.strides_[order_[place]] = std::exchange(entries, entries * extents_[order_[place]]);
  return result;
}

Operand::Footprint Operand::footprint(PerAxis<int> const &box) const {
  Footprint result{1, 1};
  Index reach = 4; // entries that lie this close share their sectors of memory
  for (int place = 0; place < rank_; ++place) {
    int const axis = order_[place];
    result.entries *= box[axis];
    if (strides_[axis] <= reach)
      reach = strides_[axis] * box[axis];
    else
      result.runs *= box[axis];
  }
  return result;
}

Operand::Placement Operand::place(PerAxis<int> const &box, int packet, int block) const {
  Placement result{{}, 1};
  auto const append = [&](int axis) {
    if (has(axis) && box[axis] > 1)
      result.strides[axis] = std::exchange(result.entries, result.entries * box[axis]);
  };

  if (packet == 0) {
    for (int place = 0; place < rank_; ++place) {
      append(order_[place]);
      // A warp reads a few entries from each of eight lines, which must start in different banks.
      if (place == 0 && rank_ > 1 && result.entries % 8 == 0)
        result.entries += 4;
    }
    return result;
  }

  result.strides[across_] = 1;
  result.entries = static_cast<int>(round_up(box[across_], std::max(block, packet)));
  // Lines that follow each other in memory should do so in scratch, to make one mode.
  int const fastest = rank_ > 0 ? order_[0] : across_;
  for (int const axis :
       fastest == other_ ? std::array{axis::batch, other_} : std::array{other_, axis::batch}) {
    // Where a warp's copies go from packet to packet, an odd pitch spreads them over the banks.
    if (axis == fastest && box[axis] > 2)
      result.entries |= packet;
    append(axis);
  }
  return result;
}

Operand::Walk Operand::walk(PerAxis<int> const &box, Placement const &placement, int steps,
                            int most_threads) const {
  Walk result;
  result.modes.fill({axis::count, 1, 1, {}, {}, {}}); // no edge cuts an unused mode
  int used = 0;
  for (int place = 0; place < rank_; ++place) {
    int const axis = order_[place];
    if (box[axis] == 1)
      continue;
    Mode next{axis,
              box[axis],
              static_cast<int>(extents_[axis] % box[axis]),
              Offset{strides_[axis], placement.strides[axis], triangle_strides_[axis]},
              {},
              {}};
    if (used > 0) {
      Mode const &inner = result.modes[used - 1];
      Offset const end = inner.stride * inner.extent;
      if (box[inner.axis] == extents_[inner.axis] && end.memory == next.stride.memory &&
          end.scratch == next.stride.scratch && end.triangle == next.stride.triangle) {
        next = {axis, next.extent * inner.extent, next.cut_extent * inner.extent, inner.stride, {},
                {}};
        --used;
      }
    }
    result.modes[used++] = next;
  }

  // Steps along an outer mode keep a warp's accesses together, so those are tried first.
  auto const &[x, y, z] = result.modes;
  std::array const covered{y.extent * z.extent, x.extent * z.extent, x.extent * y.extent};
  for (int stepped = std::max(used - 1, 0); stepped >= 0; --stepped) {
    int along = (result.modes[stepped].extent + steps - 1) / steps;
    if (stepped == 0)
      along = std::max(along, std::min(x.extent, together_));
    if (covered[stepped] * along <= most_threads)
      return {result.modes, stepped, covered[stepped], covered[stepped] * along};
  }
  return result;
}

int Operand::threads_needed(PerAxis<int> const &box, Placement const &placement, int steps,
                            int most_threads) const {
  return walk(box, placement, steps, most_threads).threads;
}

Copy Operand::plan_copy(PerAxis<int> const &box, Placement const &placement, int steps,
                        int team_size) const {
  Walk const chosen = walk(box, placement, steps, team_size);
  int const length = chosen.modes[chosen.stepped].extent;
  int step = std::min(length, team_size / chosen.covered_threads);
  if (int const aligned = step / together_ * together_;
      chosen.stepped == 0 && step < length && aligned * Index{steps} >= length)
    step = aligned; // so that the threads' runs start where sectors do
  Copy copy;
  copy.threads = 1;
  for (int place = 0, covered = 0; place < 3; ++place) {
    Mode &mode = place == chosen.stepped ? copy.stepped : copy.covered[covered++];
    mode = chosen.modes[place];
    int const threads = place == chosen.stepped ? step : mode.extent;
    mode.threads = Divisor(threads);
    mode.inner_threads = Divisor(copy.threads);
    copy.threads *= threads;
  }
  copy.steps = (length + step - 1) / step;
  copy.step = copy.stepped.stride * step;
  copy.scratch_strides = placement.strides;
  for (int axis = 0; axis < axis::count; ++axis) {
    copy.box_strides[axis] = strides_[axis] * box[axis];
    copy.changes |= has(axis) && box[axis] < extents_[axis];
  }
  return copy;
}

} // namespace tilemul::detail::streaming
