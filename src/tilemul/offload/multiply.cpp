// The one file of the offload path that meets Kokkos.

#include <tilemul/detail/offload.hpp>

#include <tilemul/core/check.hpp>
#include <tilemul/core/errors.hpp>
#include <tilemul/core/kernel_names.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/offload/host_device.hpp>
#include <tilemul/offload/run.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/offload/cuda_device.hpp>
#endif

#include <list>
#include <mutex>

namespace tilemul::detail::offload {
namespace {

template <class Space>
struct DeviceFor {
  using Type = HostDevice<Space>;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct DeviceFor<Kokkos::Cuda> {
  using Type = CudaDevice;
};
#endif

/// The resources that no call is using. There are as many as calls have run at once.
template <class Space>
class Shelf {
public:
  using Resources = typename DeviceFor<Space>::Type::Resources;
  using Loan = std::list<Resources>; // of one

  /// Never destroyed, because Kokkos may be finalized from an exit handler.
  static Shelf &instance() {
    static auto *const shelf = new Shelf;
    return *shelf;
  }

  Loan borrow(Space const &space) {
    std::lock_guard<std::mutex> const lock(mutex_);
    Loan loan;
    for (auto each = idle_.begin(); each != idle_.end(); ++each)
      if (each->serves(space)) {
        loan.splice(loan.end(), idle_, each);
        return loan;
      }
    loan.emplace_back(space);
    return loan;
  }

  void give_back(Loan &loan) {
    std::lock_guard<std::mutex> const lock(mutex_);
    idle_.splice(idle_.begin(), loan);
  }

private:
  Shelf() {
    Kokkos::push_finalize_hook([this] { idle_.clear(); });
  }

  std::mutex mutex_;
  Loan idle_;
};

template <class Space, class T>
Plan run_on(Space const &space, typename Shelf<Space>::Resources &resources,
            Problem<T> const &problem, OffloadOptions const &options, Trace *trace) {
  typename DeviceFor<Space>::Type device(space, resources, trace != nullptr);
  Launcher<T> const launch = [&](Problem<T> const &tiles, std::size_t workspace) {
    Options for_tiles = static_cast<Options const &>(options);
    for_tiles.fill = tiles.coverage.fill;
    return device.launch(tiles, for_tiles, workspace);
  };
  std::size_t const budget =
      options.device_memory > 0 ? options.device_memory : device.default_budget();
  return run(device, launch, problem, budget, Tuning{}, trace);
}

} // namespace

template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, OffloadOptions const &options,
              Trace *trace) {
  check(problem, options);
  if (std::string_view const reason = obstacle<Space, T>(space, options.kernel); !reason.empty())
    reject("kernel ", detail::name(options.kernel), " cannot run on ", Space::name(), ": ", reason);

  ScopedRegion const region(problem.coverage.symmetric ? "tilemul::offload_aat"
                                                       : "tilemul::offload_gemm");
  space.fence(); // earlier work may be writing the matrices
  // A call that throws does not give its resources back, which frees them.
  typename Shelf<Space>::Loan loan = Shelf<Space>::instance().borrow(space);
  Plan const plan = run_on(space, loan.front(), problem, options, trace);
  Shelf<Space>::instance().give_back(loan);
  return plan;
}

#define TILEMUL_INSTANTIATE(Space, T)                                                              \
  template Plan multiply(Space const &, Problem<T> const &, OffloadOptions const &, Trace *);
TILEMUL_FOR_EACH_SPACE_AND_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::offload
