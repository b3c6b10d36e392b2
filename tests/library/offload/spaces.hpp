#pragma once

// The part of the offload tests that meets Kokkos.

#include <library/support/call.hpp>

#include <tilemul/offload/trace.hpp>

#include <set>
#include <string>

namespace tilemul::test {

/// As Kokkos names them.
std::vector<std::string> space_names();

/// The C that the public function leaves, given the call's matrices as LayoutStride Views.
template <class T>
Matrix<T> offload(std::string const &space, Call<T> const &call, OffloadOptions options);

detail::offload::Trace trace_offload(std::string const &space, Call<double> const &call,
                                     OffloadOptions const &options);

/// The names of memory spaces, as Kokkos Tools report them.
struct Handed {
  std::string expected; // the execution space's own
  std::set<std::string> found;
};

/// Offloads the call with no kernel, and notes where the matrices for each launch lie.
Handed memory_handed_to_kernels(std::string const &space, Call<double> const &call,
                                std::size_t budget);

/// Ones of 3×4 and 4×2, then of 3×4 alone, in Views of different layouts and with no
/// space named. Returns a corner of each product.
std::pair<int, int> offload_ones_by_default();

/// Starts to count, through Kokkos Tools, the bytes that the offload path holds.
void watch_memory();
std::int64_t bytes_held();
int allocations();

void finalize_kokkos();

} // namespace tilemul::test
