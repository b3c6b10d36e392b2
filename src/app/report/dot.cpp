#include <app/report/dot.hpp>

#include <app/report/render/escape.hpp>
#include <app/results/jsonl.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

using detail::offload::Task;
using detail::offload::Trace;

std::string node(std::size_t number, Task const &task) {
  // In the order of Kind: light shades of the report's colours for the same phases.
  constexpr std::array fills{"#f8e2b3", "#cce9f8", "#b3e2d5", "#b3d5e8", "#f8e2b3"};
  return fmt::format("    t{} [label=\"{}\\n{}{} from {}\", fillcolor=\"{}\"];\n", number,
                     label(task), task.bytes > 0 ? format_bytes(task.bytes) + ", " : "",
                     format_seconds(task.end - task.start), format_seconds(task.start),
                     fills[static_cast<std::size_t>(task.kind)]);
}

std::string to_dot(RunRecord const &run, CaseRecord const &record, Trace const &trace) {
  std::string const title = fmt::format(
      "{}\\n{}; {} of device memory; median {}\\n{}", escape_dot(describe(record.what)),
      to_string(trace.tiling), format_bytes(trace.device_bytes), format_seconds(*record.seconds),
      escape_dot(run.label.empty() ? run.host : run.label + ", " + run.host));
  std::string dot = fmt::format(
      "digraph tilemul {{\n"
      "  graph [label=\"{}\", labelloc=t, fontname=Helvetica, rankdir=LR, compound=true];\n"
      "  node [shape=box, style=filled, fontname=Helvetica, fontsize=10];\n"
      "  inputs [label=\"inputs on the host\", shape=ellipse, fillcolor=white];\n"
      "  product [label=\"C on the host\", shape=ellipse, fillcolor=white];\n"
      "  subgraph cluster_device {{\n    label=\"device: {}\";\n",
      title, escape_dot(record.what.threads == 0 ? run.gpu : record.what.backend));
  for (std::size_t at = 0; at < trace.tasks.size(); ++at)
    dot += node(at, trace.tasks[at]);
  dot += "  }\n";
  dot += fmt::format("  inputs -> t0 [lhead=cluster_device];\n"
                     "  t{} -> product [ltail=cluster_device];\n",
                     trace.tasks.size() - 1);
  for (std::size_t at = 0; at < trace.tasks.size(); ++at)
    for (std::size_t const earlier : trace.tasks[at].after)
      dot += fmt::format("  t{} -> t{};\n", earlier, at);
  return dot + "}\n";
}

} // namespace

void GraphFile::offer(CaseRecord const &record, Trace const &trace) {
  if (!record.passed() || trace.tasks.empty())
    return;
  std::pair const priority(record.what.input.operations(), *record.gflops);
  if (best_ >= priority)
    return;
  std::string const dot = to_dot(as_saved(run_), record, trace);
  if (best_)
    file_.replace(dot);
  else
    file_.back_up_and_replace(dot);
  best_ = priority;
}

} // namespace tilemul::app
