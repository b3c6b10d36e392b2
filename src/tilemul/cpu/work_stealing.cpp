#include <tilemul/cpu/work_stealing.hpp>

#include <algorithm>
#include <new>

namespace tilemul::detail::cpu {

constexpr auto relaxed = std::memory_order_relaxed; // the end of a launch orders the results

WorkStealingQueue::WorkStealingQueue(int workers, Index length, ChunkPolicy policy)
    : many_queues_(workers > int(few_queues_.size()) ? new (std::nothrow) Queue[workers] : nullptr),
      queues_(many_queues_ ? many_queues_.get() : few_queues_.data()),
      count_(many_queues_ ? workers : std::min<Index>(workers, few_queues_.size())),
      policy_(policy) {
  if (workers == 1)
    policy_.divisor = 1;
  for (Index q = 0; q < count_; ++q) {
    queues_[q].next.store(length * q / count_, relaxed);
    queues_[q].end = length * (q + 1) / count_;
    queues_[q].thieves.store(0, relaxed);
  }
}

void WorkStealingQueue::run(Index worker, FunctionRef<Range> task) {
  for (Queue *queue = &queues_[worker % count_]; queue; queue = choose_victim(worker))
    for (Range chunk = take(*queue); !chunk.empty(); chunk = take(*queue))
      task(chunk);
}

Range WorkStealingQueue::take(Queue &queue) const {
  for (Index begin = queue.next.load(relaxed); begin < queue.end;) {
    Index const stop = begin + std::max((queue.end - begin) / policy_.divisor, policy_.min_chunk);
    Range const chunk{begin, queue.end - stop < policy_.min_chunk ? queue.end : stop};
    if (queue.next.compare_exchange_weak(begin, chunk.end, relaxed))
      return chunk;
  }
  return {queue.end, queue.end};
}

/// The queue with the most work left per worker, or null if none has enough to steal. A tie goes
/// to the next queue after the thief's own, so that thieves spread over different victims.
WorkStealingQueue::Queue *WorkStealingQueue::choose_victim(Index worker) {
  Queue *fullest = nullptr;
  Index most = policy_.min_to_steal - 1;
  for (Index turn = 1; turn < count_; ++turn) {
    Queue &queue = queues_[(worker + turn) % count_];
    Index const left_each =
        ceil_div(queue.end - queue.next.load(relaxed), 1 + queue.thieves.load(relaxed));
    if (left_each > most) {
      most = left_each;
      fullest = &queue;
    }
  }
  if (fullest)
    fullest->thieves.fetch_add(1, relaxed);
  return fullest;
}

void parallel_for_each(Team const &team, int workers, Index count, Task task) {
  if (count <= workers)
    return on_each_worker(team, static_cast<int>(count), task);
  WorkStealingQueue queue(workers, count, {ChunkPolicy::default_divisor, 1, 1});
  on_each_worker(team, workers, [&](Index worker) {
    queue.run(worker, [&](Range items) {
      for (Index item = items.begin; item < items.end; ++item)
        task(item);
    });
  });
}

} // namespace tilemul::detail::cpu
