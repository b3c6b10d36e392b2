#pragma once

#include <tilemul/cpu/team.hpp>

namespace tilemul::blas {

/// The caller's own OpenMP threads, for the length of one call.
///
/// Kokkos would lend the same threads, but it can be started only once in a
/// process, and that right belongs to the program.
class Threads final : public detail::cpu::Team {
public:
  int size() const override;
  void launch(int workers, detail::cpu::Task task) const override;

  int most_used() const { return most_used_; }

private:
  mutable int most_used_ = 1;
};

} // namespace tilemul::blas
