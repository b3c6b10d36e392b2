#include <app/report/sections/tables.hpp>

#include <app/support/text.hpp>

#include <fmt/core.h>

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

std::string time_cell(CaseRecord const *record) {
  if (record == nullptr)
    return {};
  return record->passed() ? format_seconds(*record->seconds) : std::string(name(record->status));
}

std::string speedup_cell(CaseRecord const *record, CaseRecord const *base) {
  if (record == nullptr || base == nullptr || !record->passed() || !base->passed())
    return {};
  double const ratio = *base->seconds / *record->seconds;
  return format_number(ratio, ratio < 1 ? 2 : 3) + "x";
}

std::string number_cell(Measured value) { return value ? format_number(*value) : ""; }

std::string error_cell(Measured value) {
  if (!value)
    return {};
  return *value == 0 ? "0" : fmt::format("{:.1e}", *value);
}

Table problem_table(Selection const &problem) {
  Case const &first = problem.front()->what;
  Table table{describe_problem(first),
              {words("backend"), words("kernel"), words("path"), numbers("time"), numbers("spread"),
               numbers(rate_unit(first.input.type)), numbers("allocate"), numbers("upload"),
               numbers("compute"), numbers("download"), numbers("communication"),
               numbers("memory a rank"), numbers("GFLOP/J"), numbers("vs serial naive"),
               numbers("vs KokkosBlas"), numbers("max error"), numbers("of limit"),
               words("verdict")}};
  CaseRecord const *const serial_naive = naive_on("serial", problem);
  Baselines const baselines(problem);
  bool has_ratio = false;
  for (CaseRecord const *const record : problem) {
    Case const &what = record->what;
    CaseRecord const *const baseline = baselines.of(what);
    std::string against = speedup_cell(record, baseline);
    if (!against.empty())
      against += " " + baseline->path;
    has_ratio = has_ratio || (!against.empty() && record != baseline);
    table.rows.push_back(
        {describe_backend(what), kernel_cell(*record), path_cell(*record),
         seconds_cell(record->seconds),
         record->repeats > 1 && record->spread ? fmt::format("{:.1f}%", 100 * *record->spread) : "",
         number_cell(record->gflops), seconds_cell(record->allocate_seconds),
         seconds_cell(record->upload_seconds), seconds_cell(record->kernel_seconds),
         seconds_cell(record->download_seconds), seconds_cell(record->communication_seconds),
         record->memory_per_rank ? format_bytes(*record->memory_per_rank) : "",
         number_cell(record->gflop_per_joule), speedup_cell(record, serial_naive), against,
         error_cell(record->max_abs_error),
         record->error_ratio ? fmt::format("{:.2f}", *record->error_ratio) : "",
         std::string(record->verdict())});
    if (record->status == Status::ok && !record->is_inconclusive())
      continue;
    std::string const who = describe_backend(what) + " " + describe_kernel(what);
    table.notes.push_back(fmt::format("{}: {}: {}", record->verdict(), who, record->reason));
  }
  if (has_ratio && first.input.op == Op::aat)
    table.notes.emplace_back(aat_note);
  table.drop_empty_columns();
  return table;
}

Table machine_table(RunRecord const &run) {
  auto const counted = [](int count, char const *unit) {
    return count == 0 ? "" : fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
  };
  std::string const version = run.blas_version.empty() ? run.blas : run.blas_version;

  Table table;
  auto const add = [&](char const *label, std::string const &value) {
    if (!value.empty())
      table.rows.push_back({label, value});
  };
  add("build", joined({labelled("tilemul ", run.version), labelled("Kokkos ", run.kokkos),
                       run.compiler, labelled("CUDA ", run.cuda)}));
  add("backends", join(run.backends));
  add("host", joined({run.host, counted(static_cast<int>(run.hosts.size()), "rank"),
                      labelled("Slurm job ", run.slurm_job)}));
  add("CPU", joined({run.cpu, counted(run.cpus, "CPU"), run.isa, run.binding}));
  add("host BLAS", joined({version, labelled("kernels for ", run.blas_core),
                           counted(run.blas_threads, "thread")}));
  if (!run.gpu.empty())
    add("GPU", joined({run.gpu, format_bytes(run.gpu_memory),
                       labelled("capability ", run.gpu_capability), run.gpu_uuid}));
  add("GPU BLAS", labelled("cuBLAS ", run.cublas));
  add("label", run.label);
  return table;
}

std::string result_line(Tally const &tally) {
  return fmt::format("RESULT {} ok={} wrong={} error={} skipped={}",
                     tally.passed() ? "PASS" : "FAIL", tally.ok, tally.wrong, tally.error,
                     tally.skipped);
}

} // namespace tilemul::app
