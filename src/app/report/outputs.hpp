#pragma once

// The files that -o names.

#include <app/results/records.hpp>
#include <app/support/locked_file.hpp>
#include <app/support/stopwatch.hpp>

#include <list>
#include <map>

namespace tilemul::app {

enum class ResultsFormat { jsonl, csv, markdown, html };

/// From the extension. Throws InputError for one that names no format.
ResultsFormat results_format_of(std::string const &path);

/// Throws InputError unless each output has a format and is neither an input nor another output.
void check_output_names(std::vector<std::string> const &outputs,
                        std::vector<std::string> const &inputs = {});

/// The whole content of a file.
std::string render(std::vector<Run> const &runs, ResultsFormat format);

/// Keeps the files up to date with a run that grows.
class Outputs {
public:
  /// Fails now, not after the run, for a file that cannot be written.
  explicit Outputs(std::vector<std::string> const &paths);

  /// Takes the run that the first .jsonl file ends with, if any, to continue it.
  /// Throws InputError if its settings differ from those of `record`.
  void resume(RunRecord const &record);
  /// Writes the run's record to the files, and its warnings to standard error.
  void start(RunRecord const &record);
  void add(CaseRecord const &record);
  void add(Samples const &samples);
  void finish() { write_pages(); }

  /// With the cases from before a resumption.
  Run const &run() const { return runs_.front(); }

private:
  struct Output {
    explicit Output(std::string const &path) : format(results_format_of(path)), file(path) {}
    bool is_page() const {
      return format == ResultsFormat::markdown || format == ResultsFormat::html;
    }
    ResultsFormat format;
    LockedFile file;
  };

  /// The line that records the resumption, on the first call; empty afterwards.
  std::string take_resumption_line();
  void append_to_logs(std::string const &lines);
  void refresh_pages();
  void write_pages();

  std::list<Output> outputs_;
  std::vector<Run> runs_{1};
  Output *resumed_ = nullptr;
  std::size_t resumed_bytes_ = 0;
  std::map<decltype(CaseRecord().key()), std::size_t> resumed_cases_; // their places in the run
  std::optional<RunRecord> unwritten_resumption_; // written once it adds a case or changes the plan
  Stopwatch age_;
  double page_seconds_ = 0;
};

} // namespace tilemul::app
