#pragma once

// The call that a case times.

#include <app/compute/operands.hpp>
#include <app/results/records.hpp>
#include <app/study/sampling.hpp>
#include <app/support/stopwatch.hpp>

#include <stdexcept>

namespace tilemul::app {

/// cuBLAS does not take a baseline of a narrow type.
struct CublasRefusal : std::runtime_error {
  CublasRefusal() : std::runtime_error("cuBLAS does not take this product") {}
};

/// The baseline is KokkosBlas, or cuBLAS if T is narrow.
template <class T>
class TimedCall {
public:
  /// With transfers the operands are in host memory, otherwise in the backend's.
  TimedCall(Backend &backend, Case const &what, Operands<T> const &operands)
      : backend_(backend), operations_(backend.on<T>()),
        what_(what), options_{what.options(), what.device_memory}, is_baseline_(what.is_baseline()),
        operands_(operands), problem_(operands.problem()) {}

  /// Throws CublasRefusal before it predicts a baseline that cannot run.
  double predict(Sampling const &sampling) {
    std::optional<Operands<T>> resident;
    if (what_.transfers && is_baseline_)
      resident.emplace(backend_, what_.input, what_.storage).upload_inputs(backend_, operands_);
    Operands<T> const &operands = resident ? *resident : operands_;
    if (is_baseline_ && detail::is_narrow<T>)
      multiply_whole(operands.problem()); // cuBLAS may take the whole and refuse a corner
    bool const needs_packing = is_baseline_ && !operands.has_strided_views();
    try {
      return predict_call(
          what_.input.shape, what_.input.matrices(), sampling, [&](Shape const &part, Index count) {
            multiply(
                (needs_packing ? operands.packed(part) : operands.corner(part)).slice(0, count));
          });
    } catch (std::invalid_argument const &) {
      multiply(operands.problem()); // so that the error names the user's size, not the part's
      throw;
    }
  }

  void operator()() {
    if (what_.transfers && is_baseline_)
      sequential_round_trip();
    else
      multiply_whole(problem_);
  }

  /// Forgets the phases so far, and says whether to trace the task graph from now on.
  void reset_phases(bool traced) {
    allocate_ = upload_ = kernel_ = download_ = {};
    traced_ = traced;
  }

  Plan const &plan() const { return plan_; }
  Trace const &trace() const { return trace_; }
  bool has_phases() const { return !kernel_.empty(); }

  void record_phases(CaseRecord &record) const {
    if (!has_phases())
      return;
    record.allocate_seconds = summarize(allocate_).median;
    record.upload_seconds = summarize(upload_).median;
    record.kernel_seconds = summarize(kernel_).median;
    record.download_seconds = summarize(download_).median;
  }

private:
  void multiply_baseline(Problem<T> const &problem) {
    if constexpr (detail::is_narrow<T>)
      operations_.cublas(problem);
    else
      operations_.kokkosblas(problem, operands_.view_layout());
  }

  /// Multiplies, and returns the path that the baseline took.
  std::string_view baseline_path(Problem<T> const &problem) {
    if constexpr (detail::is_narrow<T>)
      return operations_.cublas(problem) ? direct_cublas_path : throw CublasRefusal();
    else
      return operations_.kokkosblas_path(problem, operands_.view_layout());
  }

  void multiply(Problem<T> const &problem) {
    if (is_baseline_)
      multiply_baseline(problem);
    else if (!what_.transfers)
      plan_ = operations_.multiply(problem, options_);
    else if (!traced_)
      plan_ = operations_.offload(problem, options_, nullptr);
    else
      traced_round_trip(problem);
  }

  /// The first call at full size also sees which path the baseline takes.
  void multiply_whole(Problem<T> const &problem) {
    if (is_baseline_ && plan_.path.empty())
      plan_.path = baseline_path(problem);
    else
      multiply(problem);
  }

  void traced_round_trip(Problem<T> const &problem) {
    using detail::offload::Kind;
    trace_ = {};
    plan_ = operations_.offload(problem, options_, &trace_);
    allocate_.push_back(busy_seconds(trace_, Kind::allocate) + busy_seconds(trace_, Kind::free));
    upload_.push_back(busy_seconds(trace_, Kind::upload));
    kernel_.push_back(busy_seconds(trace_, Kind::kernel));
    download_.push_back(busy_seconds(trace_, Kind::download));
  }

  /// What a user of KokkosBlas writes: allocate, copy, multiply, copy and free.
  void sequential_round_trip() {
    std::optional<Operands<T>> device;
    double const allocate =
        seconds_of([&] { device.emplace(backend_, what_.input, what_.storage); });
    upload_.push_back(seconds_of([&] { device->upload_inputs(backend_, operands_); }));
    kernel_.push_back(seconds_of([&] { multiply_whole(device->problem()); }));
    download_.push_back(seconds_of([&] { device->download_product(backend_, operands_); }));
    allocate_.push_back(allocate + seconds_of([&] { device.reset(); }));
  }

  Backend &backend_;
  OperationsOn<T> &operations_;
  Case const &what_;
  OffloadOptions options_;
  bool is_baseline_;
  Operands<T> const &operands_;
  Problem<T> problem_;
  Plan plan_;
  bool traced_ = false;
  Trace trace_;
  // The seconds of each phase, call by call.
  std::vector<double> allocate_;
  std::vector<double> upload_;
  std::vector<double> kernel_;
  std::vector<double> download_;
};

} // namespace tilemul::app
