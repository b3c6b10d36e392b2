#include <library/support/backends.hpp>

#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/spaces.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/planner.hpp>
#endif

#include <algorithm>
#include <stdexcept>

namespace tilemul::test {
namespace {

template <class Function>
auto with_space(std::string const &name, Function const &function) {
#define TILEMUL_TRY_SPACE(Space, unused)                                                           \
  if (name == Space::name())                                                                       \
    return function(Space());
  TILEMUL_FOR_EACH_SPACE(TILEMUL_TRY_SPACE, 0)
  throw std::logic_error("no execution space " + name);
}

template <class T>
using HostSpan = Kokkos::View<T *, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Space, class T>
auto upload(Matrix<T> const &matrix) {
  Kokkos::View<T *, typename Space::memory_space> copy(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "storage"), matrix.storage.size());
  Kokkos::deep_copy(copy, HostSpan<T const>(matrix.storage.data(), matrix.storage.size()));
  return copy;
}

template <class Space, class T>
detail::Plan multiply(Space const &space, detail::Problem<T> const &problem, Method const &method) {
  return detail::multiply(space, problem, method.options);
}

template <class T, class Space>
std::string obstacle_on(Space const &space, Method const &method) {
  return std::string(detail::obstacle<Space, T>(space, method.options.kernel));
}

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
detail::Plan multiply(Kokkos::Cuda const &space, detail::Problem<T> const &problem,
                      Method const &method) {
  if (!method.forced)
    return detail::multiply(space, problem, method.options);
  detail::cuda::execute(problem, *method.forced, {space.cuda_stream(), space.cuda_device()});
  return *method.forced;
}

template <class T>
std::string obstacle_on(Kokkos::Cuda const &space, Method const &method) {
  if (!method.forced)
    return std::string(detail::obstacle<Kokkos::Cuda, T>(space, method.options.kernel));
  constexpr Index large = 4096;
  auto const plans =
      detail::cuda::candidates({detail::cuda::kind_of<T>, large, large, large, false, true, true},
                               detail::cuda::describe(space.cuda_device()));
  bool const offered = std::any_of(plans.begin(), plans.end(), [&](auto const &candidate) {
    return candidate.plan.path == method.forced->path && candidate.plan.tile == method.forced->tile;
  });
  return offered ? "" : "this GPU has no such path";
}
#endif

template <class Space, class T>
Outcome<T> run_on(Space const &space, Method const &method, Call<T> const &call) {
  auto const a_storage = upload<Space>(call.a);
  auto const b_storage = upload<Space>(call.b);
  auto const c_storage = upload<Space>(call.c);
  auto const a = call.a.within(a_storage.data()).as_const();
  auto const c = call.c.within(c_storage.data());
  detail::Problem<T> const problem =
      call.op == Op::aat
          ? detail::aat_problem(call.mode_a, call.alpha, a, call.beta, c, call.fill)
          : detail::gemm_problem(call.mode_a, call.mode_b, call.alpha, a,
                                 call.b.within(b_storage.data()).as_const(), call.beta, c);
  Outcome<T> outcome{call.c, multiply(space, problem, method)};
  Kokkos::deep_copy(HostSpan<T>(outcome.c.storage.data(), outcome.c.storage.size()), c_storage);
  return outcome;
}

} // namespace

std::vector<std::string> spaces() {
#define TILEMUL_NAME_SPACE(Space, unused) Space::name(),
  return {TILEMUL_FOR_EACH_SPACE(TILEMUL_NAME_SPACE, 0)};
}

template <class T>
std::string obstacle(Method const &method) {
  return with_space(method.space, [&](auto space) { return obstacle_on<T>(space, method); });
}

template <class T>
Outcome<T> run(Method const &method, Call<T> const &call) {
  return with_space(method.space, [&](auto space) { return run_on(space, method, call); });
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template std::string obstacle<T>(Method const &);                                                \
  template Outcome<T> run(Method const &, Call<T> const &);
TILEMUL_INSTANTIATE(float)
TILEMUL_INSTANTIATE(double)
TILEMUL_INSTANTIATE(std::uint32_t)

} // namespace tilemul::test
