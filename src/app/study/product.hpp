#pragma once

// The call that a case times.

#include <app/study/operands.hpp>
#include <app/study/records.hpp>
#include <app/study/sampling.hpp>
#include <app/study/stopwatch.hpp>

#include <array>

namespace tilemul::app {

template <class T>
class Product {
public:
  /// With transfers the operands are in host memory, otherwise in the backend's.
  Product(Backend &backend, Case const &what, Operands<T> const &operands)
      : backend_(backend), on_(backend.on<T>()), what_(what), options_(what.options()),
        is_baseline_(what.is_baseline()), operands_(operands), problem_(operands.problem()) {}

  double predict(Sampling const &sampling) {
    std::optional<Operands<T>> resident;
    if (what_.transfers)
      resident.emplace(backend_, what_.input, what_.storage).upload_factors(backend_, operands_);
    Operands<T> const &operands = resident ? *resident : operands_;
    bool const needs_packing = is_baseline_ && what_.storage.layout != Layout::strided;
    return predict_call(what_.input.shape, sampling, [&](Shape const &part) {
      multiply(needs_packing ? operands.packed(part) : operands.corner(part));
    });
  }

  /// The first call at full size also sees which path KokkosBlas takes.
  void operator()() {
    if (what_.transfers)
      round_trip();
    else
      multiply_whole(problem_);
  }

  Plan const &plan() const { return plan_; }

  void forget_phases() { phases_ = {}; }

  void record_phases(CaseRecord &record) const {
    if (!what_.transfers)
      return;
    record.allocate_seconds = summarize(phases_.allocate).median;
    record.upload_seconds = summarize(phases_.upload).median;
    record.kernel_seconds = summarize(phases_.kernel).median;
    record.download_seconds = summarize(phases_.download).median;
  }

private:
  void multiply(Problem<T> const &problem) {
    if (is_baseline_)
      on_.kokkosblas(problem, operands_.view_layout());
    else
      plan_ = on_.multiply(problem, options_);
  }

  void multiply_whole(Problem<T> const &problem) {
    if (is_baseline_ && plan_.path.empty())
      plan_.path = on_.kokkosblas_path(problem, operands_.view_layout());
    else
      multiply(problem);
  }

  /// Allocate, copy, multiply, copy and free, one after another.
  void round_trip() {
    std::optional<Operands<T>> device;
    double const allocate =
        seconds_of([&] { device.emplace(backend_, what_.input, what_.storage); });
    phases_.upload.push_back(seconds_of([&] { device->upload_factors(backend_, operands_); }));
    phases_.kernel.push_back(seconds_of([&] { multiply_whole(device->problem()); }));
    phases_.download.push_back(seconds_of([&] { device->download_product(backend_, operands_); }));
    phases_.allocate.push_back(allocate + seconds_of([&] { device.reset(); }));
  }

  struct Phases {
    std::vector<double> allocate;
    std::vector<double> upload;
    std::vector<double> kernel;
    std::vector<double> download;
  };

  Backend &backend_;
  Operations<T> &on_;
  Case const &what_;
  Options options_;
  bool is_baseline_;
  Operands<T> const &operands_;
  Problem<T> problem_;
  Plan plan_;
  Phases phases_;
};

} // namespace tilemul::app
