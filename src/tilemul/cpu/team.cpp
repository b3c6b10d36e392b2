#include <tilemul/cpu/team.hpp>

#include <tilemul/cpu/microkernels.hpp>

#include <algorithm>
#include <array>
#include <atomic>

namespace tilemul::detail::cpu {
namespace {

struct alignas(cache_line_bytes) Queue {
  std::atomic<Index> next;
  Index end;
};

constexpr Index max_queues = 128; // further workers start on a queue together

} // namespace

void share_out(Team const &team, int workers, Index count, Task task) {
  workers = static_cast<int>(std::min<Index>(workers, count));
  if (workers <= 1) {
    for (Index item = 0; item < count; ++item)
      task(item);
    return;
  }
  if (workers == count)
    return team.launch(workers, task);

  std::array<Queue, max_queues> queues;
  Index const used = std::min<Index>(workers, max_queues);
  for (Index q = 0; q < used; ++q) {
    queues[q].next.store(count * q / used, std::memory_order_relaxed);
    queues[q].end = count * (q + 1) / used;
  }
  team.launch(workers, [&](Index worker) {
    for (Index turn = 0; turn < used; ++turn) {
      Queue &queue = queues[(worker + turn) % used];
      // Looking first leaves an empty queue's cache line shared.
      while (queue.next.load(std::memory_order_relaxed) < queue.end)
        if (Index const item = queue.next.fetch_add(1, std::memory_order_relaxed); item < queue.end)
          task(item);
    }
  });
}

} // namespace tilemul::detail::cpu
