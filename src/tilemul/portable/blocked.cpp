// Picks one of the blocked kernel's compiled shapes and launches it.

#include <tilemul/portable/blocked_kernel.hpp>
#include <tilemul/portable/blocked_shapes.hpp>
#include <tilemul/portable/kernels.hpp>

#include <algorithm>
#include <utility>

namespace tilemul::detail::portable {
namespace {

template <class Space, class T, std::size_t ShapeIndex>
void launch(Space const &space, Problem<T> const &problem) {
  constexpr int tile = blocked_shapes[ShapeIndex].tile;
  constexpr int rows = blocked_shapes[ShapeIndex].rows;
  constexpr int cols = blocked_shapes[ShapeIndex].cols;
  // Wide reads pay only where a GPU thread has many values to move.
  if constexpr (!is_host_space<Space> && tile >= 64) {
    if (has_whole_packets(problem.a) && has_whole_packets(problem.b.transposed()))
      return BlockedKernel<Space, T, tile, rows, cols, widest_packet<T>>::launch(space, problem);
  }
  BlockedKernel<Space, T, tile, rows, cols, 1>::launch(space, problem);
}

template <class Space, class T, std::size_t... ShapeIndices>
constexpr auto launchers(std::index_sequence<ShapeIndices...> /*indices*/) {
  return std::array{&launch<Space, T, ShapeIndices>...};
}

template <class Space>
int processors(Space const &space) {
  constexpr int threads_per_multiprocessor = 2048;
  return std::max(1, space.concurrency() / (is_host_space<Space> ? 1 : threads_per_multiprocessor));
}

} // namespace

template <class Space, class T>
Plan blocked(Space const &space, Problem<T> const &problem, Options const &options) {
  std::size_t const index =
      choose_blocked_shape({problem.m(), problem.n(), problem.coverage.symmetric, sizeof(T),
                            is_host_space<Space>, processors(space)},
                           options);
  launchers<Space, T>(std::make_index_sequence<blocked_shapes.size()>{})[index](space, problem);
  BlockedShape const shape = blocked_shapes[index];
  return {"blocked", shape.tile, shape.rows, shape.cols};
}

#define TILEMUL_INSTANTIATE(Space, T)                                                              \
  template Plan blocked(Space const &, Problem<T> const &, Options const &);
TILEMUL_FOR_EACH_SPACE_AND_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::portable
