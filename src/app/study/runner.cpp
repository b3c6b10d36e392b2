#include <app/study/runner.hpp>

#include <app/study/access_model.hpp>
#include <app/study/roofs.hpp>
#include <app/study/timed_call.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace tilemul::app {
namespace {

double operand_bytes(Case const &what) {
  return ElementCounts(what.input, what.storage).total() * bytes_of(what.input.type);
}

double case_bytes(Case const &what) { return operand_bytes(what) + reference_bytes(what.input); }

void record_energy(Sensors const &sensors, std::function<void()> const &call, CaseRecord &record) {
  std::vector<double> samples;
  Measured const watts =
      sensors.watts_during([&] { samples = sample_for(Sensors::energy_window_seconds, call); });
  if (!watts)
    return;
  record.joules = *watts * std::accumulate(samples.begin(), samples.end(), 0.0) / samples.size();
  record.gflop_per_joule = record.what.input.shape.operations() / *record.joules / 1e9;
}

void record_plan(Plan const &plan, CaseRecord &record) {
  record.path = plan.path;
  record.plan = to_string(plan);
  Input const &input = record.what.input;
  if (auto const accesses = count_accesses(input.op, input.shape, plan);
      accesses && !record.what.transfers) {
    record.reads = accesses->reads;
    record.writes = accesses->writes;
    record.work_items = accesses->work_items;
  }
}

void record_verdict(Verdict const &verdict, CaseRecord &record) {
  record.status = verdict.status;
  record.reason = verdict.reason;
  record.max_abs_error = verdict.deviation.max_abs_error;
  record.error_ratio = verdict.deviation.error_ratio;
}

} // namespace

Runner::Runner(Backends backends, RunSettings const &settings)
    : backends_(std::move(backends)), settings_(settings) {
  for (Backend *const backend : backends_) {
    (backend->on_host() ? host_bytes_ : gpu_bytes_) = backend->available_memory();
    if (backend->gpu())
      sensors_ = Sensors::open(backend->gpu()->uuid);
  }
}

Backend &Runner::backend_of(Case const &what) const {
  return **std::find_if(backends_.begin(), backends_.end(),
                        [&](Backend const *backend) { return backend->name() == what.backend; });
}

std::string Runner::shortage(Case const &what) const {
  auto const describe_need = [&](double needed, char const *memory, double available) {
    return fmt::format("{} needs {} of {} memory, and {} are available", describe_problem(what),
                       format_bytes(needed), memory, format_bytes(available));
  };
  // The task graph makes do with the memory that there is; the baseline copies whole matrices.
  bool const on_gpu = !backend_of(what).on_host();
  double const copies = what.transfers && what.is_baseline() ? operand_bytes(what) : 0;
  double const on_host =
      on_gpu ? (what.transfers ? case_bytes(what) : 0) : case_bytes(what) + copies;
  double const on_device = what.transfers ? copies : case_bytes(what);
  if (on_host > host_bytes_)
    return describe_need(on_host, "host", host_bytes_) + " (" + host_limit_ + ")";
  if (on_gpu && on_device > gpu_bytes_)
    return describe_need(on_device, "GPU", gpu_bytes_);
  return {};
}

void Runner::drop_stale_cache(Case const &what) {
  auto const placement = [](Case const &of) {
    return std::tuple(of.storage.key(), of.backend, of.threads, of.transfers);
  };
  if (!previous_ || previous_->input.key() != what.input.key()) {
    reference_.reset();
    operands_.reset();
    for (Backend *const backend : backends_)
      (backend->on_host() ? host_bytes_ : gpu_bytes_) = backend->available_memory();
  } else if (placement(*previous_) != placement(what)) {
    // A new thread count also gets new matrices, so that first touch places their pages.
    operands_.reset();
  }
  previous_ = what;
}

void Runner::add_roofs(CaseRecord &record) {
  Case const &what = record.what;
  Backend &backend = backend_of(what);
  backend.use_threads(what.threads);
  std::tuple const place(what.backend, what.threads);
  std::tuple const typed_place(what.backend, what.threads, what.input.type);
  if (bandwidths_.count(place) == 0)
    bandwidths_[place] = measure_bandwidth(backend, what.threads);
  if (peaks_.count(typed_place) == 0)
    peaks_[typed_place] = measure_peak(backend, what.input.type);
  record.bandwidth = bandwidths_[place];
  record.peak_gflops = peaks_[typed_place];
}

template <class T>
void Runner::measure(CaseRecord &record) {
  Case const &what = record.what;
  Sampling const &sampling = settings_.sampling;
  Backend &backend = backend_of(what);
  bool const offloads = what.transfers && !backend.on_host();
  Backend &owner = offloads ? fastest_host(backends_) : backend; // whose memory has the matrices
  Generators const generators(what.input, settings_.seed);
  auto const use_threads = [&] {
    owner.use_threads(offloads ? owner.default_threads() : what.threads);
  };

  use_threads();
  if (!operands_.has_value())
    operands_.emplace<Operands<T>>(owner, what.input, what.storage).generate(owner, generators);
  auto const &operands = std::any_cast<Operands<T> &>(operands_);
  TimedCall<T> timed_call(backend, what, operands);
  double const predicted = timed_call.predict(sampling);
  if (double const total = predict_case(predicted, sampling);
      sampling.case_limit > 0 && total > sampling.case_limit) {
    record.reason = fmt::format("it is predicted to pass --case-limit {:g}", sampling.case_limit);
    return;
  }

  if (!reference_.has_value()) {
    bool const on_gpu = !backend.on_host() && case_bytes(what) <= gpu_bytes_;
    Backend &fastest = on_gpu ? backend : fastest_host(backends_);
    fastest.use_threads(fastest.default_threads());
    reference_.emplace<Reference<T>>(fastest, what.input, generators);
    use_threads();
  }
  auto &reference = std::any_cast<Reference<T> &>(reference_);

  double const min_time = least_time(sampling);
  bool const is_long = predicted >= long_call_seconds;
  if (!is_long)
    warm_up(min_time, std::ref(timed_call));
  // After the warm-up, so that the verdict is on what the timed calls wrote.
  MatrixRef<T> const c = operands.problem().c;
  reference.poison(owner, c);
  timed_call.reset_phases(is_long);
  record_samples(sample(sampling, min_time, std::ref(timed_call)), record);
  record_verdict(reference.judge(owner, c.as_const()), record);
  record_plan(timed_call.plan(), record);

  // Tracing and reading the energy counter both disturb short calls, so they get extra calls.
  if (what.transfers && !timed_call.has_phases()) {
    timed_call.reset_phases(true);
    sample_for(min_time / 4, std::ref(timed_call));
  }
  timed_call.record_phases(record);
  trace_ = timed_call.trace();
  timed_call.reset_phases(false);
  if (sensors_ && !backend.on_host() && min_time >= usual_min_time &&
      sensors_->has_energy_counter())
    record_energy(*sensors_, std::ref(timed_call), record);
}

CaseRecord Runner::run(Case const &what) {
  CaseRecord record;
  record.what = what;
  trace_ = {};
  try {
    drop_stale_cache(what);
    record.reason = shortage(what);
    if (!record.reason.empty())
      return record;
    if (settings_.measure_roofs && what.input.op == Op::gemm && !what.transfers)
      add_roofs(record);
    with_scalar(what.input.type, [&](auto zero) { measure<decltype(zero)>(record); });
  } catch (std::invalid_argument const &refusal) { // by the library, before it did anything
    record.reason = reason_of(refusal);
  } catch (std::exception const &) {
    record.status = Status::error;
    record.reason = current_error().what();
    previous_.reset(); // the cache may be half built
  }
  return record;
}

} // namespace tilemul::app
