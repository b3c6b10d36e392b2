#pragma once

// Turns the run-time choice of a tiling, and of a way to load, into one of the compiled kernels.

#include <tilemul/core/constants.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/portable/blocked.hpp>
#include <tilemul/portable/blocked/host.hpp>
#include <tilemul/portable/blocked/tilings.hpp>

namespace tilemul::detail {
namespace blocked {

/// Whether an operand consists of whole, aligned packets in its contiguous direction.
template <int Width, class T>
bool can_load_packets(MatrixRef<T const> const &operand, Index matrix_stride) {
  return has_packet_rows<Width>(is_k_major(operand) ? operand : operand.transposed(),
                                matrix_stride);
}

template <int Edge, int MR, int NR, class Space, class T>
void launch_tiling(Space const &space, Problem<T> const &problem) {
  constexpr int width = packet_width<Space, AccumulatorOf<T>>;
  MatrixRef<T const> const b_transposed = problem.b.transposed();
  auto const launch_with = [&](auto loads) {
    BlockedKernel<Space, T, Edge, MR, NR, decltype(loads)>::launch(space, problem);
  };

  // Wide loads pay only where a thread has many values to move.
  if constexpr (Edge >= 64)
    if (can_load_packets<width>(problem.a, problem.batch.a_stride) &&
        can_load_packets<width>(b_transposed, problem.batch.b_stride)) {
      // A main loop without branches gains 4%, which is worth four copies of the fastest tiling.
      if constexpr (Edge == 128 && MR == 8 && !is_narrow<T>)
        with_constant(is_k_major(problem.a), [&](auto a_k_major) {
          with_constant(is_k_major(b_transposed), [&](auto b_k_major) {
            launch_with(Loads < width, decltype(a_k_major)::value ? Major::k : Major::mn,
                        decltype(b_k_major)::value ? Major::k : Major::mn > {});
          });
        });
      else
        launch_with(Loads<width>{});
      return;
    }
  launch_with(Loads<1>{});
}

template <class Space>
int register_bytes() {
  if constexpr (is_host_space<Space>)
    return host_register_bytes();
  else
    return SpaceTraits<Space>::register_bytes;
}

} // namespace blocked

template <class Space, class T>
Plan launch(KernelTag<Kernel::blocked> /*kernel*/, Space const &space, Problem<T> const &problem,
            Options const &options) {
  using blocked::tilings;
  std::size_t const chosen = blocked::choose_tiling(
      {problem.m(), problem.n(), problem.coverage.has_symmetry(), Signature::of<T>(),
       is_host_space<Space>, blocked::register_bytes<Space>(),
       SpaceTraits<Space>::processors(space), problem.batch.count},
      options);
  if constexpr (is_host_space<Space>)
    blocked::HostKernel<Space, T>::launch(space, problem, tilings[chosen].tile,
                                          blocked::microkernel<T>(chosen));
  else
    with_constant<tilings.size()>(chosen, [&](auto index) {
      constexpr blocked::Tiling tiling = tilings[decltype(index)::value];
      if constexpr (blocked::is_compiled(tiling, /*on_host=*/false, Signature::of<T>()))
        blocked::launch_tiling<tiling.tile, tiling.rows, tiling.cols>(space, problem);
    });
  return {"blocked", tilings[chosen].tile, tilings[chosen].rows, tilings[chosen].cols};
}

} // namespace tilemul::detail
