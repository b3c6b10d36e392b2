#include <app/backends/machine.hpp>
#include <app/cli/commands.hpp>
#include <app/cli/shared_flags.hpp>
#include <app/cluster/exchange.hpp>
#include <app/cluster/placement.hpp>
#include <app/report/outputs.hpp>
#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/tables.hpp>
#include <app/soak/soaker.hpp>

namespace tilemul::app {
namespace {

constexpr char const *about_soak =
    "The first product is validated in full, and each later one must equal it bit for bit.\n"
    "Under mpirun or srun every rank runs, and rank 0 reports. A TIME is 90s, 10m or 1.5h.\n\n"
    "Example:\n"
    "  srun tilemul soak --duration 10m -o soak.jsonl -o soak.html";

struct SoakFlags {
  std::optional<std::string> duration, interval, backend, kernel, threads, type, size, seed, label;
  std::vector<std::string> output;
  VerdictFlags verdict;
  RankTimeout rank_timeout;

  std::vector<Flag> describe() {
    return verdict.describe_after(
        {{"--duration", "TIME", "how long to run (default: 1m)", &duration},
         {"--interval", "TIME", "between samples (default: a twentieth, from 1s to 1m)", &interval},
         {"--backend", with_choices("NAME", backend_names()),
          "where to run (default: " + backend_names().front() + ")", &backend},
         {"--kernel", with_choices("NAME", kernel_names()), "what to run (default: tuned)",
          &kernel},
         {"--threads", "N", "the host's threads (default: all)", &threads},
         {"--type", with_choices("TYPE", built_type_names()), "the scalar (default: f64)", &type},
         {"--size", "SIZE", "N or MxNxK (default: 8192 on a GPU, else 2048)", &size},
         {"--seed", "N", "the seed of the inputs (default: 1)", &seed},
         {"-o,--output", "FILE", "save as .jsonl, .csv, .md or .html; may be repeated", &output},
         {"--label", "TEXT", "a name for this run in the results", &label},
         rank_timeout.describe()});
  }
};

struct SoakRequest {
  double duration;
  double interval;
  std::uint64_t seed;
  Requirements required;
  Case what; // with 0 threads for the backend's default
};

SoakRequest parse_request(SoakFlags const &flags) {
  check_output_names(flags.output);
  double const duration = parse_duration("--duration", flags.duration.value_or("1m"));
  double const interval = flags.interval ? parse_duration("--interval", *flags.interval)
                                         : std::clamp(duration / 20, 1.0, 60.0);
  if (!is_built(ScalarType::i32))
    throw InputError("soak compares bits as i32: add it to the CMake option TILEMUL_SIGNATURES");
  Case what;
  what.kernel =
      kernel_names()[parse_choice("--kernel", flags.kernel.value_or("tuned"), kernel_names())];
  if (flags.threads)
    what.threads = static_cast<int>(parse_integer("--threads", *flags.threads, 1, most_threads()));
  what.backend = flags.backend ? parse_backend(*flags.backend) : backend_names().front();
  what.input.type = parse_type(flags.type.value_or("f64"));
  std::vector<Shape> const shapes =
      parse_sizes(flags.size.value_or(is_gpu_backend(what.backend) ? "8192" : "2048"));
  if (shapes.size() != 1)
    throw InputError("--size: soak takes one size, not the range '" + *flags.size + "'");
  what.input.shape = shapes.front();
  return {duration, interval, parse_seed(flags.seed), flags.verdict.requirements(), what};
}

void report_interval(Samples const &interval, Outputs &outputs, Console const &console) {
  if (outputs.run().samples.empty())
    console.show(interval_heading(interval));
  console.show(interval_line(interval));
  outputs.add(interval);
  for (Sample const &sample : interval)
    if (sample.corrupt > 0)
      warn(describe_rank(sample.rank, sample.host, sample.gpu_uuid) + ": " + sample.reason);
}

void run_intervals(SoakRequest const &request, Soaker &soaker, Outputs &outputs,
                   Console const &console, RankGroup &group) {
  Stopwatch const clock;
  // Rank 0's clock decides, so that all ranks take as many samples.
  for (bool is_over = false; !is_over;) {
    double const next = (std::floor(clock.seconds() / request.interval) + 1) * request.interval;
    Samples const interval = gather(group, soaker.run(clock, std::min(next, request.duration)));
    if (group.is_root())
      report_interval(interval, outputs, console);
    is_over = !group.broadcast(clock.seconds() < request.duration ? "" : "over").empty();
  }
}

ExitCode conclude(Cases const &ranks, Outputs &outputs, Console const &console) {
  for (CaseRecord const &record : ranks)
    outputs.add(record);
  outputs.finish();
  console.show("\n");
  console.show(soak_table(outputs.run().samples, rate_unit(ranks.front().what.input.type)));
  console.show(screening_table(select_all(ranks)));
  return console.conclude(outputs.run());
}

ExitCode soak(SoakFlags const &flags, Invocation const &invocation, RankGroup &group) {
  SoakRequest const request = parse_request(flags);
  Outputs outputs(group.own_files(flags.output));
  Runtime const runtime(invocation.kokkos_flags);
  Backend &backend = runtime.backend(request.what.backend);

  RunRecord run = describe_machine(runtime.backends());
  run.command = invocation.command_line;
  run.label = flags.label.value_or("");
  run.mode = soak_mode;
  run.seed = request.seed;
  run.planned = group.size();
  run.required = request.required;
  CaseRecord initial;
  initial.what = request.what;
  if (flags.threads && !backend.has_thread_choice())
    warn(threads_are_unused);
  if (!flags.threads || !backend.has_thread_choice())
    initial.what.threads = backend.default_threads();
  initial.host = run.host;
  initial.rank = group.rank();
  initial.gpu_uuid = backend.on_host() ? "" : run.gpu_uuid;
  Soaker soaker(backend, initial, request.seed);
  run.warnings = timing_warnings(run, {}, initial.what.threads); // no BLAS is timed
  if (!backend.on_host() && !soaker.has_sensors())
    run.warnings.emplace_back("NVML does not answer, so throttling goes unreported");

  run = describe_job(group, run);
  Console const &console = flags.verdict.console;
  if (group.is_root()) {
    outputs.start(run);
    console.show(machine_table(run));
    console.show(describe(initial.what) + ": " + rate_unit(initial.what.input.type) +
                 " of each rank\n");
  }
  run_intervals(request, soaker, outputs, console, group);
  Cases const ranks = gather(group, soaker.total());
  return group.is_root() ? conclude(ranks, outputs, console) : ExitCode::ok;
}

} // namespace

Command soak_command() {
  auto const flags = std::make_shared<SoakFlags>();
  return {"soak", "Keep a kernel running, and watch for throttling and corruption", about_soak,
          flags->describe(), [flags](Invocation const &invocation) {
            return on_every_rank(invocation.kokkos_flags, flags->rank_timeout.seconds(),
                                 [&](RankGroup &group) { return soak(*flags, invocation, group); });
          }};
}

} // namespace tilemul::app
