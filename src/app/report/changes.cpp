#include <app/report/changes.hpp>

#include <app/report/tables.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

using Key = decltype(Case().key());

bool has_failed(CaseRecord const &record) {
  return record.status == Status::wrong || record.status == Status::error;
}

std::map<Key, CaseRecord const *> representatives(std::vector<Run> const &runs) {
  Selection all;
  for (Run const &run : runs)
    for (CaseRecord const &record : run.cases)
      all.push_back(&record);
  std::map<Key, CaseRecord const *> chosen;
  for (Selection const &repeats : group_by(all, std::mem_fn(&Case::key))) {
    Selection const failed = where(repeats, has_failed);
    Selection timed = passed(repeats);
    std::sort(timed.begin(), timed.end(),
              [](auto one, auto other) { return one->seconds < other->seconds; });
    chosen[repeats[0]->what.key()] = !failed.empty()  ? failed[0]
                                     : !timed.empty() ? timed[(timed.size() - 1) / 2]
                                                      : repeats[0];
  }
  return chosen;
}

CaseChange classify(CaseRecord const *before, CaseRecord const *after, double tolerance) {
  auto const as = [&](Change change, double allowed = 0) {
    return CaseChange{change, before, after, allowed};
  };
  bool const had_passed = before != nullptr && before->passed();
  if (after != nullptr && has_failed(*after))
    return as(before != nullptr && before->status == after->status ? Change::same
                                                                   : Change::newly_wrong);
  if (after == nullptr || !after->passed())
    return as(before != nullptr && before->status != Status::skipped ? Change::missing
                                                                     : Change::same);
  if (!had_passed)
    return as(Change::added);
  double const allowed = tolerance + before->spread.value_or(0) + after->spread.value_or(0);
  if (*after->seconds > *before->seconds * (1 + allowed))
    return as(Change::slower, allowed);
  return as(*before->seconds > *after->seconds * (1 + allowed) ? Change::faster : Change::same,
            allowed);
}

double growth(CaseChange const &one) {
  bool const timed = one.change == Change::slower || one.change == Change::faster;
  return timed ? *one.after->seconds / *one.before->seconds - 1 : 0;
}

std::string remark(CaseChange const &one) {
  if (one.after == nullptr)
    return {};
  if (one.before != nullptr && one.before->passed() && one.after->passed() &&
      one.before->path != one.after->path)
    return fmt::format("path {}, was {}", one.after->path, one.before->path);
  return one.after->reason;
}

} // namespace

std::vector<CaseChange> find_changes(std::vector<Run> const &before, std::vector<Run> const &after,
                                     double tolerance) {
  std::map<Key, std::pair<CaseRecord const *, CaseRecord const *>> pairs;
  for (auto const &[key, record] : representatives(before))
    pairs[key].first = record;
  for (auto const &[key, record] : representatives(after))
    pairs[key].second = record;
  std::vector<CaseChange> changes;
  changes.reserve(pairs.size());
  for (auto const &[key, pair] : pairs)
    changes.push_back(classify(pair.first, pair.second, tolerance));
  return changes;
}

bool has_regression(std::vector<CaseChange> const &changes) {
  return std::any_of(changes.begin(), changes.end(),
                     [](CaseChange const &one) { return one.change <= Change::slower; });
}

Table changes_table(std::vector<CaseChange> changes) {
  constexpr std::array names{"newly wrong", "slower", "missing", "faster", "added"};
  std::stable_sort(changes.begin(), changes.end(), [](auto const &one, auto const &other) {
    return std::tuple(one.change, growth(other)) < std::tuple(other.change, growth(one));
  });
  Table table{"",
              {words("change"), words("case"), numbers("old"), numbers("new"), numbers("time"),
               numbers("allowed"), words("note")},
              {},
              {}};
  for (CaseChange const &one : changes) {
    if (one.change == Change::same)
      continue;
    bool const timed = growth(one) != 0;
    table.rows.push_back({names[static_cast<std::size_t>(one.change)],
                          describe((one.after != nullptr ? one.after : one.before)->what),
                          time_cell(one.before), time_cell(one.after),
                          timed ? fmt::format("{:+.1f}%", 100 * growth(one)) : "",
                          timed ? fmt::format("{:.1f}%", 100 * one.allowed) : "", remark(one)});
  }
  table.drop_empty_columns();
  return table;
}

std::string result_line(std::vector<CaseChange> const &changes) {
  auto const count = [&](Change change) {
    return std::count_if(changes.begin(), changes.end(),
                         [&](CaseChange const &one) { return one.change == change; });
  };
  return fmt::format("RESULT {} same={} faster={} slower={} wrong={} missing={} added={}",
                     has_regression(changes) ? "FAIL" : "PASS", count(Change::same),
                     count(Change::faster), count(Change::slower), count(Change::newly_wrong),
                     count(Change::missing), count(Change::added));
}

} // namespace tilemul::app
