#pragma once

// Gives each rank a GPU and cores of its own, and says where that failed.

#include <app/cluster/rank_group.hpp>
#include <app/results/records.hpp>

namespace tilemul::app {

/// Runs `job` on every rank, each in its place. Kokkos must start inside it.
ExitCode on_every_rank(std::vector<std::string> const &kokkos_flags, double timeout,
                       std::function<ExitCode(RankGroup &)> const &body);

struct RankInfo {
  RunRecord machine;
  std::vector<std::string> cores;
};

/// Rank 0's record with the hosts and warnings of all, and warnings of what ranks share or
/// do not have in common.
RunRecord merge_ranks(std::vector<RankInfo> const &infos);

/// Every rank calls it. The first gets merge_members of them all.
RunRecord describe_job(RankGroup &group, RunRecord const &mine);

} // namespace tilemul::app
