#pragma once

// Gives each rank a GPU and cores of its own, and warns where ranks still share them.

#include <app/cluster/rank_group.hpp>
#include <app/results/records.hpp>

namespace tilemul::app {

/// Runs `body` on every rank, after choosing its GPU and cores. Kokkos must start inside it.
ExitCode on_every_rank(std::vector<std::string> const &kokkos_flags, double timeout,
                       std::function<ExitCode(RankGroup &)> const &body);

struct RankInfo {
  RunRecord machine;
  std::vector<std::string> cores;
};

/// Rank 0's record with the hosts and warnings of all, and new warnings if ranks share
/// hardware or have different hardware.
RunRecord merge_ranks(std::vector<RankInfo> const &infos);

/// Every rank calls it. Rank 0 gets merge_ranks of them all.
RunRecord describe_job(RankGroup &group, RunRecord const &mine);

} // namespace tilemul::app
