#pragma once

// A box, and the entries of it that one thread moves.

#include <tilemul/portable/loop_hints.hpp>
#include <tilemul/thin/streaming/layout.hpp>

#include <cstdint>

namespace tilemul::detail::streaming {

/// One step in the work of a team.
struct Box {
  Index start_of_a = 0; // in memory
  Index start_of_b = 0;
  Index start_of_c = 0;
  int cut_axes = 0; // a bit for each axis along which the edge of the problem cuts it short
  int depth = 0;
  bool starts_item = false;
  bool ends_item = false;

  /// Box number `step` of a work item.
  TILEMUL_FORCEINLINE_FUNCTION static Box of(Layout const &layout, int item, int step) {
    PerAxis<int> place = layout.items[item];
    auto const start = [&](Copy const &copy) {
      Index offset = 0;
      TILEMUL_UNROLL_ON_GPU
      for (int axis = 0; axis < axis::count; ++axis)
        offset += static_cast<std::uint32_t>(place[axis]) * copy.box_strides[axis];
      return offset;
    };
    Box box;
    box.start_of_c = start(layout.c);
    place[axis::p] = place[axis::p] * layout.boxes_per_item + step;
    box.start_of_a = start(layout.a);
    box.start_of_b = start(layout.b);
    TILEMUL_UNROLL_ON_GPU
    for (int axis = 0; axis < axis::count; ++axis)
      box.cut_axes |= place[axis] == layout.whole_boxes[axis] ? 1 << axis : 0;
    bool const ends_k = place[axis::p] + 1 == layout.boxes_along_p;
    box.depth = ends_k ? layout.last_depth : layout.box[axis::p];
    box.starts_item = step == 0;
    box.ends_item = ends_k || step + 1 == layout.boxes_per_item;
    return box;
  }
};

/// The entries of an operand that a thread moves in each box. They lie `Copy::step` apart.
class Run {
public:
  TILEMUL_FORCEINLINE_FUNCTION Run(int thread, Copy const &copy)
      : first_{0, copy.scratch_start, 0}, whole_count_(count_anew(thread, copy, 0)) {
    first_ += copy.stepped.stride * copy.stepped.index_of(thread);
    first_ += copy.covered[0].stride * copy.covered[0].index_of(thread);
    first_ += copy.covered[1].stride * copy.covered[1].index_of(thread);
  }

  TILEMUL_FORCEINLINE_FUNCTION Offset const &first() const { return first_; }

  TILEMUL_FORCEINLINE_FUNCTION int count(int thread, Copy const &copy, Box const &box) const {
    if (__builtin_expect(box.cut_axes != 0, 0))
      return count_anew(thread, copy, box.cut_axes);
    return whole_count_;
  }

private:
  TILEMUL_FORCEINLINE_FUNCTION static int count_anew(int thread, Copy const &copy, int cut_axes) {
    auto const entries_left = [&](Mode const &mode) {
      bool const is_cut = (cut_axes >> mode.axis & 1) != 0;
      return (is_cut ? mode.cut_extent : mode.extent) - mode.index_of(thread);
    };
    int const along = entries_left(copy.stepped);
    int const across = lesser(entries_left(copy.covered[0]), entries_left(copy.covered[1]));
    bool const has_any = thread < copy.threads && along > 0 && across > 0;
    return has_any ? (along - 1) / copy.stepped.threads + 1 : 0;
  }

  Offset first_;
  int whole_count_;
};

} // namespace tilemul::detail::streaming
