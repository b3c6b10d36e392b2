#include <app/cli/commands.hpp>
#include <app/report/outputs.hpp>
#include <app/results/jsonl.hpp>

#include <cstdio>
#include <memory>

namespace tilemul::app {
namespace {

struct ReportFlags {
  std::vector<std::string> results;
  std::vector<std::string> outputs;
};

ExitCode report(ReportFlags const &flags) {
  check_output_names(flags.outputs, flags.results);
  std::vector<Run> const runs = read_runs(flags.results);
  if (flags.outputs.empty())
    std::fputs(render(runs, ResultsFormat::markdown).c_str(), stdout);
  for (std::string const &path : flags.outputs) {
    std::string const content = render(runs, results_format_of(path));
    LockedFile(path).back_up_and_replace(content);
  }
  return ExitCode::ok;
}

} // namespace

Command report_command() {
  auto const flags = std::make_shared<ReportFlags>();
  return {"report",
          "Merge saved results into one page",
          "Example:\n  tilemul report node*.jsonl -o report.html",
          {{"results", "RESULTS", ".jsonl files from compare", &flags->results},
           {"-o,--output", "FILE", ".html, .md, .csv or .jsonl (default: Markdown on the terminal)",
            &flags->outputs}},
          [flags](Invocation const & /*invocation*/) { return report(*flags); }};
}

} // namespace tilemul::app
