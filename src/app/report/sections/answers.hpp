#pragma once

// What a run says in the end: which case is best, and whether the hardware is as fast as it should
// be.

#include <app/report/render/table.hpp>
#include <app/report/sections/selection.hpp>

namespace tilemul::app {

/// The winner of each problem that has several cases. Notes say where the winner changes.
Table winners_table(Selection const &cases);

/// The fastest case of each problem and backend, beside its ceiling.
Table ceilings_table(Selection const &cases);

/// For each problem and backend, a line such as "BEST op=gemm type=f64 m=64 ... gflops=12.3456".
std::vector<std::string> best_lines(Selection const &cases);

/// A sentence for each problem, backend and rank that does not meet the run's requirements.
std::vector<std::string> shortfalls_of(Run const &run);

} // namespace tilemul::app
