#pragma once

// Threads are seldom equally fast: some share a core, and some lose theirs for a while.
// So each starts on an equal share of the work, and then helps with the others'.

#include <tilemul/cpu/microkernels.hpp>
#include <tilemul/cpu/range.hpp>
#include <tilemul/cpu/team.hpp>

#include <array>
#include <atomic>

namespace tilemul::detail::cpu {

/// How a share is taken: one of `parts` of what is left at a time, but no less than `shortest`.
struct Pace {
  Index parts;
  Index shortest;
  Index worth_helping; // with less left for each, its workers are done sooner alone
};

/// Hands out the line from 0 to `length` in stretches. No worker ever waits for another.
class Shares {
public:
  Shares(int workers, Index length, Pace pace);

  /// Calls `task` with each stretch that this worker gets. Every worker must call it once.
  void work(Index worker, FunctionRef<Range> task);

private:
  /// What is left of one share.
  struct alignas(cache_line_bytes) Queue {
    std::atomic<Index> next;
    Index end;
    std::atomic<int> helpers;
  };

  static constexpr Index max_queues = 256; // further workers start on a queue together

  Range take(Queue &queue) const;
  Queue *join_the_fullest(Index worker);

  std::array<Queue, max_queues> queues_;
  Index count_;
  Pace pace_;
};

/// Runs task(0) to task(count − 1), each on one of the workers.
void share_out(Team const &team, int workers, Index count, Task task);

} // namespace tilemul::detail::cpu
