#pragma once

#include <library/support/call.hpp>

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/team.hpp>

#include <thread>

namespace tilemul::test {

/// The call as kernels get it, writing to `c`.
template <class T>
detail::Problem<T> problem_of(Call<T> const &call, Matrix<T> &c) {
  detail::Problem<T> const problem = call.writing_to(c);
  return problem.c.is_row_major() ? problem : problem.transposed();
}

/// Any number of threads, whatever the machine has.
class ThreadTeam final : public detail::cpu::Team {
public:
  explicit ThreadTeam(int size) : size_(size) {}

  int size() const override { return size_; }

  void launch(int workers, detail::cpu::Task task) const override {
    std::vector<std::thread> threads;
    threads.reserve(workers);
    for (int worker = 0; worker < workers; ++worker)
      threads.emplace_back(task, worker);
    for (std::thread &thread : threads)
      thread.join();
  }

private:
  int size_;
};

} // namespace tilemul::test
