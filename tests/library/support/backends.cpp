#include <library/support/backends.hpp>

#include <library/support/spaces.hpp>

#include <tilemul/core/kernels.hpp>
#include <tilemul/detail/multiply.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/core/prologue.hpp>
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/mma/streaming.hpp>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/dispatch/fallback.hpp>
#include <tilemul/portable/scale.hpp>
#include <tilemul/thin/launch.hpp>
#endif

#include <algorithm>

namespace tilemul::test {
namespace {

template <class T>
using HostSpan = Kokkos::View<T *, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Space, class T>
auto upload(std::vector<T> const &storage) {
  Kokkos::View<T *, typename Space::memory_space> copy(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "storage"), storage.size());
  Kokkos::deep_copy(copy, HostSpan<T const>(storage.data(), storage.size()));
  return copy;
}

template <class Space, class T>
Plan multiply(Space const &space, detail::Problem<T> const &problem, Method const &method) {
  return detail::multiply(space, problem, method.options);
}

#ifdef KOKKOS_ENABLE_CUDA
/// Returns false if the path cannot compute such a product.
template <class T>
bool run_thin(Kokkos::Cuda const &space, detail::Problem<T> const &problem, std::string_view path) {
  namespace thin = detail::thin;
  if (path == "interleaved") {
    thin::launch_interleaved(space, problem);
    return true;
  }
  if (path == "gemv") {
    bool const is_vector = problem.m() == 1 || problem.n() == 1;
    if (is_vector)
      thin::launch_gemv(space, problem, SIZE_MAX);
    return is_vector;
  }
  if constexpr (thin::has_axpy<T>)
    if (path == "axpy") {
      if (thin::fits_axpy(problem))
        thin::launch_axpy(space, problem);
      return thin::fits_axpy(problem);
    }
  if constexpr (detail::cuda::has_mma_streaming<T>)
    if (path == "streaming_dmma") {
      auto const layout = detail::cuda::mma_streaming_layout(
          detail::SignatureOf<T>::type, detail::streaming::request_for(problem, SIZE_MAX),
          detail::cuda::describe(space.cuda_device()));
      if (layout)
        detail::cuda::run_streaming(problem, *layout, {space.cuda_stream(), space.cuda_device()});
      return layout.has_value();
    }
  if constexpr (!detail::is_narrow<T>)
    if (auto const layout = thin::streaming_layout(space, problem, SIZE_MAX)) {
      thin::launch_streaming(space, problem, *layout);
      return true;
    }
  return false;
}

/// Returns the plan that ran, which a guard may have changed.
template <class T>
Plan run_tiled(Kokkos::Cuda const &space, detail::Problem<T> const &problem, Plan plan) {
  Options reporting{Kernel::split};
  reporting.plan = &plan;
  return detail::with_fallback_report(space, reporting, [&](Options const &options) {
    detail::cuda::execute(problem, plan, {space.cuda_stream(), space.cuda_device()},
                          static_cast<detail::FallbackReport *>(options.plan));
    return plan;
  });
}

template <class T>
Plan multiply(Kokkos::Cuda const &space, detail::Problem<T> const &problem, Method const &method) {
  if (!method.forced)
    return detail::multiply(space, problem, method.options);
  // The prologue keeps a Hermitian diagonal real, so it must run around the plan.
  auto const scale = [&](auto const &part) { detail::scale(space, part); };
  return detail::with_prologue(problem, scale, [&](detail::Problem<T> const &product) {
    if (method.forced->tile > 0)
      return run_tiled(space, product, *method.forced);
    if (!run_thin(space, product, method.forced->path))
      detail::multiply(space, product, {});
    return *method.forced;
  });
}

bool is_offered(Kokkos::Cuda const &space, Plan const &plan, ScalarType type) {
  if (plan.tile == 0) // a path for thin products
    return plan.path != "streaming_dmma" ||
           detail::from_ampere.contains(detail::SpaceTraits<Kokkos::Cuda>::capability(space));
  constexpr Index large = 4096;
  detail::cuda::Request request{type, large, large, large};
  request.accuracy = detail::Accuracy::bounded;
  auto const plans = detail::cuda::candidates(request, detail::cuda::describe(space.cuda_device()));
  return std::any_of(plans.begin(), plans.end(), [&](auto const &candidate) {
    return candidate.plan.path == plan.path && candidate.plan.tile == plan.tile;
  });
}
#endif

template <class Space, class T>
Outcome<T> run_on(Space const &space, Method const &method, Call<T> const &call) {
  auto const a_storage = upload<Space>(call.a.storage);
  auto const b_storage = upload<Space>(call.b.storage);
  auto const c_storage = upload<Space>(call.c.storage);
  detail::Problem<T> problem = call.problem(a_storage.data(), b_storage.data(), c_storage.data());
  if (call.aliasing == Aliasing::b_is_a)
    problem.b = problem.a.transposed();
  else if (call.aliasing == Aliasing::none_but_symmetric)
    problem.coverage = {detail::Structure::symmetric, call.fill};
  Outcome<T> outcome{call.c, multiply(space, problem, method)};
  Kokkos::deep_copy(HostSpan<OutputOf<T>>(outcome.c.storage.data(), outcome.c.storage.size()),
                    c_storage);
  return outcome;
}

template <class Space, class T>
void run_on(Space const &space, Method const &method, BatchedCall<T> const &batch,
            Packed<OutputOf<T>> &c) {
  auto const a_storage = upload<Space>(batch.a.storage);
  auto const b_storage = upload<Space>(batch.b.storage);
  auto const c_storage = upload<Space>(c.storage);
  multiply(space, batch.problem(a_storage.data(), b_storage.data(), c_storage.data()), method);
  Kokkos::deep_copy(HostSpan<OutputOf<T>>(c.storage.data(), c.storage.size()), c_storage);
}

} // namespace

std::vector<std::string> spaces() { return built_space_names(); }

bool is_host(std::string const &space) {
  bool found = false;
  detail::BuiltSpaces::for_each([&](auto tag) {
    using Space = typename decltype(tag)::type;
    found = found || (space == Space::name() && detail::is_host_space<Space>);
  });
  return found;
}

std::string obstacle(Method const &method, ScalarType type) {
#ifdef KOKKOS_ENABLE_CUDA
  if (method.forced)
    return is_offered(Kokkos::Cuda(), *method.forced, type) ? "" : "this GPU has no such path";
#endif
  int capability = 0;
  with_space(method.space, [&](auto space) {
    capability = detail::SpaceTraits<decltype(space)>::capability(space);
  });
  return detail::obstacle(method.options.kernel, type, capability);
}

template <class T>
Outcome<T> run(Method const &method, Call<T> const &call) {
  Outcome<T> outcome;
  with_space(method.space, [&](auto space) { outcome = run_on(space, method, call); });
  return outcome;
}

template <class T>
Packed<OutputOf<T>> run(Method const &method, BatchedCall<T> const &batch) {
  Packed<OutputOf<T>> c = batch.c;
  with_space(method.space, [&](auto space) { run_on(space, method, batch, c); });
  return c;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Outcome<T> run(Method const &, Call<T> const &);                                        \
  template Packed<OutputOf<T>> run(Method const &, BatchedCall<T> const &);
// NOLINTEND(bugprone-macro-parentheses)
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::test
