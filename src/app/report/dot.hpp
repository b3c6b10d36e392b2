#pragma once

// The task graph that ran, for Graphviz.

#include <app/results/records.hpp>
#include <app/support/locked_file.hpp>
#include <tilemul/offload/trace.hpp>

namespace tilemul::app {

/// Holds one graph: of the largest product so far, by its fastest kernel.
class GraphFile {
public:
  GraphFile(std::string const &path, RunRecord run) : file_(path), run_(std::move(run)) {}

  void offer(CaseRecord const &record, detail::offload::Trace const &trace);
  bool is_written() const { return best_.has_value(); }

private:
  LockedFile file_;
  RunRecord run_;
  std::optional<std::pair<double, double>> best_; // operations and rate
};

} // namespace tilemul::app
