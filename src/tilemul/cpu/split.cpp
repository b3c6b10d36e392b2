#include <tilemul/cpu/blocks.hpp>
#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/shares.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/workspace.hpp>

namespace tilemul::detail::cpu {

template <class T>
bool multiply_split(Resources const &resources, Problem<T> const &problem, Index parts) {
  Index const m = problem.m();
  Index const n = problem.n();
  Index const row_stride = round_up(n, cache_line_bytes / sizeof(T));
  Cut const depths = Cut::into(parts, {0, problem.k()}, cache_line_bytes / sizeof(T));
  Workspace const workspace(depths.parts() * m * row_stride * sizeof(T));
  if (!workspace.data<T>())
    return false;
  auto const partial = [&](Index part) {
    return MatrixRef<T>{workspace.data<T>() + part * m * row_stride, m, n, row_stride, 1};
  };
  Coverage summed = problem.coverage;
  if (summed.symmetric && summed.fill == Fill::full)
    summed.fill = Fill::lower;
  Index const depth_each = problem.k() / std::min<Index>(parts, resources.workers);
  Far const far = far_operands<T>(resources.machine.caches, m, n, depth_each);

  share_out(resources.team, resources.workers, depths.parts(), [&](Index part) {
    Range const depth = depths[part];
    Problem<T> const term{problem.alpha,
                          problem.a.block(0, depth.begin, m, depth.size()),
                          problem.b.block(depth.begin, 0, depth.size(), n),
                          T(0),
                          partial(part),
                          summed};
    multiply_block(resources.machine, term, {0, m}, {0, n}, far);
  });

  Cut const bands = Cut::into(resources.workers, {0, m});
  share_out(resources.team, resources.workers, bands.parts(), [&](Index band) {
    Range const rows = bands[band];
    for (Index part = 0; part < depths.parts(); ++part)
      add_sums<T>(problem, part == 0 ? problem.beta : T(1), rows, {0, n},
                  &partial(part)(rows.begin, 0), row_stride);
  });
  return true;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool multiply_split(Resources const &, Problem<T> const &, Index);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
