#include <app/soak/soaker.hpp>

#include <app/study/sampling.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <algorithm>
#include <limits>

namespace tilemul::app {
namespace {

template <class T>
std::function<Checked()> prepare(Backend &backend, Case const &what, std::uint64_t seed) {
  if (std::string const obstacle = backend.on<T>().obstacle(what.options().kernel);
      !obstacle.empty())
    throw InputError(fmt::format("{} cannot run on {}: {}", what.kernel, what.backend, obstacle));
  double const needed = CheckedProduct<T>::bytes(what.input);
  double const available = backend.available_memory();
  if (needed > available)
    throw EnvironmentError(fmt::format(
        "{} needs {} of {} memory, and {} are available", describe_problem(what),
        format_bytes(needed), backend.on_host() ? "host" : "GPU", format_bytes(available)));
  auto const product = std::make_shared<CheckedProduct<T>>(
      backend, what.input, Generators(what.input, seed), what.options());
  return [product] { return (*product)(); };
}

} // namespace

Soaker::Soaker(Backend &backend, CaseRecord initial, std::uint64_t seed)
    : backend_(backend),
      sensors_(backend.gpu() ? Sensors::open(backend.gpu()->uuid) : std::nullopt),
      interference_(sensors_ ? &*sensors_ : nullptr), total_(std::move(initial)) {
  backend.use_threads(total_.what.threads);
  ceilings_.prepare(backend, total_.what);
  product_ = with_built_scalar(total_.what.input.type, [&](auto zero) {
    return prepare<decltype(zero)>(backend, total_.what, seed);
  });
  total_.status = Status::ok;
}

double Soaker::run_one(Sample &sample) {
  Checked const checked = product_();
  Verdict const &verdict = checked.verdict;
  ++products_;
  ++sample.products;
  if (verdict.status != Status::ok && sample.corrupt++ == 0)
    sample.reason = fmt::format("product {}: {}", products_, verdict.reason);
  if (total_.status == Status::ok) { // keep the first fault
    total_.status = verdict.status;
    total_.reason = verdict.status == Status::ok ? verdict.reason : sample.reason;
    total_.max_abs_error = verdict.deviation.max_abs_error;
    total_.error_ratio = verdict.deviation.error_ratio;
  }
  total_.set_plan(checked.plan);
  total_.seconds_min = std::min(checked.seconds, total_.seconds_min.value_or(checked.seconds));
  return checked.seconds;
}

Sample Soaker::run(Stopwatch const &clock, double until) {
  Sample sample;
  sample.host = total_.host;
  sample.rank = total_.rank;
  sample.gpu_uuid = total_.gpu_uuid;
  double busy = 0;
  auto const work = [&] {
    interference_.watch([&] {
      do
        busy += run_one(sample);
      while (clock.seconds() < until);
    });
  };
  if (sensors_)
    sample.telemetry = sensors_->watch(work);
  else
    work();
  sample.elapsed = clock.seconds();

  double const gflop = total_.what.input.operations() / 1e9;
  mean_seconds_.push_back(busy / sample.products);
  sample.gflops = gflop / mean_seconds_.back();
  Timing const timing = summarize(mean_seconds_);
  total_.seconds = timing.median;
  total_.spread = timing.spread;
  total_.gflops = gflop / timing.median;
  total_.repeats = std::min<std::uint64_t>(products_, std::numeric_limits<int>::max());
  return sample;
}

CaseRecord Soaker::total() {
  CaseRecord record = total_;
  record.attempts = 1;
  record.noise = interference_.describe();
  record.note_wide_spread();
  ceilings_.add_to(backend_, record);
  return record;
}

} // namespace tilemul::app
