#include <app/report/sections/changes.hpp>

#include <app/report/sections/tables.hpp>

#include <fmt/core.h>

#include <set>

namespace tilemul::app {
namespace {

/// The runs of one mode in one file.
struct ModeResults {
  Selection cases;
  std::set<int> ranks;
  bool is_incomplete = false;
};

void add_run(Run const &run, ModeResults &results) {
  results.is_incomplete = results.is_incomplete || run.unfinished() > 0;
  for (CaseRecord const &record : run.cases) {
    results.cases.push_back(&record);
    results.ranks.insert(record.rank);
  }
}

CaseRecord const *representative(Selection const &repeats) {
  if (Selection const failed = where(repeats, std::mem_fn(&CaseRecord::failed)); !failed.empty())
    return failed[0];
  Selection timed = passed(repeats);
  if (Selection const steady = where(timed, std::not_fn(&CaseRecord::is_noisy)); !steady.empty())
    timed = steady;
  std::sort(timed.begin(), timed.end(),
            [](auto one, auto other) { return one->seconds < other->seconds; });
  if (!timed.empty())
    return timed[(timed.size() - 1) / 2];
  return repeats.empty() ? nullptr : repeats[0];
}

CaseChange classify(CaseRecord const *before, CaseRecord const *after, bool after_is_incomplete,
                    double tolerance) {
  auto const as = [&](Change change, double allowed = 0) {
    return CaseChange{change, before, after, allowed};
  };
  bool const had_passed = before != nullptr && before->passed();
  if (after != nullptr && after->failed())
    return as(before != nullptr && before->failed() ? Change::still_wrong : Change::newly_wrong);
  if (after == nullptr ? after_is_incomplete : had_passed && !after->passed())
    return as(Change::lost);
  if (after == nullptr || !after->passed())
    return as(before != nullptr && before->status != Status::skipped ? Change::missing
                                                                     : Change::same);
  if (!had_passed)
    return as(Change::added);
  if (before->is_noisy() || after->is_noisy())
    return as(Change::inconclusive);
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
    return one.change == Change::lost ? "the new run is incomplete" : "";
  if (one.change == Change::inconclusive)
    return one.after->is_noisy() ? "new: " + one.after->noise : "old: " + one.before->noise;
  if (one.before != nullptr && one.before->passed() && one.after->passed() &&
      one.before->path != one.after->path)
    return fmt::format("path {}, was {}", one.after->path, one.before->path);
  return one.after->reason;
}

std::string case_cell(CaseChange const &one) {
  CaseRecord const &record = *(one.after != nullptr ? one.after : one.before);
  return (one.mode == compare_mode ? "" : one.mode + " ") + describe(record.what) +
         (one.is_of_one_rank ? fmt::format(", rank {} on {}", record.rank, record.host) : "");
}

void add_changes(ModeResults const &before, ModeResults const &after, std::string const &mode,
                 double tolerance, std::vector<CaseChange> &changes) {
  // The median of all ranks would hide one slow node.
  bool const by_rank = before.ranks.size() > 1 && before.ranks == after.ranks;
  auto const key = [&](CaseRecord const *record) {
    return std::tuple(record->what.key(), by_rank ? record->rank : 0);
  };
  std::map<decltype(key(nullptr)), std::pair<Selection, Selection>> pairs;
  for (CaseRecord const *const record : before.cases)
    pairs[key(record)].first.push_back(record);
  for (CaseRecord const *const record : after.cases)
    pairs[key(record)].second.push_back(record);
  for (auto const &[unused, pair] : pairs) {
    CaseChange &change = changes.emplace_back(classify(
        representative(pair.first), representative(pair.second), after.is_incomplete, tolerance));
    change.mode = mode;
    change.is_of_one_rank = by_rank;
  }
}

} // namespace

std::vector<CaseChange> find_changes(std::vector<Run> const &before, std::vector<Run> const &after,
                                     double tolerance) {
  std::map<std::string, std::pair<ModeResults, ModeResults>> modes;
  for (Run const &run : before)
    add_run(run, modes[run.record.mode].first);
  for (Run const &run : after)
    add_run(run, modes[run.record.mode].second);
  std::vector<CaseChange> changes;
  for (auto const &[mode, results] : modes)
    add_changes(results.first, results.second, mode, tolerance, changes);
  return changes;
}

bool has_regression(std::vector<CaseChange> const &changes) {
  return std::any_of(changes.begin(), changes.end(),
                     [](CaseChange const &one) { return one.change <= Change::slower; });
}

Table changes_table(std::vector<CaseChange> changes) {
  constexpr std::array names{"newly wrong", "lost",         "slower", "still wrong",
                             "missing",     "inconclusive", "faster", "added"};
  std::stable_sort(changes.begin(), changes.end(), [](auto const &one, auto const &other) {
    return std::tuple(one.change, growth(other)) < std::tuple(other.change, growth(one));
  });
  Table table{"",
              {words("change"), words("case"), numbers("old"), numbers("new"), numbers("time"),
               numbers("allowed"), words("note")}};
  for (CaseChange const &one : changes) {
    if (one.change == Change::same)
      continue;
    bool const timed = growth(one) != 0;
    table.rows.push_back({names[static_cast<std::size_t>(one.change)], case_cell(one),
                          time_cell(one.before), time_cell(one.after),
                          timed ? fmt::format("{:+.1f}%", 100 * growth(one)) : "",
                          timed ? fmt::format("{:.1f}%", 100 * one.allowed) : "", remark(one)});
  }
  table.drop_empty_columns();
  return table;
}

int count_of(Change change, std::vector<CaseChange> const &changes) {
  return static_cast<int>(std::count_if(
      changes.begin(), changes.end(), [&](CaseChange const &one) { return one.change == change; }));
}

std::string result_line(std::vector<CaseChange> const &changes) {
  auto const count = [&](Change change) { return count_of(change, changes); };
  return fmt::format("RESULT {} same={} faster={} slower={} wrong={} missing={} added={} lost={} "
                     "still_wrong={}",
                     has_regression(changes) ? "FAIL" : "PASS", count(Change::same),
                     count(Change::faster), count(Change::slower), count(Change::newly_wrong),
                     count(Change::missing), count(Change::added), count(Change::lost),
                     count(Change::still_wrong));
}

} // namespace tilemul::app
