#pragma once

// Collective operations on MPI_COMM_WORLD: every rank must call them, in the same order.

#include <app/support/errors.hpp>
#include <tilemul/core/complex.hpp>

#include <functional>
#include <string>
#include <vector>

namespace tilemul::app::distributed {

int my_rank();
int rank_count();

/// Starts MPI, runs `body` and ends MPI. A failure is printed once, and ends every rank.
ExitCode with_mpi(std::function<ExitCode()> const &body);

/// Runs a step that may fail on some ranks only. If it does, all of them throw the same error.
void collectively(std::function<void()> const &step);

void barrier();
void sum_in_place(std::vector<double> &values);
void sum_in_place(std::vector<detail::Complex<double>> &values);
double max_over_ranks(double value);
double mean_over_ranks(double value);
/// The first of the ranks whose value is the largest.
int rank_of_max(double value);
std::string broadcast(std::string text, int from = 0);

/// The sum over the ranks that share this one's memory.
double sum_over_node(double value);

/// Unless OMP_NUM_THREADS is set, divides CPUs among the ranks that may run on them.
/// Returns this rank's number of threads.
int share_cpus();

} // namespace tilemul::app::distributed
