#include <app/study/runner.hpp>

#include <app/study/access_model.hpp>
#include <app/study/timed_call.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tilemul::app {
namespace {

double operand_bytes(Case const &what, bool is_widened) {
  ScalarType const type = what.input.type;
  return ElementCounts(what.input, what.storage).bytes(is_widened ? output_type(type) : type);
}

double case_bytes(Case const &what, bool is_widened) {
  return operand_bytes(what, is_widened) + reference_bytes(what.input);
}

void record_energy(Sensors const &sensors, std::function<void()> const &call, CaseRecord &record) {
  std::vector<double> samples;
  Measured const watts =
      sensors.watts_during([&] { samples = sample_for(Sensors::energy_window_seconds, call); });
  if (!watts)
    return;
  record.joules = *watts * std::accumulate(samples.begin(), samples.end(), 0.0) / samples.size();
  record.gflop_per_joule = record.what.input.operations() / *record.joules / 1e9;
}

/// Tracing and reading the energy counter both disturb short calls, so they get extra calls.
template <class T>
void record_extras(TimedCall<T> &timed_call, double min_time, Sensors const *gpu,
                   CaseRecord &record) {
  if (record.what.transfers && !timed_call.has_phases()) {
    timed_call.reset_phases(true);
    sample_for(min_time / 4, std::ref(timed_call));
  }
  timed_call.record_phases(record);
  timed_call.reset_phases(false);
  // Restoring C between calls would draw power too.
  if (gpu != nullptr && min_time >= usual_min_time && record.what.input.beta == 0 &&
      gpu->has_energy_counter())
    record_energy(*gpu, std::ref(timed_call), record);
}

void record_plan(Plan const &plan, bool is_widened, CaseRecord &record) {
  Input const &input = record.what.input;
  record.set_plan(plan);
  std::string suffix(is_widened ? widened_suffix : "");
  // So that nobody takes the baseline of a batch for the vendor's batched routine.
  suffix += record.is_loop_of_calls() ? " loop" : "";
  record.path += suffix;
  record.plan += suffix;
  if (auto const accesses = count_accesses(input.op, input.shape, plan);
      accesses && !record.what.transfers) {
    record.reads = accesses->reads * input.matrices();
    record.writes = accesses->writes * input.matrices();
    record.work_items = accesses->work_items * input.matrices();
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

std::string Runner::shortage(Case const &what, bool is_widened) const {
  auto const describe_need = [&](double needed, char const *memory, double available) {
    return fmt::format("{} needs {} of {} memory, and {} are available", describe_problem(what),
                       format_bytes(needed), memory, format_bytes(available));
  };
  // The task graph makes do with the memory that there is; the baseline copies whole matrices.
  bool const on_gpu = !backend_of(what).on_host();
  double const copies = what.transfers && what.is_baseline() ? operand_bytes(what, is_widened) : 0;
  double const bytes = case_bytes(what, is_widened);
  double const on_host = on_gpu ? (what.transfers ? bytes : 0) : bytes + copies;
  double const on_device = what.transfers ? copies : bytes;
  if (on_host > host_bytes_)
    return describe_need(on_host, "host", host_bytes_) + " (" + host_limit_ + ")";
  if (on_gpu && on_device > gpu_bytes_)
    return describe_need(on_device, "GPU", gpu_bytes_);
  return {};
}

void Runner::drop_stale_cache(Case const &what) {
  if (!previous_ || previous_->input.key() != what.input.key()) {
    reference_.reset();
    operands_.reset();
    for (Backend *const backend : backends_)
      (backend->on_host() ? host_bytes_ : gpu_bytes_) = backend->available_memory();
  } else if (previous_->placement_key() != what.placement_key()) {
    // A new thread count also gets new matrices, so that first touch places their pages.
    operands_.reset();
  }
  previous_ = what;
}

void Runner::hand_over_cores(Case const &what, bool to_blas) {
  if (std::exchange(blas_has_cores_, to_blas) != to_blas && what.threads > 1)
    wait_for_idle_threads();
}

template <class T>
void Runner::take_turn_in(Progress &progress, int turn) {
  using Output = OutputOf<T>;
  CaseRecord &record = progress.record;
  Case const &what = record.what;
  Sampling const &sampling = settings_.sampling;
  Backend &backend = backend_of(what);
  bool const offloads = what.transfers && !backend.on_host();
  Backend &owner = offloads ? fastest_host(backends_) : backend; // whose memory has the matrices
  Sensors const *const gpu = sensors_ && !backend.on_host() ? &*sensors_ : nullptr;
  Generators const generators(what.input, settings_.seed);
  auto const use_threads = [&] {
    owner.use_threads(offloads ? owner.default_threads() : what.threads);
  };

  use_threads();
  if (operands_.type() != typeid(Operands<T>)) { // a widened baseline and its rivals take turns
    operands_.reset();
    bool const is_charted = what.input.op == Op::gemm || what.input.batch > 0;
    ceilings_.prepare(backend, what, settings_.measure_bandwidth && is_charted);
    operands_.emplace<Operands<T>>(owner, what.input, what.storage).generate(owner, generators);
    if (progress.turns)
      progress.turns->forget_warm_up();
  }
  auto const &operands = std::any_cast<Operands<T> &>(operands_);
  TimedCall<T> timed_call(backend, what, operands);
  if (!progress.turns) {
    double const predicted = timed_call.predict(sampling);
    if (sampling.case_limit > 0 && predict_case(predicted, sampling) > sampling.case_limit) {
      record.reason = fmt::format("it is predicted to pass --case-limit {:g}", sampling.case_limit);
      return;
    }
    progress.turns.emplace(sampling, predicted, gpu);
  }
  Turns &turns = *progress.turns;
  if (!turns.is_due(turn))
    return;

  if (!reference_.has_value()) {
    bool const on_gpu = !backend.on_host() && case_bytes(what, progress.is_widened) <= gpu_bytes_;
    Backend &fastest = on_gpu ? backend : fastest_host(backends_);
    fastest.use_threads(fastest.default_threads());
    reference_.emplace<Reference<Output>>(fastest, what.input, generators);
    blas_has_cores_ = true;
    use_threads();
  }
  auto &reference = std::any_cast<Reference<Output> &>(reference_);

  BatchRef<Output> const c = batch_of_c(operands.problem());
  Turns::Call restore_c;
  if (what.input.beta != 0)
    restore_c = [&] { owner.on<Output>().generate(c, generators.c); };
  hand_over_cores(what, what.is_baseline());
  if (turn < last_turn) {
    turns.warm_up(std::ref(timed_call), restore_c);
    turns.take(turn, std::ref(timed_call), restore_c);
    return;
  }
  do {
    turns.warm_up(std::ref(timed_call), restore_c);
    reference.poison(owner, c); // after the warm-up, so that the verdict is on the timed calls
    timed_call.reset_phases(turns.is_long());
    turns.take(turn, std::ref(timed_call), restore_c);
    turns.record(record);
    record_verdict(reference.judge(owner, c.as_const()), record);
  } while (record.is_noisy() && turns.start_again());
  record_plan(timed_call.plan(), progress.is_widened, record);
  record_extras(timed_call, least_time(sampling), gpu, record);
  trace_ = timed_call.trace();
  ceilings_.add_to(backend, record);
}

void Runner::take_turn(Progress &progress, int turn) {
  Case const &what = progress.record.what;
  auto const take = [&] {
    progress.record.reason = shortage(what, progress.is_widened);
    if (!progress.has_stopped())
      with_built_scalar(progress.is_widened ? output_type(what.input.type) : what.input.type,
                        [&](auto zero) { take_turn_in<decltype(zero)>(progress, turn); });
  };
  if (what.is_baseline() && is_narrow_type(what.input.type) && backend_of(what).on_host())
    progress.is_widened = true;
  try {
    take();
  } catch (CublasRefusal const &) {
    progress.is_widened = true;
    take();
  }
}

Runner::Progress &Runner::advance(Case const &what, int turn) {
  Progress &progress = started_[what.key()];
  CaseRecord &record = progress.record;
  record.what = what;
  if (progress.has_stopped())
    return progress;
  try {
    drop_stale_cache(what);
    take_turn(progress, turn);
  } catch (std::invalid_argument const &refusal) { // by the library, before it did anything
    record.reason = reason_of(refusal);
  } catch (std::exception const &) {
    record.status = Status::error;
    record.reason = current_error().what();
    previous_.reset(); // the cache may be half built
  }
  return progress;
}

void Runner::start(std::vector<Case> const &rivals) {
  for (int turn = 1; turn < last_turn && rivals.size() > 1; ++turn)
    for (Case const &what : rivals)
      advance(what, turn);
}

CaseRecord Runner::run(Case const &what) {
  trace_ = {};
  CaseRecord record = advance(what, last_turn).record;
  started_.erase(what.key());
  return record;
}

} // namespace tilemul::app
