#pragma once

// Picking and grouping the cases of a run.

#include <app/results/records.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

namespace tilemul::app {

/// Non-owning pointers to cases.
using Selection = std::vector<CaseRecord const *>;

inline Selection select_all(Cases const &cases) {
  Selection all;
  for (CaseRecord const &record : cases)
    all.push_back(&record);
  return all;
}

template <class Test>
Selection where(Selection cases, Test const &test) {
  auto const fails = [&](CaseRecord const *record) { return !test(*record); };
  cases.erase(std::remove_if(cases.begin(), cases.end(), fails), cases.end());
  return cases;
}

inline Selection passed(Selection const &cases) {
  return where(cases, std::mem_fn(&CaseRecord::passed));
}

inline Selection passed_in_one_process(Selection const &cases) {
  return where(passed(cases), [](CaseRecord const &record) { return record.what.ranks == 0; });
}

/// The groups of cases with an equal key, in the order of their first members.
template <class Key>
std::vector<Selection> group_by(Selection const &cases, Key const &key) {
  std::vector<Selection> groups;
  std::map<decltype(key(Case())), std::size_t> places;
  for (CaseRecord const *const record : cases) {
    auto const [place, is_new] = places.emplace(key(record->what), groups.size());
    if (is_new)
      groups.emplace_back();
    groups[place->second].push_back(record);
  }
  return groups;
}

inline std::vector<Selection> by_problem(Selection const &cases) {
  return group_by(cases, [](Case const &what) { return what.problem_key(); });
}

inline std::vector<Selection> by_problem_and_backend(Selection const &cases) {
  return group_by(cases, [](Case const &what) {
    return std::tuple(what.problem_key(), what.backend, what.transfers);
  });
}

/// The fastest of the cases that passed and meet the test; null if there is none.
template <class Test>
CaseRecord const *fastest(Selection const &cases, Test const &test) {
  CaseRecord const *best = nullptr;
  for (CaseRecord const *const record : cases)
    if (record->passed() && test(record->what) &&
        (best == nullptr || record->gflops > best->gflops))
      best = record;
  return best;
}

inline CaseRecord const *fastest(Selection const &cases) {
  return fastest(cases, [](Case const & /*what*/) { return true; });
}

inline Selection noisy(Selection const &cases) {
  return where(cases, std::mem_fn(&CaseRecord::is_noisy));
}

/// The fastest case. Null if there is none, or if noise leaves that open: the case is noisy
/// itself, or a noisy one was faster in its best call.
inline CaseRecord const *winner(Selection const &cases) {
  CaseRecord const *const best = fastest(cases);
  for (CaseRecord const *const record : noisy(cases))
    if (record == best || record->seconds_min < best->seconds)
      return nullptr;
  return best;
}

/// The fastest KokkosBlas case on each backend and thread count, among the cases of one problem.
class Baselines {
public:
  explicit Baselines(Selection const &problem) {
    for (Selection const &cases : group_by(problem, place))
      best_[place(cases[0]->what)] = fastest(cases, std::mem_fn(&Case::is_baseline));
  }

  /// For one of those cases; null if it has none.
  CaseRecord const *of(Case const &ours) const { return best_.at(place(ours)); }

private:
  using Place = std::tuple<std::string, int, bool, int>;
  static Place place(Case const &what) {
    return {what.backend, what.threads, what.transfers, what.ranks};
  }

  std::map<Place, CaseRecord const *> best_;
};

inline CaseRecord const *naive_on(std::string_view backend, Selection const &problem) {
  return fastest(problem, [&](Case const &what) {
    return what.kernel == detail::name(Kernel::naive) && what.backend == backend;
  });
}

} // namespace tilemul::app
