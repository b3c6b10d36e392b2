#include <tilemul/core/overlap.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace tilemul::detail {
namespace {

/// The multiples 0, stride, …, most·stride.
struct Term {
  Index stride;
  Index most;
};

/// Whether `target` is a sum of one multiple from each term. With the strides
/// in falling order, the reach of the later terms leaves few choices for the first.
bool is_reachable(Index target, Term const *first, Term const *last) {
  if (first == last)
    return target == 0;
  Index reach = 0;
  Index divisor = first->stride;
  for (Term const *term = first + 1; term != last; ++term) {
    reach += term->stride * term->most;
    divisor = std::gcd(divisor, term->stride);
  }
  if (target % divisor != 0)
    return false;
  Index const fewest = ceil_div(std::max<Index>(target - reach, 0), first->stride);
  Index const most = std::min(first->most, target / first->stride);
  for (Index count = fewest; count <= most; ++count)
    if (is_reachable(target - count * first->stride, first + 1, last))
      return true;
  return false;
}

Index last_element(Footprint const &x) {
  return x.first + (x.rows - 1) * x.row_stride + (x.cols - 1) * x.col_stride;
}

bool is_empty(Footprint const &x) { return x.rows == 0 || x.cols == 0; }

} // namespace

bool overlap(Footprint const &x, Footprint const &y) {
  if (is_empty(x) || is_empty(y) || last_element(x) < y.first || last_element(y) < x.first)
    return false;

  // Steps forward from x's first element meet steps back from y's last one.
  std::array<Term, 4> steps{{{x.row_stride, x.rows - 1},
                             {x.col_stride, x.cols - 1},
                             {y.row_stride, y.rows - 1},
                             {y.col_stride, y.cols - 1}}};
  std::sort(steps.begin(), steps.end(), [](Term a, Term b) { return a.stride > b.stride; });
  std::array<Term, 4> terms{};
  Term *end = terms.data();
  for (Term const &step : steps) {
    if (step.stride == 0 || step.most == 0)
      continue;
    if (end != terms.data() && end[-1].stride == step.stride)
      end[-1].most += step.most;
    else
      *end++ = step;
  }
  return is_reachable(last_element(y) - x.first, terms.data(), end);
}

bool overlaps_itself(Footprint const &x) {
  if (is_empty(x))
    return false;
  if ((x.rows > 1 && x.row_stride == 0) || (x.cols > 1 && x.col_stride == 0))
    return true;
  if (x.row_stride >= x.cols * x.col_stride || x.col_stride >= x.rows * x.row_stride)
    return false;
  // The fewest steps down and across that cover the same distance.
  Index const divisor = std::gcd(x.row_stride, x.col_stride);
  return x.col_stride / divisor < x.rows && x.row_stride / divisor < x.cols;
}

} // namespace tilemul::detail
