#include <tilemul/cpu/shares.hpp>

#include <algorithm>

namespace tilemul::detail::cpu {

constexpr auto relaxed = std::memory_order_relaxed; // the end of a launch orders the results

Shares::Shares(int workers, Index length, Pace pace)
    : count_(std::min<Index>(workers, max_queues)), pace_(pace) {
  if (workers == 1)
    pace_.parts = 1;
  for (Index q = 0; q < count_; ++q) {
    queues_[q].next.store(length * q / count_, relaxed);
    queues_[q].end = length * (q + 1) / count_;
    queues_[q].helpers.store(0, relaxed);
  }
}

void Shares::work(Index worker, FunctionRef<Range> task) {
  for (Queue *queue = &queues_[worker % count_]; queue; queue = join_the_fullest(worker))
    for (Range stretch = take(*queue); !stretch.empty(); stretch = take(*queue))
      task(stretch);
}

Range Shares::take(Queue &queue) const {
  for (Index begin = queue.next.load(relaxed); begin < queue.end;) {
    Index const cut = begin + std::max((queue.end - begin) / pace_.parts, pace_.shortest);
    Range const stretch{begin, queue.end - cut < pace_.shortest ? queue.end : cut};
    if (queue.next.compare_exchange_weak(begin, stretch.end, relaxed))
      return stretch;
  }
  return {queue.end, queue.end};
}

/// Null if none is worth it. Of equals the nearest wins, which keeps helpers apart.
Shares::Queue *Shares::join_the_fullest(Index worker) {
  Queue *fullest = nullptr;
  Index most = pace_.worth_helping - 1;
  for (Index turn = 1; turn < count_; ++turn) {
    Queue &queue = queues_[(worker + turn) % count_];
    Index const left_each =
        ceil_div(queue.end - queue.next.load(relaxed), 1 + queue.helpers.load(relaxed));
    if (left_each > most) {
      most = left_each;
      fullest = &queue;
    }
  }
  if (fullest)
    fullest->helpers.fetch_add(1, relaxed);
  return fullest;
}

void share_out(Team const &team, int workers, Index count, Task task) {
  if (count <= workers)
    return on_each_worker(team, static_cast<int>(count), task);
  Shares shares(workers, count, {6, 1, 1});
  on_each_worker(team, workers, [&](Index worker) {
    shares.work(worker, [&](Range items) {
      for (Index item = items.begin; item < items.end; ++item)
        task(item);
    });
  });
}

} // namespace tilemul::detail::cpu
