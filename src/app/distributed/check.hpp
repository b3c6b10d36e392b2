#pragma once

// Validates a distributed product in a few passes over the matrices.
//
// With random weights x, a wrong entry shows in its row of C·x − A·(B·x), where
// rounding errors mostly cancel. The rows that stand out most are then computed
// again and judged entry by entry, so the checksum needs no limit of its own.

#include <app/distributed/matrix.hpp>

#include <cstdint>
#include <string>

namespace tilemul::app::distributed {

enum class Data {
  generated,  // rounding errors are random, so the tighter limit applies
  from_files, // only the textbook bound is sound
};

/// The worst errors in the rows that were computed again. It is the same on all ranks.
struct WorstErrors {
  double error_ratio = 0; // at most 1 passes
  double max_abs_error = 0;
  std::string worst; // the entry with that ratio, and the rank that holds it
  std::string doubt; // why passing would be inconclusive, if it would
};

template <class T>
WorstErrors check_product(Operand<T> const &a, Operand<T> const &b, Matrix<T> const &c, Data data,
                          std::uint64_t seed);

} // namespace tilemul::app::distributed
