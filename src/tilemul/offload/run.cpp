#include <tilemul/offload/run.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/core/prologue.hpp>
#include <tilemul/offload/pipeline.hpp>
#include <tilemul/offload/staging.hpp>

#include <algorithm>
#include <cstdint>
#include <new>

namespace tilemul::detail::offload {
namespace {

constexpr std::array operands{Operand::a, Operand::b, Operand::c};

[[noreturn]] void reject_budget(Dimensions const &dims, std::size_t budget) {
  constexpr std::size_t beyond_any_device = std::size_t{1} << 50;
  for (std::size_t enough = 1024; enough < beyond_any_device; enough *= 2)
    if (enough > budget && choose_tiling(dims, enough).rows != 0)
      reject("a device memory budget of ", budget, " bytes is too small for a ", dims.m, "x",
             dims.n, "x", dims.k, " product: ", enough, " would do");
  reject("a ", dims.m, "x", dims.n, "x", dims.k, " product is too large to offload");
}

/// No larger than any tile needs, because pinned memory is slow to allocate.
std::size_t chunk_bytes(Dimensions const &dims, Tiling const &tiling, Tuning const &tuning) {
  std::size_t largest_tile = 0;
  for (Operand const operand : operands)
    largest_tile = std::max(largest_tile, slot_bytes(dims, tiling, operand));
  std::size_t const longest_line =
      padded(std::max({tiling.rows, tiling.cols, tiling.depth}), dims.input_bytes) *
      dims.output_bytes;
  return std::max(longest_line, std::min(largest_tile, tuning.chunk_bytes));
}

/// The memory of earlier calls that a call may leave allocated though it does not need it.
std::size_t most_kept(std::size_t budget) { return budget / 2; }

/// Memory kept from an earlier call counts against this call's budget.
void drop_surplus(Memory &memory, Dimensions const &dims, Tiling const &tiling,
                  std::size_t budget) {
  std::size_t total = 0;
  for (Operand const operand : operands)
    total += std::max(memory.ring(operand).size(), ring_bytes(dims, tiling, operand));
  if (total > tile_bytes(dims, tiling) && total > most_kept(budget))
    memory.release_device();
}

template <class T>
ParallelRegion threads_for(Device &device, Problem<T> const &problem) {
  constexpr double worth_waking = 512 << 10;
  double const entries = double(problem.m() + problem.n()) * double(problem.k()) +
                         double(problem.m()) * double(problem.n());
  return entries * sizeof(T) >= worth_waking ? device.staging_threads() : ParallelRegion{};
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
Trace prepare(Memory &memory, Dimensions const &dims, std::size_t &budget, Tuning const &tuning,
              Clock::time_point origin) {
  Tiling tiling = tuning.tiling ? *tuning.tiling : choose_tiling(dims, budget);
  if (tiling.rows == 0)
    reject_budget(dims, budget);
  for (;;) {
    Trace trace{tiling, tile_bytes(dims, tiling), build_graph(dims, tiling)};
    try {
      drop_surplus(memory, dims, tiling, budget);
      run_each(trace.tasks, Kind::allocate, origin, [&](Task const &task) {
        memory.ring(task.slot.ring).reserve(task.bytes);
        memory.staging.reserve(2 * chunks_in_flight * chunk_bytes(dims, tiling, tuning));
      });
      return trace;
    } catch (std::bad_alloc const &) {
      memory.release_device();
      budget = trace.device_bytes / 2;
      tiling = choose_tiling(dims, budget);
      if (tiling.rows == 0)
        throw;
    }
  }
}

template <class T>
void scale_on_host(Device &device, Problem<T> const &problem) {
  ThreadPool::run(threads_for(device, problem), [&](ThreadPool &pool) {
    pool.submit(scale<OutputOf<T>>({problem.c, problem.beta, problem.coverage}));
    while (!pool.retire())
      pool.help();
  });
}

template <class T>
Plan multiply_in_tiles(Device &device, Launcher<T> const &launch, Problem<T> const &problem,
                       std::size_t budget, Tuning const &tuning, Trace *trace) {
  Clock::time_point const origin = Clock::now();
  Memory &memory = device.memory();
  Dimensions const dims{problem.m(), problem.n(),         problem.k(),          problem.is_aat(),
                        sizeof(T),   sizeof(OutputOf<T>), tuning.packing_kernel};
  Trace graph = prepare(memory, dims, budget, tuning, origin);
  // Assume the most that earlier calls may have left allocated. The workspace, and with it the
  // plan and the bits of the result, then does not depend on which calls came before.
  std::size_t const held = std::max(graph.device_bytes, most_kept(budget));
  PipelineParams<T> const params{problem,
                                 dims,
                                 graph.tiling,
                                 chunk_bytes(dims, graph.tiling, tuning),
                                 problem.m() * problem.n() * sizeof(OutputOf<T>) >
                                     tuning.cached_bytes,
                                 budget - std::min(budget, held),
                                 trace != nullptr ? std::optional(origin) : std::nullopt};
  Plan plan;
  ThreadPool::run(threads_for(device, problem), [&](ThreadPool &pool) {
    plan = run_pipeline(device, pool, launch, params, graph.tasks);
  });

  bool const keeps = memory.device_bytes() <= tuning.kept_bytes;
  run_each(graph.tasks, Kind::free, origin, [&](Task const &task) {
    if (!keeps)
      memory.ring(task.slot.ring).release();
  });
  if (trace != nullptr)
    *trace = std::move(graph);
  return plan;
}

} // namespace

template <class T>
Plan run(Device &device, Launcher<T> const &launch, Problem<T> const &problem, std::size_t budget,
         Tuning const &tuning, Trace *trace) {
  if (problem.coverage.has_symmetry() && !problem.is_aat())
    reject("a symmetric product can be offloaded only if B aliases A");
  if (trace != nullptr)
    *trace = {};
  // The pipeline needs a row-major C only to mirror it. Otherwise it gets the problem the way
  // round that the caller gave it, so that traces and errors speak of the caller's A and B.
  bool const transposes_back = !problem.c.is_row_major() && !problem.coverage.has_symmetry();
  return with_prologue(
      problem, [&](auto const &product) { scale_on_host(device, product); },
      [&](Problem<T> const &product) {
        return multiply_in_tiles(device, launch, transposes_back ? product.transposed() : product,
                                 budget, tuning, trace);
      });
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Plan run(Device &, Launcher<T> const &, Problem<T> const &, std::size_t,                \
                    Tuning const &, Trace *);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::offload
