#include <tilemul/core/overlap.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace tilemul::detail {
namespace {

/// One dimension of a footprint: the offsets 0, stride, …, last·stride.
struct Dimension {
  Index stride;
  Index last;
};

/// Whether `target` is a sum of one offset from each dimension. With the largest stride first,
/// only a few of its offsets come close enough for the other dimensions to make up the rest.
bool is_reachable(Index target, Dimension const *first, Dimension const *end) {
  if (first == end)
    return target == 0;
  Index reach = 0;
  Index divisor = first->stride;
  for (Dimension const *later = first + 1; later != end; ++later) {
    reach += later->stride * later->last;
    divisor = std::gcd(divisor, later->stride);
  }
  if (target % divisor != 0)
    return false;
  Index const fewest = ceil_div(std::max<Index>(target - reach, 0), first->stride);
  Index const most = std::min(first->last, target / first->stride);
  for (Index count = fewest; count <= most; ++count)
    if (is_reachable(target - count * first->stride, first + 1, end))
      return true;
  return false;
}

/// The address just past the last entry.
Index end_of(Footprint const &x) {
  return x.first + x.entry_bytes + (x.rows - 1) * x.row_stride + (x.cols - 1) * x.col_stride +
         (x.matrices - 1) * x.matrix_stride;
}

bool is_empty(Footprint const &x) { return x.rows == 0 || x.cols == 0 || x.matrices == 0; }

bool rows_and_columns_collide(Footprint const &x) {
  if ((x.rows > 1 && x.row_stride == 0) || (x.cols > 1 && x.col_stride == 0))
    return true;
  if (x.row_stride >= x.cols * x.col_stride || x.col_stride >= x.rows * x.row_stride)
    return false;
  // The fewest steps down and across that cover the same distance.
  Index const divisor = std::gcd(x.row_stride, x.col_stride);
  return x.col_stride / divisor < x.rows && x.row_stride / divisor < x.cols;
}

} // namespace

bool overlap(Footprint const &x, Footprint const &y) {
  if (is_empty(x) || is_empty(y) || end_of(x) <= y.first || end_of(y) <= x.first)
    return false;

  // A byte of x is x.first plus offsets, and a byte of y is y's end less offsets. So they share
  // one if all the offsets can add up to the distance between those two. The bytes within an
  // entry are one more dimension, whose step is the largest that both entries are aligned to.
  Index const piece = std::gcd(std::gcd(x.entry_bytes, y.entry_bytes), x.first - y.first);
  std::array<Dimension, 7> all{{{x.matrix_stride, x.matrices - 1},
                                {x.row_stride, x.rows - 1},
                                {x.col_stride, x.cols - 1},
                                {y.matrix_stride, y.matrices - 1},
                                {y.row_stride, y.rows - 1},
                                {y.col_stride, y.cols - 1},
                                {piece, (x.entry_bytes + y.entry_bytes) / piece - 2}}};
  std::sort(all.begin(), all.end(), [](Dimension a, Dimension b) { return a.stride > b.stride; });
  std::array<Dimension, all.size()> merged{};
  Dimension *end = merged.data();
  for (Dimension const &dimension : all) {
    if (dimension.stride == 0 || dimension.last == 0)
      continue;
    if (end != merged.data() && end[-1].stride == dimension.stride)
      end[-1].last += dimension.last;
    else
      *end++ = dimension;
  }
  return is_reachable(end_of(y) - piece - x.first, merged.data(), end);
}

bool overlaps_itself(Footprint const &x) {
  if (is_empty(x))
    return false;
  // Matrices b and b + d overlap exactly if matrices 0 and d do.
  Footprint first = x;
  first.matrices = 1;
  Footprint rest = x;
  rest.first += x.matrix_stride;
  --rest.matrices;
  return rows_and_columns_collide(x) || overlap(first, rest);
}

} // namespace tilemul::detail
