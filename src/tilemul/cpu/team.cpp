#include <tilemul/cpu/team.hpp>

#include <tilemul/cpu/microkernels.hpp>

#include <algorithm>
#include <array>
#include <atomic>

namespace tilemul::detail::cpu {
namespace {

/// What is left of one worker's share.
struct alignas(cache_line_bytes) Queue {
  std::atomic<Index> next;
  Index end;

  Range take(Pace pace) {
    for (Index begin = next.load(std::memory_order_relaxed); begin < end;) {
      Index const cut = begin + std::max((end - begin) / pace.parts, pace.shortest);
      Range const stretch{begin, end - cut < pace.shortest ? end : cut};
      if (next.compare_exchange_weak(begin, stretch.end, std::memory_order_relaxed))
        return stretch;
    }
    return {end, end};
  }
};

constexpr Index max_queues = 256; // further workers start on a queue together

} // namespace

void share_stretches(Team const &team, int workers, Index length, Pace pace, StretchTask task) {
  if (workers <= 1)
    return task(0, {0, length});
  if (length / workers < 2 * pace.shortest) // no share would be cut
    return team.launch(workers, [&](Index worker) {
      task(worker, {length * worker / workers, length * (worker + 1) / workers});
    });

  std::array<Queue, max_queues> queues;
  Index const used = std::min<Index>(workers, max_queues);
  for (Index q = 0; q < used; ++q) {
    queues[q].next.store(length * q / used, std::memory_order_relaxed);
    queues[q].end = length * (q + 1) / used;
  }
  team.launch(workers, [&](Index worker) {
    for (Index turn = 0; turn < used; ++turn) {
      Queue &queue = queues[(worker + turn) % used];
      for (Range stretch = queue.take(pace); !stretch.empty(); stretch = queue.take(pace))
        task(worker, stretch);
    }
  });
}

void share_out(Team const &team, int workers, Index count, Task task) {
  share_stretches(team, static_cast<int>(std::min<Index>(workers, count)), count, {4, 1},
                  [&](Index /*worker*/, Range items) {
                    for (Index item = items.begin; item < items.end; ++item)
                      task(item);
                  });
}

} // namespace tilemul::detail::cpu
