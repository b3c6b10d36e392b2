#pragma once

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/team.hpp>

#include <string_view>

namespace tilemul::blas {

/// Whether the GPU, with the copies to it and back, would beat the team.
template <class T>
bool is_worth_offloading(detail::Problem<T> const &problem, detail::cpu::Team const &team) {
  auto const m = static_cast<double>(problem.m());
  auto const n = static_cast<double>(problem.n());
  auto const k = static_cast<double>(problem.k());
  constexpr double least_work = 1 << 30;
  constexpr int parts = detail::Parts<T>::count;
  double const work = parts * parts * m * n * k; // in real multiply-adds
  if (work < least_work)
    return false;
  // A core does about this many multiply-adds while one real number crosses the bus.
  constexpr double copy_cost = 24;
  return work >= copy_cost * team.size() * parts * (m * k + k * n + m * n);
}

/// Returns the kernel's path, or nothing if the product is left for the CPU: in
/// a build or on a node without a GPU, in a forked child, and at exit.
template <class T>
std::string_view multiply_on_gpu(detail::Problem<T> const &problem, Kernel kernel);

} // namespace tilemul::blas
