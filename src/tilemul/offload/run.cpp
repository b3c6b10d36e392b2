#include <tilemul/offload/run.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/offload/pipeline.hpp>
#include <tilemul/offload/staging.hpp>

#include <algorithm>
#include <cstdint>
#include <new>

namespace tilemul::detail::offload {
namespace {

constexpr std::array operands{Operand::a, Operand::b, Operand::c};

[[noreturn]] void reject_budget(Shape const &shape, std::size_t budget) {
  constexpr std::size_t beyond_any_device = std::size_t{1} << 50;
  for (std::size_t enough = 1024; enough < beyond_any_device; enough *= 2)
    if (enough > budget && choose_tiling(shape, enough).rows != 0)
      reject("a device memory budget of ", budget, " bytes is too small for a ", shape.m, "x",
             shape.n, "x", shape.k, " product: ", enough, " would do");
  reject("a ", shape.m, "x", shape.n, "x", shape.k, " product is too large to offload");
}

/// No larger than any tile needs, because pinned memory is slow to allocate.
std::size_t chunk_bytes(Shape const &shape, Tiling const &tiling, Tuning const &tuning) {
  std::size_t largest_tile = 0;
  for (Operand const operand : operands)
    largest_tile = std::max(largest_tile, slot_bytes(shape, tiling, operand));
  std::size_t const longest_line =
      padded(std::max({tiling.rows, tiling.cols, tiling.depth})) * shape.scalar_bytes;
  return std::max(longest_line, std::min(largest_tile, tuning.chunk_bytes));
}

/// Memory kept from an earlier call counts against this call's budget.
void drop_surplus(Memory &memory, Shape const &shape, Tiling const &tiling, std::size_t budget) {
  std::size_t total = 0;
  for (Operand const operand : operands)
    total += std::max(memory.ring(operand).size(), ring_bytes(shape, tiling, operand));
  if (total > tile_bytes(shape, tiling) && total > budget / 2)
    memory.release_device();
}

template <class T>
Threads threads_for(Device &device, Problem<T> const &problem) {
  constexpr double worth_waking = 512 << 10;
  double const entries = double(problem.m() + problem.n()) * double(problem.k()) +
                         double(problem.m()) * double(problem.n());
  return entries * sizeof(T) >= worth_waking ? device.threads() : Threads{};
}

template <class Action>
void run_each(std::vector<Task> &tasks, Kind kind, Clock::time_point origin, Action const &action) {
  auto const now = [origin] {
    return std::chrono::duration<double>(Clock::now() - origin).count();
  };
  for (Task &task : tasks)
    if (task.kind == kind) {
      task.start = now();
      action(task);
      task.end = now();
    }
}

/// Plans and allocates, with half as much each time that memory runs out.
Trace prepare(Memory &memory, Shape const &shape, std::size_t &budget, Tuning const &tuning,
              Clock::time_point origin) {
  Tiling tiling = tuning.tiling ? *tuning.tiling : choose_tiling(shape, budget);
  if (tiling.rows == 0)
    reject_budget(shape, budget);
  for (;;) {
    Trace trace{tiling, tile_bytes(shape, tiling), build_graph(shape, tiling)};
    try {
      drop_surplus(memory, shape, tiling, budget);
      run_each(trace.tasks, Kind::allocate, origin, [&](Task const &task) {
        memory.ring(task.slot.ring).reserve(task.bytes);
        memory.staging.reserve(2 * chunks_in_flight * chunk_bytes(shape, tiling, tuning));
      });
      return trace;
    } catch (std::bad_alloc const &) {
      memory.release_device();
      budget = trace.device_bytes / 2;
      tiling = choose_tiling(shape, budget);
      if (tiling.rows == 0)
        throw;
    }
  }
}

} // namespace

template <class T>
Plan run(Device &device, Launcher<T> const &launch, Problem<T> const &problem, std::size_t budget,
         Tuning const &tuning, Trace *trace) {
  Clock::time_point const origin = Clock::now();
  if (trace != nullptr)
    *trace = {};
  if (problem.c.empty())
    return {"empty"};
  Problem<T> const upright = problem.c.is_row_major() ? problem : problem.transposed();
  if (problem.alpha == T(0) || problem.k() == 0) {
    if (problem.beta != T(1))
      Crew::assemble(threads_for(device, problem), [&](Crew &crew) {
        crew.post(scale<T>({upright.c, upright.beta, upright.coverage}));
        while (!crew.retire())
          crew.help();
      });
    return {"scale"};
  }

  Memory &memory = device.memory();
  Shape const shape{problem.m(), problem.n(), problem.k(), problem.coverage.symmetric, sizeof(T)};
  Trace graph = prepare(memory, shape, budget, tuning, origin);
  // As much as earlier calls can have left, lest what they did leave change the kernels' plans.
  std::size_t const held = std::max(graph.device_bytes, budget / 2);
  Job<T> const job{shape.symmetric ? upright : problem,
                   shape,
                   graph.tiling,
                   chunk_bytes(shape, graph.tiling, tuning),
                   problem.m() * problem.n() * sizeof(T) > tuning.cached_bytes,
                   budget - std::min(budget, held),
                   trace != nullptr ? std::optional(origin) : std::nullopt};
  Plan plan;
  Crew::assemble(threads_for(device, problem),
                 [&](Crew &crew) { plan = run_pipeline(device, crew, launch, job, graph.tasks); });

  bool const keeps = memory.device_bytes() <= tuning.kept_bytes;
  run_each(graph.tasks, Kind::free, origin, [&](Task const &task) {
    if (!keeps)
      memory.ring(task.slot.ring).release();
  });
  if (trace != nullptr)
    *trace = std::move(graph);
  return plan;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Plan run(Device &, Launcher<T> const &, Problem<T> const &, std::size_t,                \
                    Tuning const &, Trace *);
TILEMUL_INSTANTIATE(float)
TILEMUL_INSTANTIATE(double)
TILEMUL_INSTANTIATE(std::uint32_t)

} // namespace tilemul::detail::offload
