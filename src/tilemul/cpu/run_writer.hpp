#pragma once

#include <tilemul/cpu/microkernels.hpp>

#include <algorithm>
#include <cstring>

namespace tilemul::detail::cpu {

/// Writes sums from a buffer to a contiguous stretch of C, one run after another.
template <class T>
class RunWriter {
public:
  /// The spare entries that the buffer needs before a run's sums.
  static constexpr Index headroom = cache_line_bytes / sizeof(T);

  /// If it streams, beta must be 0, C must be aligned to its entries, and the first run of a
  /// stretch must be the last too, or be at least a cache line long.
  RunWriter(Microkernels<T> const &kernels, T alpha, bool streams)
      : kernels_(kernels), alpha_(alpha), streams_(streams) {}

  struct Run {
    Index count;
    T *sums;
    T *c;
    bool is_first; // of its stretch
    bool is_last;
  };

  bool streams() const { return streams_; }

  /// c = alpha·sums + beta·c. A streaming store pays only if it fills a cache line, so the sums
  /// after the last whole line wait in the headroom for the next run.
  void write(Run const &run, T beta, T const *next_c) const {
    auto const write_part = [&](Index begin, Index end, bool streams) {
      if (begin < end)
        kernels_.write_run({end - begin, alpha_, beta, run.sums + begin, run.c + begin,
                            streams_ ? nullptr : next_c, streams});
    };
    if (!streams_)
      return write_part(0, run.count, false);
    constexpr Index line = headroom;
    auto const into_line =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(run.c) % cache_line_bytes / sizeof(T));
    Index const begin = run.is_first ? std::min(run.count, (line - into_line) % line) : -into_line;
    Index const end = begin + (run.count - begin) / line * line;
    write_part(0, begin, false);
    write_part(begin, end, true);
    if (run.is_last)
      write_part(end, run.count, false);
    else
      std::memmove(run.sums - line, run.sums + run.count - line, cache_line_bytes);
  }

  /// Makes what was written visible to other threads.
  void finish() const {
    if (streams_)
      kernels_.store_fence();
  }

private:
  Microkernels<T> const &kernels_;
  T alpha_;
  bool streams_;
};

} // namespace tilemul::detail::cpu
