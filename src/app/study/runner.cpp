#include <app/study/runner.hpp>

#include <app/machine/memory.hpp>
#include <app/study/access_model.hpp>
#include <app/study/product.hpp>
#include <app/study/roofs.hpp>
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

void record_energy(EnergyMeter const &meter, std::function<void()> const &call,
                   CaseRecord &record) {
  std::vector<double> samples;
  Measured const watts =
      meter.watts_during([&] { samples = sample_for(EnergyMeter::window_seconds, call); });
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

Runner::Runner(Backends backends, Method const &method)
    : backends_(std::move(backends)), method_(method) {
  for (Backend *const backend : backends_) {
    (backend->on_host() ? host_bytes_ : gpu_bytes_) = backend->available_memory();
    if (backend->gpu())
      meter_ = EnergyMeter::open(backend->gpu()->uuid);
  }
}

Backend &Runner::backend_of(Case const &what) const {
  return **std::find_if(backends_.begin(), backends_.end(),
                        [&](Backend const *backend) { return backend->name() == what.backend; });
}

Backend &Runner::fastest_host() const {
  return **std::find_if(backends_.begin(), backends_.end(), std::mem_fn(&Backend::on_host));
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
    return describe_need(on_host, "host", host_bytes_) + " (" + available_host_memory().limited_by +
           ")";
  if (on_gpu && on_device > gpu_bytes_)
    return describe_need(on_device, "GPU", gpu_bytes_);
  return {};
}

void Runner::release_what_differs(Case const &what) {
  auto const placement = [](Case const &of) {
    return std::tuple(of.storage.key(), of.backend, of.threads, of.transfers);
  };
  if (!previous_ || previous_->input.key() != what.input.key()) {
    held_ = {};
    for (Backend *const backend : backends_)
      (backend->on_host() ? host_bytes_ : gpu_bytes_) = backend->available_memory();
    with_scalar(what.input.type, [&](auto zero) { held_.emplace<Held<decltype(zero)>>(); });
  } else if (placement(*previous_) != placement(what)) {
    // New threads too get new matrices, which they are the first to touch.
    with_scalar(what.input.type,
                [&](auto zero) { std::get<Held<decltype(zero)>>(held_).operands.reset(); });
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
  Sampling const &sampling = method_.sampling;
  Backend &backend = backend_of(what);
  bool const offloads = what.transfers && !backend.on_host();
  Backend &home = offloads ? fastest_host() : backend; // whose memory has the matrices
  Factors const factors(what.input, method_.seed);
  auto const use_threads = [&] {
    home.use_threads(offloads ? home.default_threads() : what.threads);
  };

  Held<T> &held = std::get<Held<T>>(held_);
  use_threads();
  if (!held.operands)
    held.operands.emplace(home, what.input, what.storage).generate(home, factors);
  Product<T> product(backend, what, *held.operands);
  double const predicted = product.predict(sampling);
  if (double const total = predict_case(predicted, sampling);
      sampling.case_limit > 0 && total > sampling.case_limit) {
    record.reason = fmt::format("it is predicted to pass --case-limit {:g}", sampling.case_limit);
    return;
  }

  if (!held.reference) {
    bool const on_gpu = !backend.on_host() && case_bytes(what) <= gpu_bytes_;
    Backend &fastest = on_gpu ? backend : fastest_host();
    fastest.use_threads(fastest.default_threads());
    held.reference.emplace(fastest, what.input, factors);
    use_threads();
  }

  double const min_time = least_time(sampling);
  bool const is_long = predicted >= long_call_seconds;
  if (!is_long)
    warm_up(min_time, std::ref(product));
  // After the warm-up, so that the verdict is on what the timed calls wrote.
  MatrixRef<T> const c = held.operands->problem().c;
  held.reference->poison(home, c);
  product.start_over(is_long);
  record_samples(sample(sampling, min_time, std::ref(product)), record);
  record_verdict(held.reference->judge(home, c.as_const()), record);
  record_plan(product.plan(), record);

  // Tracing and reading the energy counter both disturb short calls, so they get their own.
  if (what.transfers && !product.has_phases()) {
    product.start_over(true);
    sample_for(min_time / 4, std::ref(product));
  }
  product.record_phases(record);
  trace_ = product.trace();
  product.start_over(false);
  if (meter_ && !backend.on_host() && min_time >= usual_min_time)
    record_energy(*meter_, std::ref(product), record);
}

CaseRecord Runner::run(Case const &what) {
  CaseRecord record;
  record.what = what;
  trace_ = {};
  try {
    release_what_differs(what);
    record.reason = shortage(what);
    if (!record.reason.empty())
      return record;
    if (method_.measure_roofs && what.input.op == Op::gemm && !what.transfers)
      add_roofs(record);
    with_scalar(what.input.type, [&](auto zero) { measure<decltype(zero)>(record); });
  } catch (std::invalid_argument const &refusal) { // by the library, before it did anything
    record.reason = reason_of(refusal);
  } catch (std::exception const &) {
    record.status = Status::error;
    record.reason = current_error().what();
    previous_.reset(); // what is held may be half made
  }
  return record;
}

} // namespace tilemul::app
