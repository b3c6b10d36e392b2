#include <app/report/sections/sections.hpp>

#include <app/report/sections/tables.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

/// The group, problem, backend and kernel of each case that failed.
using Failures = std::set<
    std::tuple<RunGroup const *, decltype(Case().problem_key()), std::string, std::string>>;

Failures failures_in(RunGroups const &groups) {
  Failures found;
  for (RunGroup const &group : groups)
    for (CaseRecord const *const record : group.cases)
      if (Case const &what = record->what; record->failed())
        found.emplace(&group, what.problem_key(), what.backend, what.kernel);
  return found;
}

/// A backend in one group of runs, with its cases of the problem that is being scored.
struct Platform {
  std::string name;
  RunGroup const *group;
  Selection cases; // one for each kernel
};

/// Whether the kernel failed or cannot run there, as opposed to merely not having been timed.
bool fails_on(Platform const &platform, std::string const &kernel, Failures const &failed) {
  Case const &here = platform.cases[0]->what;
  KernelRow const *const row = find_kernel(kernel);
  bool const needs_cuda = row != nullptr && !row->devices.contains(0);
  return (needs_cuda && here.backend != "cuda") ||
         failed.count({platform.group, here.problem_key(), here.backend, kernel}) > 0;
}

std::string percent(double fraction) {
  return fmt::format("{:.{}f}%", 100 * fraction, fraction > 0 && fraction < 0.0995 ? 1 : 0);
}

/// The best case of each kernel, or a failed one where none passed: the choice of a problem
/// must not avoid a failure.
Selection scored_cases(RunGroup const &group) {
  if (group.runs.front()->record.mode != compare_mode)
    return {};
  Selection scored = best_of_each_kernel(group.cases);
  for (Selection const &variants : group_by(group.cases, kernel_key)) {
    Selection const failed = where(variants, std::mem_fn(&CaseRecord::failed));
    if (!failed.empty() && passed(variants).empty())
      scored.push_back(*std::max_element(failed.begin(), failed.end(), [](auto one, auto other) {
        return one->what.threads < other->what.threads;
      }));
  }
  return scored;
}

/// The problem with the most cases; of those, the largest.
Selection fullest_problem(Selection const &workload) {
  std::vector<Selection> const problems = by_problem(workload);
  return *std::max_element(problems.begin(), problems.end(),
                           [](auto const &one, auto const &other) {
                             return std::tuple(one.size(), one[0]->what.input.operations()) <
                                    std::tuple(other.size(), other[0]->what.input.operations());
                           });
}

std::vector<std::string> score_row(std::string const &kernel,
                                   std::vector<Platform> const &platforms, Failures const &failed) {
  std::vector<std::string> row{kernel, ""};
  double inverses = 0;
  bool measured = true;
  bool fails = false;
  for (Platform const &platform : platforms) {
    CaseRecord const *const own =
        fastest(platform.cases, [&](Case const &what) { return what.kernel == kernel; });
    if (fails_on(platform, kernel, failed)) {
      fails = true;
      row.push_back(percent(0));
    } else if (own == nullptr) {
      measured = false;
      row.emplace_back();
    } else {
      double const efficiency = *own->gflops / *fastest(platform.cases)->gflops;
      inverses += 1 / efficiency;
      row.push_back(percent(efficiency));
    }
  }
  if (fails || measured)
    row[1] = percent(fails ? 0 : platforms.size() / inverses);
  return row;
}

} // namespace

Section portability(RunGroups const &groups) {
  Section section{"Performance portability",
                  "Pennycook's score: the harmonic mean, over the platforms, of a kernel's rate as "
                  "a share of the best rate there. It is 0 if the kernel fails or cannot run on "
                  "one, and left out if it was not timed on one."};
  auto const [all, group_of] = pool(groups, scored_cases);
  Failures const failed = failures_in(groups);
  for (Selection const &workload : group_by(all, describe_workload)) {
    Selection const problem = fullest_problem(workload);
    std::vector<Platform> platforms;
    std::map<std::string, std::size_t> places;
    for (CaseRecord const *const record : problem) {
      std::string const name = group_of.at(record)->titled(describe_backend(record->what));
      auto const [place, is_new] = places.emplace(name, platforms.size());
      if (is_new)
        platforms.push_back({name, group_of.at(record), {}});
      platforms[place->second].cases.push_back(record);
    }
    auto const kernels = group_by(problem, [](Case const &what) { return what.kernel; });
    if (platforms.size() < 2 || kernels.size() < 2)
      continue;
    Table table{describe_problem(problem[0]->what), {words("kernel"), numbers("score")}};
    for (Platform const &platform : platforms)
      table.columns.push_back(numbers(platform.name));
    for (Selection const &kernel : kernels)
      table.rows.push_back(score_row(kernel[0]->what.kernel, platforms, failed));
    section.tables.push_back(table);
  }
  return section;
}

Section errors(RunGroups const &groups) {
  Section section{"Errors",
                  "The largest over all entries of all cases that passed. An error passes at up to "
                  "1 of its limit; integers must be equal."};
  Selection const all = pool(groups, &RunGroup::cases).cases;
  for (Selection const &type : group_by(passed(all), [](Case const &c) { return c.input.type; })) {
    Table table{std::string(name(type[0]->what.input.type)),
                {words("backend"), words("kernel"), numbers("cases"), numbers("max error"),
                 numbers("of limit")}};
    for (Selection const &cases :
         group_by(type, [](Case const &what) { return std::tuple(what.backend, what.kernel); })) {
      Measured error;
      Measured ratio;
      for (CaseRecord const *const record : cases) {
        error = std::max(error, record->max_abs_error);
        ratio = std::max(ratio, record->error_ratio);
      }
      table.rows.push_back({cases[0]->what.backend, cases[0]->what.kernel,
                            std::to_string(cases.size()), error_cell(error),
                            ratio ? fmt::format("{:.2f}", *ratio) : ""});
    }
    section.tables.push_back(table);
  }
  return section;
}

} // namespace tilemul::app
