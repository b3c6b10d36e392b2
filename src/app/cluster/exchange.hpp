#pragma once

// Records on their way between ranks. Every rank calls each of these.

#include <app/cluster/rank_group.hpp>
#include <app/results/records.hpp>
#include <app/study/sweep.hpp>

namespace tilemul::app {

/// Everyone's on the first rank, and none on the others.
Cases gather(RankGroup &group, CaseRecord const &mine);
Samples gather(RankGroup &group, Sample const &mine);

/// Deals out the first rank's cases: it keeps them all, and each other rank gets its own.
Cases scatter(RankGroup &group, Cases const &cases);

/// Throws InputError on a rank whose cases are not the first's, threads aside.
void require_same_plan(RankGroup &group, std::vector<PlannedCase> const &plan);

} // namespace tilemul::app
