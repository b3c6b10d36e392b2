#include <app/report/sections/tables.hpp>

#include <app/support/text.hpp>

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

namespace tilemul::app {
namespace {

std::string seconds_cell(Measured seconds) { return seconds ? format_seconds(*seconds) : ""; }

/// For a portable kernel the path repeats its name, and the tile says more.
std::string path_cell(CaseRecord const &record) {
  std::string const prefix = record.what.kernel + ", ";
  KernelRow const *const row = find_kernel(record.path);
  if (row == nullptr || !row->heeds_tile() || record.plan.rfind(prefix, 0) != 0)
    return record.path;
  std::string shape = record.plan.substr(prefix.size());
  std::string const word = "block ";
  if (std::size_t const at = shape.find(word); at != std::string::npos)
    shape.erase(at, word.size());
  return shape;
}

/// Without the tile and block where the path shows them.
std::string kernel_cell(CaseRecord const &record) {
  Case what = record.what;
  if (path_cell(record) != record.path) {
    what.tile = 0;
    what.block = {};
  }
  return describe_kernel(what);
}

/// Only for a batch, whose speed is usually that of the memory.
std::string data_rate_cell(CaseRecord const &record) {
  bool const applies = record.passed() && record.what.input.batch > 0;
  return applies ? noise_mark(record) + format_number(record.data_rate()) : "";
}

std::string joined(std::initializer_list<std::string> parts) {
  std::string text;
  for (std::string const &part : parts)
    if (!part.empty())
      text += (text.empty() ? "" : ", ") + part;
  return text;
}

std::string labelled(char const *label, std::string const &value) {
  return value.empty() ? "" : label + value;
}

} // namespace

std::string rate_unit(ScalarType type) { return is_floating(type) ? "GFLOP/s" : "GOP/s"; }

std::string noise_mark(CaseRecord const &record) { return record.is_noisy() ? "~" : ""; }

std::string time_cell(CaseRecord const *record) {
  if (record == nullptr)
    return {};
  return record->passed() ? noise_mark(*record) + format_seconds(*record->seconds)
                          : std::string(name(record->status));
}

std::string speedup_cell(CaseRecord const *record, CaseRecord const *base) {
  if (record == nullptr || base == nullptr || !record->passed() || !base->passed())
    return {};
  double const rounded = std::stod(fmt::format("{:.2e}", *base->seconds / *record->seconds));
  return noise_mark(record->is_noisy() ? *record : *base) + format_number(rounded) + "x";
}

std::string rate_cell(CaseRecord const &record) {
  return noise_mark(record) + number_cell(record.gflops);
}

std::string share_cell(CaseRecord const &record) {
  Measured const percent = record.percent_of_ceiling();
  return percent ? fmt::format("{}{:.1f}%", noise_mark(record), *percent) : "";
}

std::string number_cell(Measured value) { return value ? format_number(*value) : ""; }

std::string error_cell(Measured value) {
  if (!value)
    return {};
  return *value == 0 ? "0" : fmt::format("{:.1e}", *value);
}

Table problem_table(Selection const &problem) {
  Case const &first = problem.front()->what;
  // A kernel with a guard gives up some accuracy for its speed, so the two are shown together.
  auto const is_guarded = [](CaseRecord const &record) {
    return record.fallback_share.has_value();
  };
  auto const error_column = where(problem, is_guarded).empty() ? details : numbers;
  Table table{describe_problem(first),
              {words("backend"),
               words("kernel"),
               words("path"),
               numbers("time"),
               details("spread"),
               numbers(rate_unit(first.input.type)),
               numbers("GB/s"),
               numbers("of ceiling"),
               details("allocate"),
               details("upload"),
               details("compute"),
               details("download"),
               details("communication"),
               details("memory a rank"),
               details("GFLOP/J"),
               details("vs serial naive"),
               numbers("vs KokkosBlas"),
               error_column("max error"),
               details("of limit"),
               words("verdict")}};
  CaseRecord const *const serial_naive = naive_on("serial", problem);
  Baselines const baselines(problem);
  bool has_ratio = false;
  for (CaseRecord const *const record : problem) {
    Case const &what = record->what;
    CaseRecord const *const baseline = baselines.of(what);
    std::string against = speedup_cell(record, baseline);
    if (!against.empty()) // a loop's whole path would not fit, and is in its own row
      against += " " + (is_loop_of_calls(*baseline) ? "loop" : baseline->path);
    has_ratio = has_ratio || (!against.empty() && record != baseline);
    table.rows.push_back(
        {describe_backend(what),
         kernel_cell(*record),
         path_cell(*record),
         seconds_cell(record->seconds),
         record->repeats > 1 && record->spread ? fmt::format("{:.1f}%", 100 * *record->spread) : "",
         rate_cell(*record),
         data_rate_cell(*record),
         share_cell(*record),
         seconds_cell(record->allocate_seconds),
         seconds_cell(record->upload_seconds),
         seconds_cell(record->kernel_seconds),
         seconds_cell(record->download_seconds),
         seconds_cell(record->communication_seconds),
         record->memory_per_rank ? format_bytes(*record->memory_per_rank) : "",
         number_cell(record->gflop_per_joule),
         speedup_cell(record, serial_naive),
         against,
         error_cell(record->max_abs_error),
         record->error_ratio ? fmt::format("{:.2f}", *record->error_ratio) : "",
         std::string(record->verdict()) + (record->is_noisy() ? ", noisy" : "")});
    std::string const who = describe_method(what);
    if (record->status != Status::ok || record->is_inconclusive())
      table.notes.push_back(fmt::format("{}: {}: {}", record->verdict(), who, record->reason));
    if (record->fallback_share > 0)
      table.notes.push_back(fmt::format("{}: {}", who, record->plan));
    if (record->is_noisy())
      table.notes.push_back(fmt::format("noisy: {}: {}", who, record->noise));
  }
  if (has_ratio && first.input.op != Op::gemm)
    table.notes.emplace_back(aat_note);
  if (!where(passed(problem), is_loop_of_calls).empty())
    table.notes.emplace_back(loop_note);
  if (!where(passed(problem), is_narrow_baseline).empty())
    table.notes.emplace_back(narrow_note);
  table.drop_empty_columns();
  return table;
}

std::string blas_name(RunRecord const &run) {
  auto const word_after = [&](std::string_view prefix) {
    std::string const &text = run.blas_version;
    std::size_t const at = text.find(prefix);
    if (at == std::string::npos || text.empty())
      return std::string();
    std::size_t const start = at + prefix.size();
    return " " + text.substr(start, text.find_first_of(" -", start) - start);
  };
  if (run.blas == "openblas")
    return "OpenBLAS" + word_after("OpenBLAS ");
  if (run.blas == "mkl")
    return "MKL" + word_after("Version ");
  if (run.blas == "blis")
    return "BLIS" + word_after("");
  if (run.blas == "flexiblas")
    return "FlexiBLAS";
  return run.blas_file.empty() ? run.blas
                               : std::filesystem::path(run.blas_file).filename().string();
}

Table machine_table(RunRecord const &run) {
  auto const if_any = [](std::size_t count, char const *noun) {
    return count == 0 ? "" : counted(count, noun);
  };
  Table table;
  auto const add = [&](char const *label, std::string const &value) {
    if (!value.empty())
      table.rows.push_back({label, value});
  };
  add("build", joined({labelled("tilemul ", run.version), labelled("Kokkos ", run.kokkos),
                       run.compiler, labelled("CUDA ", run.cuda)}));
  add("backends", join(run.backends));
  add("host",
      joined({run.host, if_any(run.hosts.size(), "rank"), labelled("Slurm job ", run.slurm_job)}));
  add("CPU", joined({run.cpu, if_any(run.cpus, "CPU"), run.isa, run.binding}));
  add("host BLAS", joined({blas_name(run), labelled("kernels for ", run.blas_core),
                           if_any(run.blas_threads, "thread")}));
  add("BLAS file", run.blas_file);
  if (!run.gpu.empty())
    add("GPU", joined({run.gpu, format_bytes(run.gpu_memory),
                       labelled("capability ", run.gpu_capability), run.gpu_uuid}));
  add("GPU BLAS", joined({labelled("cuBLAS ", run.cublas), run.cublas_settings}));
  add("label", run.label);
  return table;
}

std::string result_line(Tally const &tally) {
  return fmt::format("RESULT {} ok={} wrong={} error={} skipped={}",
                     tally.passed() ? "PASS" : "FAIL", tally.ok, tally.wrong, tally.error,
                     tally.skipped);
}

} // namespace tilemul::app
