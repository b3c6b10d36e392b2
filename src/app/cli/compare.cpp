#include <app/backends/machine.hpp>
#include <app/backends/runtime.hpp>
#include <app/cli/commands.hpp>
#include <app/cli/compare_flags.hpp>
#include <app/cluster/exchange.hpp>
#include <app/cluster/placement.hpp>
#include <app/report/dot.hpp>
#include <app/report/outputs.hpp>
#include <app/report/sections/answers.hpp>
#include <app/report/sections/rank_tables.hpp>
#include <app/report/sections/summaries.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/progress.hpp>
#include <app/support/text.hpp>

#include <set>
#include <utility>

namespace tilemul::app {
namespace {

constexpr char const *about_compare =
    "A LIST is separated by commas, in any letter case; compare runs their product.\n"
    "A RANGE is FROM:TO:xFACTOR or FROM:TO:+STEP, as in --size 4096x4096x64:1024:x2.\n"
    "A BEST line gives the fastest case of each problem and backend.\n"
    "The last line is 'RESULT PASS ok=N wrong=N error=N skipped=N', or the same with FAIL.\n"
    "Under mpirun or srun every rank runs every case, and rank 0 reports on all.\n\n"
    "Examples:\n"
    "  tilemul compare --type f32,f64 --size 64:4096:x2 -o results.jsonl -o report.html\n"
    "  tilemul compare --backend openmp --kernel tuned,kokkosblas --threads 1:8:x2\n"
    "  tilemul compare --size 2:16:x2 --batch 100000 --layout row,interleaved\n"
    "  tilemul compare --preset acceptance --require-peak 30";

using CasePlan = std::vector<PlannedCase>;

/// Throws EnvironmentError if not one case fits in memory.
void require_memory(CasePlan const &plan, Runner const &runner) {
  std::string first;
  for (PlannedCase const &planned : plan) {
    if (!planned.obstacle.empty())
      continue;
    std::string const shortage = runner.shortage(planned.what);
    if (shortage.empty())
      return;
    first = first.empty() ? shortage : first;
  }
  throw EnvironmentError(first);
}

RunRecord describe_run(Backends const &backends, CasePlan const &plan) {
  int threads = 0;
  for (PlannedCase const &planned : plan)
    threads = std::max({threads, planned.what.threads, planned.what.transfers ? 1 : 0});
  if (threads > 0)
    require_independent_blas();
  RunRecord run = describe_machine(backends);
  run.warnings = timing_warnings(run, host_blas(), threads);
  return run;
}

/// On rank 0, how many cases the finished run will have: `earlier` ones and those still to run.
std::uint64_t count_planned(CasePlan const &plan, Cases const &earlier, RankGroup &group) {
  std::set<decltype(CaseRecord().key())> held;
  for (CaseRecord const &record : earlier)
    held.insert(record.key());
  auto const lacking = std::count_if(plan.begin(), plan.end(), [&](PlannedCase const &planned) {
    return held.count({group.rank(), planned.what.key()}) == 0;
  });
  std::uint64_t total = earlier.size();
  for (std::string const &count : group.gather(std::to_string(lacking)))
    total += std::stoull(count);
  return total;
}

/// The cases from `first` on that share its placement and are still to be timed.
template <class IsFinished>
std::vector<Case> rivals_from(CasePlan const &plan, std::size_t first,
                              IsFinished const &is_finished) {
  std::vector<Case> rivals;
  for (std::size_t at = first;
       at < plan.size() && plan[at].what.placement_key() == plan[first].what.placement_key(); ++at)
    if (plan[at].obstacle.empty() && !is_finished(plan[at].what))
      rivals.push_back(plan[at].what);
  return rivals;
}

/// Prints a table as each problem is finished. Returns a record for each case and rank.
/// Only rank 0 prints, and only it gets the records.
Cases run_cases(CasePlan const &plan, Cases const &earlier, Runner &runner, Outputs &outputs,
                std::optional<GraphFile> &graph, RunRecord const &run, Console const &console,
                RankGroup &group) {
  std::map<decltype(CaseRecord().key()), CaseRecord> finished;
  for (CaseRecord const &record : earlier)
    if (record.status == Status::ok || record.status == Status::wrong)
      finished.emplace(record.key(), record);
  auto const is_finished = [&](Case const &what) {
    return finished.count({group.rank(), what.key()}) > 0;
  };
  std::size_t const steps =
      std::count_if(plan.begin(), plan.end(),
                    [&](PlannedCase const &planned) { return !is_finished(planned.what); });
  std::optional<decltype(Case().placement_key())> started;
  std::size_t step = 0;
  ProgressLine progress;

  Cases all;
  Cases problem;
  for (std::size_t at = 0; at < plan.size(); ++at) {
    Case const &what = plan[at].what;
    CaseRecord record;
    if (auto const found = finished.find({group.rank(), what.key()}); found != finished.end()) {
      record = found->second;
    } else {
      if (group.is_root() && !console.quiet)
        progress.show_step(++step, steps, describe(what));
      if (std::exchange(started, what.placement_key()) != what.placement_key())
        runner.start(rivals_from(plan, at, is_finished));
      record.what = what;
      record.reason = plan[at].obstacle;
      if (record.reason.empty())
        record = runner.run(what);
      record.host = run.host;
      record.rank = group.rank();
      record.gpu_uuid = what.threads == 0 ? run.gpu_uuid : "";
      if (graph && plan[at].obstacle.empty())
        graph->offer(record, runner.trace());
    }
    for (CaseRecord const &each : gather(group, record)) {
      problem.push_back(each);
      if (finished.count(each.key()) == 0)
        outputs.add(each);
    }
    bool const ends_problem =
        at + 1 == plan.size() || plan[at + 1].what.problem_key() != what.problem_key();
    if (ends_problem && group.is_root()) {
      progress.clear();
      console.show((group.size() > 1 ? screening_table : problem_table)(select_all(problem)));
      all.insert(all.end(), problem.begin(), problem.end());
      problem.clear();
    }
  }
  return all;
}

void summarize_run(RunRecord const &run, Selection const &cases, Console const &console) {
  for (Table const &summary : preset_summary(run.preset, cases))
    console.show(summary);
  if (console.wide || run.required.percent_of_ceiling ||
      run.preset == preset_names[std::size_t(Preset::acceptance)])
    console.show(ceilings_table(cases));
  console.show(winners_table(cases));
}

ExitCode compare(CompareFlags const &flags, Invocation const &invocation, RankGroup &group) {
  CompareRequest const request = parse_request(flags);
  Runtime const runtime(invocation.kokkos_flags);
  CasePlan const plan = plan_cases(request.sweep, runtime.backends());
  Runner runner(runtime.backends(), request.settings);
  require_memory(plan, runner);
  require_same_plan(group, plan);

  RunRecord run = describe_job(group, describe_run(runtime.backends(), plan));
  run.command = invocation.command_line;
  run.label = flags.label.value_or("");
  run.preset = request.preset;
  run.seed = request.settings.seed;
  run.format = format_for(plan.front().what.input);
  run.required = request.required;
  Console const &console = flags.verdict.console;
  Outputs outputs(group.own_files(flags.output));
  std::optional<GraphFile> graph;
  if (group.is_root() && flags.graph)
    graph.emplace(group.own_files({*flags.graph}).front(), run);
  if (group.is_root() && flags.resume)
    outputs.resume(run);
  Cases const earlier = scatter(group, outputs.run().cases);
  run.planned = count_planned(plan, earlier, group);
  if (!group.is_root()) {
    run_cases(plan, earlier, runner, outputs, graph, run, console, group);
    return ExitCode::ok;
  }
  outputs.start(run);
  console.show(machine_table(run));

  Cases const cases = run_cases(plan, earlier, runner, outputs, graph, run, console, group);
  outputs.finish();
  if (graph && !graph->is_written())
    warn("no case ran the task graph, so " + *flags.graph + " is not written");
  summarize_run(run, typical_ranks(select_all(cases)), console);
  return console.conclude(outputs.run()); // like the reports, this counts resumed cases too
}

} // namespace

Command compare_command() {
  auto const flags = std::make_shared<CompareFlags>();
  return {"compare", "Time and validate kernels across backends (the default)",
          describe_kernels() + describe_presets() + about_compare, flags->describe(),
          [flags](Invocation const &invocation) {
            return on_every_rank(
                invocation.kokkos_flags, flags->rank_timeout.seconds(),
                [&](RankGroup &group) { return compare(*flags, invocation, group); });
          }};
}

} // namespace tilemul::app
