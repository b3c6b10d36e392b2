#include <app/report/sections/summaries.hpp>

#include <app/report/sections/tables.hpp>
#include <app/study/access_model.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

std::string count_cell(double count) { return fmt::format("{:.0f}", count); }

/// The cases on which a size's speed-ups are based. Each may be null.
struct Naive {
  CaseRecord const *serial;
  CaseRecord const *threaded;
};

std::string threaded_backend(Selection const &workload) {
  for (CaseRecord const *const record : workload)
    if (is_threaded_backend(record->what.backend))
      return record->what.backend;
  return "openmp";
}

/// A row for each size and kernel, with the time on each backend.
/// `more` are further columns, whose cells come from finish(cases of the row, Naive of its size).
template <class Finish>
Table backends_side_by_side(Selection const &workload, std::vector<Column> const &more,
                            Finish const &finish) {
  Table table{"", {numbers("size"), words("kernel")}};
  std::map<std::string, std::size_t> column_of;
  for (CaseRecord const *const record : workload)
    if (column_of.emplace(describe_backend(record->what), table.columns.size()).second)
      table.columns.push_back(numbers(describe_backend(record->what)));
  table.columns.insert(table.columns.end(), more.begin(), more.end());
  for (Selection const &problem : by_problem(workload)) {
    Naive const naive{naive_on("serial", problem), naive_on(threaded_backend(workload), problem)};
    for (Selection const &kernel : group_by(problem, describe_kernel)) {
      Case const &first = kernel.front()->what;
      std::vector<std::string> row{to_string(first.input.shape), describe_kernel(first)};
      row.resize(row.size() + column_of.size());
      for (Selection const &backend : group_by(kernel, describe_backend))
        row[column_of.at(describe_backend(backend.front()->what))] = time_cell(backend.front());
      for (std::string const &cell : finish(kernel, naive))
        row.push_back(cell);
      table.rows.push_back(row);
    }
  }
  return table;
}

/// Adds the fastest backend, its gain over serial naive, and a last column from `last_cell`.
template <class LastCell>
Table fastest_backends(Selection const &workload, std::string const &last_name,
                       LastCell const &last_cell) {
  return backends_side_by_side(
      workload, {words("fastest"), numbers("vs serial naive"), numbers(last_name)},
      [&](Selection const &kernel, Naive const &naive) {
        CaseRecord const *const best = fastest(kernel);
        if (best == nullptr)
          return std::vector<std::string>(3);
        return std::vector{noise_mark(*best) + best->what.backend, speedup_cell(best, naive.serial),
                           last_cell(best, naive)};
      });
}

Table three_way(Selection const &workload) {
  return fastest_backends(
      workload, "vs " + threaded_backend(workload) + " naive",
      [](auto best, Naive const &naive) { return speedup_cell(best, naive.threaded); });
}

Table cpu_vs_gpu(Selection const &workload) {
  return fastest_backends(workload, "its largest error",
                          [](auto best, Naive const &) { return error_cell(best->max_abs_error); });
}

Table doubling(Selection const &workload) {
  return backends_side_by_side(
      workload, {numbers("every entry is")}, [](Selection const &kernel, Naive const & /*naive*/) {
        Input const &input = kernel.front()->what.input;
        Selection const checked = where(
            kernel, [](CaseRecord const &record) { return record.status != Status::skipped; });
        auto const is_exact = [](CaseRecord const &record) {
          return record.passed() && record.max_abs_error == 0.0;
        };
        bool const known = input.init == Init::constant && !input.has_scalars() &&
                           !checked.empty() && where(checked, is_exact).size() == checked.size();
        return std::vector{known ? count_cell((input.op != Op::gemm ? 4.0 : 6.0) * input.shape.k)
                                 : ""};
      });
}

std::vector<Selection> by_placement(Selection const &workload) {
  return group_by(workload, std::mem_fn(&Case::placement_key));
}

Table aat_tiling(Selection const &workload) {
  Table table{"",
              {numbers("size"), words("backend"), words("kernel"), numbers("work items"),
               numbers("accesses per item"), numbers("operations per item"), numbers("time"),
               numbers("vs naive")}};
  for (Selection const &cases : by_placement(workload)) {
    CaseRecord const *const naive = naive_on(cases.front()->what.backend, cases);
    for (CaseRecord const *const record : cases) {
      Case const &what = record->what;
      bool const counted = record->reads && record->writes && record->work_items > 0;
      KernelRow const *const row = find_kernel(what.kernel);
      bool const one_sum_each = counted && row != nullptr && !row->heeds_block();
      table.rows.push_back(
          {to_string(what.input.shape), describe_backend(what), describe_kernel(what),
           counted ? count_cell(*record->work_items) : "",
           counted ? count_cell((*record->reads + *record->writes) / *record->work_items) : "",
           one_sum_each ? count_cell(2.0 * what.input.shape.k) : "", time_cell(record),
           speedup_cell(record, naive)});
    }
  }
  table.notes = {"Accesses are to global memory, by the model. Tiled A*A^T computes one triangle, "
                 "so a work item writes two entries."};
  return table;
}

Table cache_blocks(Selection const &workload) {
  Table table{"",
              {numbers("size"), words("backend"), words("kernel"), numbers("global reads"),
               numbers("scratch reads per multiply-add"), numbers("time"), numbers("vs first")}};
  for (Selection const &cases : by_placement(workload)) {
    for (CaseRecord const *const record : cases) {
      Case const &what = record->what;
      table.rows.push_back(
          {to_string(what.input.shape), describe_backend(what), describe_kernel(what),
           record->reads ? count_cell(*record->reads) : "",
           what.block.rows > 0 ? format_number(scratch_reads_per_multiply_add(what.block)) : "",
           time_cell(record), speedup_cell(record, cases.front())});
    }
    if (CaseRecord const *const best = winner(cases))
      table.notes.push_back(
          fmt::format("Best on {} at {}: {}, in {}.", describe_backend(best->what),
                      to_string(best->what.input.shape), best->plan, time_cell(best)));
  }
  return table;
}

} // namespace

std::vector<Table> preset_summary(std::string const &preset, Selection const &cases) {
  // In the order of Preset. The last, acceptance, needs no more than every run prints.
  constexpr std::array summaries{three_way, cpu_vs_gpu, aat_tiling, cache_blocks, doubling};
  static_assert(summaries.size() == std::size_t(Preset::acceptance));
  auto const *const found = std::find(preset_names.begin(), preset_names.end(), preset);
  if (found >= preset_names.begin() + summaries.size())
    return {};
  std::vector<Table> tables;
  for (Selection const &workload : group_by(cases, describe_workload)) {
    Table &table = tables.emplace_back(summaries[found - preset_names.begin()](workload));
    table.title = preset + ": " + describe_workload(workload.front()->what);
    table.drop_empty_columns();
  }
  return tables;
}

} // namespace tilemul::app
