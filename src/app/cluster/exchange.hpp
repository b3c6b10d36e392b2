#pragma once

// Collective operations on records: every rank must call each of these.

#include <app/cluster/rank_group.hpp>
#include <app/results/records.hpp>
#include <app/study/sweep.hpp>

namespace tilemul::app {

/// Returns the records of all ranks on rank 0, and nothing on the others.
Cases gather(RankGroup &group, CaseRecord const &mine);
Samples gather(RankGroup &group, Sample const &mine);

/// Sends each rank its own among rank 0's cases. Rank 0 keeps them all.
Cases scatter(RankGroup &group, Cases const &cases);

/// Throws InputError on a rank whose cases differ from rank 0's in more than thread counts.
void require_same_plan(RankGroup &group, std::vector<PlannedCase> const &plan);

} // namespace tilemul::app
