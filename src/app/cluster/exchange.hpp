#pragma once

// Records on their way between ranks. Every rank calls each of these.

#include <app/cluster/world.hpp>
#include <app/results/records.hpp>
#include <app/study/sweep.hpp>

namespace tilemul::app {

/// Everyone's on the first rank, and none on the others.
Cases gather(World &world, CaseRecord const &mine);
Samples gather(World &world, Sample const &mine);

/// Deals out the first rank's cases: it keeps them all, and each other rank gets its own.
Cases deal(World &world, Cases const &cases);

/// Throws InputError on a rank whose cases are not the first's, threads aside.
void require_same_plan(World &world, std::vector<PlannedCase> const &plan);

} // namespace tilemul::app
