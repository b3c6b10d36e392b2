#include <app/study/sweep.hpp>

#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app {
namespace {

std::vector<int> threads_on(Backend const &backend, Sweep const &sweep) {
  bool const choose = backend.has_thread_choice() && !sweep.threads.empty();
  return choose ? sweep.threads : std::vector{backend.default_threads()};
}

/// The tiles times the blocks that a kernel is listed with.
double count_variants(Sweep const &sweep, Backend &backend, ScalarType type, KernelRow const &row) {
  bool const is_listed = sweep.kernels_named || with_scalar(type, [&](auto zero) {
                           return backend.on<decltype(zero)>().obstacle(row.kernel).empty();
                         });
  double const tiles = row.heeds_tile() ? sweep.tiles.size() : 1;
  double const blocks = row.heeds_block() ? sweep.blocks.size() : 1;
  return is_listed ? tiles * blocks : 0;
}

/// From the lengths of the lists alone, because making the cases may take hours.
void require_few_cases(Sweep const &sweep, Backends const &chosen) {
  double variants = 0;
  for (ScalarType const type : sweep.types)
    for (Backend *const backend : chosen)
      for (std::string const &kernel : sweep.kernels) {
        KernelRow const *const row = find_kernel(kernel);
        variants += threads_on(*backend, sweep).size() *
                    (row != nullptr ? count_variants(sweep, *backend, type, *row) : 1);
      }
  auto const is_square = [](Shape const &shape) { return shape.m == shape.n; };
  double products = 0;
  for (Op const op : sweep.ops)
    products += op != Op::gemm && !sweep.ops_named
                    ? std::count_if(sweep.shapes.begin(), sweep.shapes.end(), is_square)
                    : sweep.shapes.size();
  double const cases = variants * products * sweep.batches.size() * sweep.inits.size() *
                       sweep.layouts.size() * sweep.transposes.size();
  if (cases > most_cases)
    throw InputError(
        fmt::format("the lists make {:.0f} cases, which is more than {}", cases, most_cases));
}

/// Only the library knows which tiles it takes, so ask it for the smallest product.
template <class T>
std::string tile_obstacle(Backend &backend, Options const &options) {
  Buffer<T> const input(backend, 1);
  Buffer<OutputOf<T>> const output(backend, 1);
  MatrixRef<T> const a = row_major(input.data(), 1, 1);
  Generator one;
  one.constant = 1;
  backend.on<T>().generate(a, one);
  try {
    backend.on<T>().multiply({1, a.as_const(), a.as_const(), 0, row_major(output.data(), 1, 1), {}},
                             options);
  } catch (std::invalid_argument const &refusal) {
    return reason_of(refusal);
  }
  return {};
}

/// The kernels, tiles and blocks for one backend.
template <class T>
void add_kernels(Sweep const &sweep, Backend &backend, Case what,
                 std::vector<PlannedCase> &variants) {
  for (std::string const &kernel : sweep.kernels) {
    what.kernel = kernel;
    what.device_memory = what.transfers && !what.is_baseline() ? sweep.device_memory : 0;
    KernelRow const *const row = find_kernel(kernel);
    std::string const obstacle = row != nullptr ? backend.on<T>().obstacle(row->kernel) : "";
    bool const has_tile = row != nullptr && row->heeds_tile();
    bool const has_block = row != nullptr && row->heeds_block();
    for (int const tile : has_tile ? sweep.tiles : std::vector{0})
      for (RegisterBlock const block : has_block ? sweep.blocks : std::vector{RegisterBlock{}}) {
        what.tile = tile;
        what.block = block;
        std::string reason;
        if (!obstacle.empty())
          reason = fmt::format("{} cannot run on {}: {}", kernel, what.backend, obstacle);
        else if (tile > 0 || block.rows > 0)
          reason = tile_obstacle<T>(backend, what.options());
        if (reason.empty() || (obstacle.empty() ? sweep.tiles_named : sweep.kernels_named))
          variants.push_back({what, reason});
      }
  }
}

/// Every combination of backend, threads, kernel and tile for this type. The problem is left unset.
std::vector<PlannedCase> variants_for(ScalarType type, Sweep const &sweep, Backends const &chosen) {
  bool const host_transfers = sweep.transfers_named && chosen.front()->on_host();
  std::vector<PlannedCase> variants;
  for (Backend *const backend : chosen) {
    backend->use_threads(backend->default_threads());
    for (int const threads : threads_on(*backend, sweep)) {
      Case what;
      what.backend = backend->name();
      what.threads = threads;
      what.transfers = backend->on_host() ? host_transfers : sweep.transfers;
      with_scalar(type,
                  [&](auto zero) { add_kernels<decltype(zero)>(sweep, *backend, what, variants); });
    }
  }
  return variants;
}

void add_input(Input const &input, Sweep const &sweep, std::vector<PlannedCase> const &variants,
               std::vector<PlannedCase> &plan) {
  bool const is_not_square = input.op != Op::gemm && input.shape.m != input.shape.n;
  if (is_not_square && !sweep.ops_named)
    return;
  for (Layout const layout : sweep.layouts)
    for (Trans const trans : sweep.transposes)
      for (PlannedCase planned : variants) {
        planned.what.input = input;
        planned.what.storage = {layout, trans};
        if (is_not_square)
          planned.obstacle =
              fmt::format("{} needs M = N, not {}", name(input.op), to_string(input.shape));
        plan.push_back(planned);
      }
}

/// Throws with the first obstacle if there are cases that `selects` and none of them can run.
template <class Selects>
void require_one(std::vector<PlannedCase> const &plan, Selects const &selects) {
  std::string obstacle;
  for (PlannedCase const &planned : plan) {
    if (!selects(planned.what))
      continue;
    if (planned.obstacle.empty())
      return;
    if (obstacle.empty())
      obstacle = planned.obstacle;
  }
  if (!obstacle.empty())
    throw InputError(obstacle);
}

} // namespace

std::vector<PlannedCase> plan_cases(Sweep const &sweep, Backends const &backends) {
  Backends chosen;
  std::copy_if(backends.begin(), backends.end(), std::back_inserter(chosen), [&](Backend *backend) {
    return std::count(sweep.backends.begin(), sweep.backends.end(), backend->name()) > 0;
  });
  require_few_cases(sweep, chosen);

  std::vector<PlannedCase> plan;
  for (ScalarType const type : sweep.types) {
    std::vector<PlannedCase> const variants = variants_for(type, sweep, chosen);
    for (Op const op : sweep.ops)
      for (Init const init : sweep.inits)
        for (Shape const &shape : sweep.shapes)
          for (Index const batch : sweep.batches)
            add_input({op, type, init, shape, sweep.alpha, sweep.beta, batch}, sweep, variants,
                      plan);
  }

  if (plan.empty())
    throw InputError("the flags leave no case that can run");
  require_one(plan, [](Case const & /*what*/) { return true; });
  for (int const tile : sweep.tiles)
    require_one(plan, [&](Case const &what) { return tile > 0 && what.tile == tile; });
  for (RegisterBlock const block : sweep.blocks)
    require_one(plan, [&](Case const &what) {
      return block.rows > 0 && what.block.rows == block.rows && what.block.cols == block.cols;
    });
  return plan;
}

} // namespace tilemul::app
