// Picks one of the blocked kernel's compiled shapes and launches it.

#include <tilemul/portable/blocked_kernel.hpp>
#include <tilemul/portable/blocked_shapes.hpp>
#include <tilemul/portable/kernels.hpp>

#include <algorithm>
#include <utility>

namespace tilemul::detail::portable {
namespace {

/// Calls `function` with the direction of an operand's lines as a constant.
template <class T, class Function>
void with_lines(MatrixRef<T const> const &operand, Function const &function) {
  lies_along_k(operand) ? function(std::integral_constant<Lines, Lines::along_k>{})
                        : function(std::integral_constant<Lines, Lines::across_k>{});
}

template <class Space, class T, int Edge, int R, int C>
void launch_with_packets(Space const &space, Problem<T> const &problem) {
  // A main loop without branches gains 4%, which is worth four copies of the fastest shape.
  if constexpr (Edge == 128 && R == 8)
    with_lines(problem.a, [&](auto a_lines) {
      with_lines(problem.b.transposed(), [&](auto b_lines) {
        BlockedKernel<Space, T, Edge, R, C, widest_packet<T>, decltype(a_lines)::value,
                      decltype(b_lines)::value>::launch(space, problem);
      });
    });
  else
    BlockedKernel<Space, T, Edge, R, C, widest_packet<T>>::launch(space, problem);
}

template <class Space, class T, std::size_t ShapeIndex>
void launch(Space const &space, Problem<T> const &problem) {
  constexpr int tile = blocked_shapes[ShapeIndex].tile;
  constexpr int rows = blocked_shapes[ShapeIndex].rows;
  constexpr int cols = blocked_shapes[ShapeIndex].cols;
  // Wide reads pay only where a GPU thread has many values to move.
  if constexpr (!is_host_space<Space> && tile >= 64) {
    if (has_whole_packets(problem.a) && has_whole_packets(problem.b.transposed()))
      return launch_with_packets<Space, T, tile, rows, cols>(space, problem);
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
