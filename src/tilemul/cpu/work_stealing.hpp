#pragma once

// Threads are seldom equally fast: some share a core, and some lose theirs for a while.
// So each starts on an equal part of the work, and then steals from those that have most left.

#include <tilemul/cpu/microkernels.hpp>
#include <tilemul/cpu/range.hpp>
#include <tilemul/cpu/team.hpp>

#include <array>
#include <atomic>
#include <memory>

namespace tilemul::detail::cpu {

/// Chunks shrink as in OpenMP's guided schedule: each is 1/divisor of what its queue has left.
struct ChunkPolicy {
  static constexpr Index default_divisor = 6;

  Index divisor;
  Index min_chunk;
  Index min_to_steal; // a queue with less than this left per worker finishes sooner unaided
};

/// Hands out the indices from 0 to `length` in chunks. No worker ever waits for another.
class WorkStealingQueue {
public:
  WorkStealingQueue(int workers, Index length, ChunkPolicy policy);

  /// Calls `task` with each chunk that this worker gets. Every worker must call it once.
  void run(Index worker, FunctionRef<Range> task);

private:
  /// What is left of one worker's part. Its owner and thieves all take from the front.
  struct alignas(cache_line_bytes) Queue {
    std::atomic<Index> next;
    Index end;
    std::atomic<int> thieves;
  };

  Range take(Queue &queue) const;
  Queue *choose_victim(Index worker);

  // The caller's stack may be small, so a large team's queues are on the heap. If that has no
  // room, several workers start on the same queue.
  std::array<Queue, 32> few_queues_;
  std::unique_ptr<Queue[]> many_queues_;
  Queue *queues_;
  Index count_;
  ChunkPolicy policy_;
};

/// Runs task(0) to task(count − 1), each on one of the workers, with work stealing.
void parallel_for_each(Team const &team, int workers, Index count, Task task);

} // namespace tilemul::detail::cpu
