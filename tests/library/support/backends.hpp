#pragma once

#include <library/support/batch.hpp>
#include <library/support/call.hpp>

#include <tilemul/core/signatures.hpp>
#include <tilemul/plan.hpp>

#include <optional>
#include <string>

namespace tilemul::test {

using detail::ScalarType;

/// What to run a call with.
struct Method {
  std::string space; // as Kokkos names it
  Options options = {};
  /// On Cuda, the plan to run in place of the planner's.
  std::optional<Plan> forced = {};
};

template <class T>
struct Outcome {
  Matrix<OutputOf<T>> c;
  Plan plan;
};

/// The names of the execution spaces in this build.
std::vector<std::string> spaces();

bool is_host(std::string const &space);

/// Why the method cannot run on this machine; empty if it can.
std::string obstacle(Method const &method, ScalarType type);

/// Copies the call's storage to the space, multiplies there, and copies C back.
template <class T>
Outcome<T> run(Method const &method, Call<T> const &call);

template <class T>
Packed<OutputOf<T>> run(Method const &method, BatchedCall<T> const &batch);

} // namespace tilemul::test
