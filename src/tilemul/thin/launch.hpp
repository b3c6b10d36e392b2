#pragma once

// Launches the kernels of this folder with Kokkos, on any GPU.

#include <tilemul/core/constants.hpp>
#include <tilemul/core/plan_cache.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/plan.hpp>
#include <tilemul/thin/axpy.hpp>
#include <tilemul/thin/gemv.hpp>
#include <tilemul/thin/interleaved.hpp>
#include <tilemul/thin/streaming/planner.hpp>
#include <tilemul/thin/streaming/portable_engine.hpp>
#include <tilemul/thin/streaming/run.hpp>
#include <tilemul/thin/workspace.hpp>

#include <optional>
#include <tuple>

namespace tilemul::detail::thin {

/// Hands a kernel its team's scratch.
template <class Kernel, class Sum>
struct WithScratch {
  Kernel kernel;
  std::size_t bytes;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const &team) const {
    constexpr std::size_t alignment = streaming::packet_bytes;
    kernel(team, static_cast<Sum *>(team.team_scratch(0).get_shmem_aligned(bytes, alignment)));
  }
};

/// Teams is how many of that size a multiprocessor should have the registers for.
template <class Space, class T, int TeamSize, int Teams>
struct Launcher {
  using Sum = AccumulatorOf<T>;
  using Traits = SpaceTraits<Space>;
  // A bound for one large team limits the registers without asking for scratch, as a bound for
  // several would. On HIP the compiler would spill.
  static constexpr int teams = Traits::least_multiprocessor.teams > 1
                                   ? lesser(Teams, Traits::resident_threads / TeamSize)
                                   : 1;
  using Bounds = Kokkos::LaunchBounds<TeamSize * teams, 1>;
  // Without the hint, Kokkos passes a large functor through constant memory, and waits for that.
  using Policy =
      Kokkos::TeamPolicy<Space, Bounds, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

  Space const &space;
  char const *label;

  template <class Kernel>
  void operator()(Kernel const &kernel, int league_size, int scratch_entries) const {
    std::size_t const bytes = scratch_entries * sizeof(Sum);
    Policy policy(space, league_size, TeamSize);
    policy.set_scratch_size(0, Kokkos::PerTeam(bytes + streaming::packet_bytes));
    Kokkos::parallel_for(label, policy, WithScratch<Kernel, Sum>{kernel, bytes});
  }
};

template <class Space, class T>
Plan launch_interleaved(Space const &space, Problem<T> const &problem) {
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, Kokkos::LaunchBounds<256, 1>>;
  auto const launch_with = [&](auto edge) {
    InterleavedKernel<T, decltype(edge)::value> const kernel(problem);
    Kokkos::parallel_for("tilemul::interleaved", Policy(space, 0, kernel.threads()), kernel);
    return Plan{"interleaved", 0, edge, edge};
  };
  if constexpr (sizeof(T) <= sizeof(double)) // or the larger block would not fit the registers
    if (problem.m() > 2 || problem.n() > 2)
      return launch_with(std::integral_constant<int, 4>{});
  return launch_with(std::integral_constant<int, 2>{});
}

/// The problem must pass fits_axpy.
template <class Space, class T>
Plan launch_axpy(Space const &space, Problem<T> const &problem) {
  with_constant(problem.beta != OutputOf<T>(0), [&](auto reads_c) {
    using Kernel = AxpyKernel<T, decltype(reads_c)::value>;
    Kernel(problem).run(
        Launcher<Space, T, Kernel::team_size, Kernel::teams>{space, "tilemul::axpy"});
  });
  return {"axpy"};
}

/// C has one row or one column.
template <class Space, class T>
Plan launch_gemv(Space const &space, Problem<T> const &problem, std::size_t max_workspace) {
  using TeamLauncher = Launcher<Space, T, GemvKernel<T>::team_size, GemvKernel<T>::teams>;
  Problem<T> const column = problem.n() == 1 ? problem : problem.transposed();
  int const processors = SpaceTraits<Space>::processors(space);
  if (TallGemvKernel<T> const tall{column}; tall.suits(processors)) {
    // It needs no scratch, so its bounds can ask for several blocks on each multiprocessor.
    using Bounds = Kokkos::LaunchBounds<GemvKernel<T>::team_size, TeamLauncher::teams>;
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>, Bounds>;
    Kokkos::parallel_for("tilemul::gemv", Policy(space, 0, column.m()), tall);
    return {"gemv"};
  }
  GemvKernel<T> kernel(column, processors, max_workspace);
  Workspace<Space> const workspace(workspace_bytes(problem, kernel.splits()), space);
  kernel.run(workspace.data(), TeamLauncher{space, "tilemul::gemv"});
  return {"gemv", 0, 0, 0, kernel.splits()};
}

template <class Space, class T>
inline constexpr streaming::Geometry
    streaming_geometry = streaming::portable_geometry(sizeof(T), SpaceTraits<Space>::scratch_bytes);

template <class Space, class T>
std::optional<streaming::Layout> streaming_layout(Space const &space, Problem<T> const &problem,
                                                  std::size_t max_workspace) {
  using Traits = SpaceTraits<Space>;
  streaming::Request const request = streaming::request_for(problem, max_workspace);
  streaming::Device const device{Traits::processors(space),
                                 Traits::multiprocessor(space).scratch_bytes};
  using Key = std::tuple<streaming::Request, int, std::size_t>;
  static PlanCache<Key, std::optional<streaming::Layout>> cache;
  return cache.get({request, device.processors, device.scratch_bytes}, [&] {
    return streaming::choose_layout(request, streaming_geometry<Space, T>, device);
  });
}

template <class Space, class T>
Plan launch_streaming(Space const &space, Problem<T> const &problem,
                      streaming::Layout const &layout) {
  constexpr streaming::Geometry const &geometry = streaming_geometry<Space, T>;
  Workspace<Space> const workspace(workspace_bytes(problem, layout.splits()), space);
  streaming::run<streaming::PortableEngine<T, streaming_geometry<Space, T>>>(
      problem, layout, workspace.data(),
      Launcher<Space, T, geometry.threads, geometry.teams>{space, "tilemul::streaming"});
  return {"streaming", 0, geometry.rows, geometry.cols, layout.splits()};
}

} // namespace tilemul::detail::thin
