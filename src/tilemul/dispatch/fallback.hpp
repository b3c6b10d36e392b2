#pragma once

// A guarded kernel, such as split, decides on the GPU which tiles of C the data allows it. This is
// how a caller who asks for the plan learns of that decision.

#include <tilemul/core/errors.hpp>
#include <tilemul/core/fallback_report.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/dispatch/resource_pool.hpp>

#include <new>

namespace tilemul::detail {

/// Room for a report that the space's kernels can write and the host can read.
template <class Space>
class PinnedReport {
public:
  explicit PinnedReport(Space const & /*space*/)
      : memory_(Pinned().allocate(sizeof(FallbackReport))) {}
  ~PinnedReport() { Pinned().deallocate(memory_, sizeof(FallbackReport)); }
  PinnedReport(PinnedReport const &) = delete;
  PinnedReport &operator=(PinnedReport const &) = delete;

  bool serves(Space const & /*space*/) const { return true; }
  FallbackReport *cleared() { return new (memory_) FallbackReport; }

private:
  using Pinned = typename SpaceTraits<Space>::PinnedSpace;
  void *memory_;
};

/// Returns the plan that really ran. `queue` takes the options to use, queues the work on `space`,
/// and returns what it planned. Where that may be overruled, this waits for the work.
template <class Space, class AnyOptions, class Queue>
TILEMUL_ALWAYS_INLINE Plan with_fallback_report(Space const &space, AnyOptions const &options,
                                                Queue const &queue) {
  if constexpr (!is_host_space<Space>)
    if (options.plan != nullptr && row(options.kernel).accuracy == Accuracy::bounded) {
      if (!SpaceTraits<Space>::can_wait(space))
        reject("the plan of ", name(options.kernel),
               " is not known while a graph is being captured: leave Options::plan null");
      auto &pool = ResourcePool<PinnedReport<Space>>::instance();
      auto lease = pool.acquire(space);
      AnyOptions reporting = options;
      reporting.plan = lease.front().cleared();
      Plan const planned = queue(reporting);
      space.fence();
      Plan const ran = reporting.plan->path.empty() ? planned : *reporting.plan;
      pool.release(lease);
      return ran;
    }
  return queue(options);
}

} // namespace tilemul::detail
