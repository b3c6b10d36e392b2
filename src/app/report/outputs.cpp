#include <app/report/outputs.hpp>

#include <app/report/sections/sections.hpp>
#include <app/report/sections/settings.hpp>
#include <app/results/csv.hpp>
#include <app/results/jsonl.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace tilemul::app {
namespace {

namespace fs = std::filesystem;

bool is_same_file(fs::path const &one, fs::path const &other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored) ||
         fs::absolute(one).lexically_normal() == fs::absolute(other).lexically_normal();
}

std::string jsonl_of(Run const &run) {
  std::string text = json_line(run.record);
  for (RunRecord const &resumption : run.resumptions)
    text += json_line(resumption);
  for (Sample const &sample : run.samples)
    text += json_line(sample);
  for (CaseRecord const &record : run.cases)
    text += json_line(record);
  return text;
}

void require_same_setting(std::string const &path, RunRecord const &then, RunRecord const &now) {
  auto const require = [&](std::string_view what, auto const &before, auto const &after) {
    if (before != after)
      throw InputError(fmt::format("--resume: {} was measured with {} '{}', and this run has '{}'",
                                   path, what, before, after));
  };
  require("mode", then.mode, now.mode);
  if (!now.label.empty())
    require("label", then.label, now.label);
  require("seed", then.seed, now.seed);
  require("version", then.version, now.version);
  for (Difference const &difference : differing_settings(then, now))
    require(difference.setting, difference.before, difference.after);
  require("ranks on", join(then.hosts, " "), join(now.hosts, " "));
}

/// Resumed cases look like new ones in the tables and count in the verdict, so tell the user.
void announce_earlier_cases(std::string const &path, Run const &earlier) {
  Tally tally;
  tally.add(earlier.cases);
  int const taken = tally.ok + tally.wrong;
  std::fprintf(stderr, "tilemul: %s taken from %s, started %s\n", counted(taken, "case").c_str(),
               one_line(path).c_str(), one_line(earlier.record.started).c_str());
  for (CaseRecord const &record : earlier.cases)
    if (record.status == Status::wrong)
      warn(fmt::format("{} holds a wrong result: {}", path, describe(record.what)));
}

} // namespace

ResultsFormat results_format_of(std::string const &path) {
  constexpr std::array extensions{".jsonl", ".csv", ".md", ".html"};
  auto const *const found = std::find(extensions.begin(), extensions.end(), extension_of(path));
  if (found == extensions.end())
    throw InputError(fmt::format("-o: '{}' does not end in .jsonl, .csv, .md or .html", path));
  return static_cast<ResultsFormat>(found - extensions.begin());
}

void check_output_names(std::vector<std::string> const &outputs,
                        std::vector<std::string> const &inputs) {
  std::vector<std::string> taken = inputs;
  for (std::string const &path : outputs) {
    results_format_of(path);
    for (std::string const &other : taken)
      if (is_same_file(path, other))
        throw InputError(fmt::format("-o: '{}' is named twice", path));
    taken.push_back(path);
  }
}

std::string render(std::vector<Run> const &runs, ResultsFormat format) {
  if (format == ResultsFormat::html)
    return to_html(compose_report(runs));
  if (format == ResultsFormat::markdown)
    return to_markdown(compose_report(runs));
  std::string text = format == ResultsFormat::csv ? csv_header() : "";
  for (Run const &run : runs) {
    if (format == ResultsFormat::jsonl)
      text += jsonl_of(run);
    else
      for (CaseRecord const &record : run.cases)
        text += csv_line(run.record, record);
  }
  return text;
}

Outputs::Outputs(std::vector<std::string> const &paths) {
  for (std::string const &path : paths)
    outputs_.emplace_back(path);
}

void Outputs::resume(RunRecord const &record) {
  Output &log = *std::find_if(outputs_.begin(), outputs_.end(), [](Output const &output) {
    return output.format == ResultsFormat::jsonl;
  });
  if (!log.file.is_regular())
    throw InputError("--resume: " + log.file.path() + " is not a regular file");
  ResultsFile const earlier = read_results(log.file.path());
  if (earlier.runs.empty())
    return;
  require_same_setting(log.file.path(), earlier.runs.back().record, as_saved(record));
  runs_ = {earlier.runs.back()};
  if (run().latest().required.any() && !record.required.any())
    warn(log.file.path() + " had a required rate; without the flag, it no longer applies");
  resumed_ = &log;
  resumed_bytes_ = earlier.intact_bytes;
  for (std::size_t at = 0; at < run().cases.size(); ++at)
    resumed_cases_.emplace(run().cases[at].key(), at);
  announce_earlier_cases(log.file.path(), run());
}

void Outputs::start(RunRecord const &record) {
  if (resumed_ != nullptr)
    unwritten_resumption_.emplace(as_saved(record)).resumed = true;
  else
    runs_.front().record = as_saved(record);
  for (Output &output : outputs_) {
    if (&output == resumed_) {
      output.file.truncate(resumed_bytes_);
      output.file.append("\n");
    } else if (output.file.has_content()) {
      output.file.back_up_and_replace(render(runs_, output.format));
    } else if (!output.is_page()) {
      output.file.append(render(runs_, output.format));
    }
  }
  // Record a changed plan or requirement now: no case may follow, or the run may be killed before
  // one ends.
  if (unwritten_resumption_ &&
      (record.planned != run().planned() || record.required.key() != run().latest().required.key()))
    append_to_logs(take_resumption_line());
  std::for_each(record.warnings.begin(), record.warnings.end(), warn);
}

std::string Outputs::take_resumption_line() {
  if (!unwritten_resumption_)
    return {};
  RunRecord const &resumption = runs_.front().resumptions.emplace_back(*unwritten_resumption_);
  unwritten_resumption_.reset();
  return json_line(resumption);
}

void Outputs::append_to_logs(std::string const &lines) {
  for (Output &output : outputs_)
    if (output.format == ResultsFormat::jsonl)
      output.file.append(lines);
}

void Outputs::add(CaseRecord const &record) {
  Run &current = runs_.front();
  auto const tried = resumed_cases_.find(record.key());
  bool const is_retry = tried != resumed_cases_.end();
  if (is_retry && current.cases[tried->second].status == record.status)
    return; // it still cannot run
  (is_retry ? current.cases[tried->second] : current.cases.emplace_back()) = record;
  append_to_logs(take_resumption_line() + json_line(record));
  for (Output &output : outputs_) {
    if (output.format == ResultsFormat::csv && is_retry && output.file.is_regular())
      output.file.replace(render(runs_, output.format));
    else if (output.format == ResultsFormat::csv)
      output.file.append(csv_line(current.record, record));
  }
  refresh_pages();
}

void Outputs::add(Samples const &samples) {
  std::string lines;
  for (Sample const &sample : samples)
    lines += json_line(runs_.front().samples.emplace_back(sample));
  append_to_logs(lines);
  refresh_pages();
}

void Outputs::refresh_pages() {
  // A page is written anew each time, which must not come to dominate a long sweep.
  bool const can_rewrite = std::all_of(outputs_.begin(), outputs_.end(), [](Output const &output) {
    return !output.is_page() || output.file.is_regular();
  });
  if (can_rewrite && page_seconds_ < 1 + age_.seconds() / 20)
    page_seconds_ += seconds_of([&] { write_pages(); });
}

void Outputs::write_pages() {
  for (Output &output : outputs_)
    if (output.is_page())
      output.file.replace(render(runs_, output.format));
}

} // namespace tilemul::app
