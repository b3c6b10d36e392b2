#include <app/report/sections/rank_tables.hpp>

#include <app/report/sections/tables.hpp>
#include <app/study/sampling.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace tilemul::app {
namespace {

/// Each is empty if nothing was measured.
struct Range {
  Measured least;
  Measured median;
  Measured most;
};

template <class Items, class Measure>
Range range_of(Items const &items, Measure const &measure) {
  std::vector<double> values;
  for (auto const &item : items)
    if (Measured const value = std::invoke(measure, item))
      values.push_back(*value);
  if (values.empty())
    return {};
  auto const [least, most] = std::minmax_element(values.begin(), values.end());
  return {*least, summarize(values).median, *most};
}

Range range_of(Samples const &samples, Measured Telemetry::*sensor) {
  return range_of(samples, [&](Sample const &sample) { return sample.telemetry.*sensor; });
}

std::uint64_t sum_of(Samples const &samples, std::uint64_t Sample::*count) {
  std::uint64_t sum = 0;
  for (Sample const &sample : samples)
    sum += sample.*count;
  return sum;
}

std::string throttling_of(Samples const &samples) {
  std::set<std::string> reasons;
  for (Sample const &sample : samples)
    reasons.insert(sample.telemetry.throttled.begin(), sample.telemetry.throttled.end());
  return join(reasons);
}

std::string whole_cell(Measured value) { return value ? fmt::format("{:.0f}", *value) : ""; }

template <class Record>
std::string who(Record const &record) {
  return describe_rank(record.rank, record.host, record.gpu_uuid);
}

void note_outliers(Selection const &ranks, Measured median, std::vector<std::string> &notes) {
  Case const &what = ranks.front()->what;
  std::string const variant = describe_method(what);
  auto const is_skipped = [](CaseRecord const &record) { return record.status == Status::skipped; };
  if (where(ranks, is_skipped).size() == ranks.size()) {
    notes.push_back(fmt::format("skipped: {}: {}", variant, ranks.front()->reason));
    return;
  }
  for (CaseRecord const *const record : ranks) {
    if (!record->passed() || record->is_inconclusive())
      notes.push_back(
          fmt::format("{}: {}: {}: {}", record->verdict(), who(*record), variant, record->reason));
    if (!record->passed())
      continue;
    if (record->is_noisy())
      notes.push_back(fmt::format("noisy: {}: {}: {}", who(*record), variant, record->noise));
    if (double const share = *record->gflops / *median; share < slow_share)
      notes.push_back(fmt::format("slow: {}: {}: {:.0f}% of the median", who(*record), variant,
                                  std::floor(100 * share)));
  }
}

void note_faults(Samples const &rank, std::vector<std::string> &notes) {
  auto const fault = std::find_if(rank.begin(), rank.end(),
                                  [](Sample const &sample) { return sample.corrupt > 0; });
  if (fault != rank.end())
    notes.push_back(fmt::format("corrupt: {}: {} of {} products, the first within {}", who(*fault),
                                sum_of(rank, &Sample::corrupt), sum_of(rank, &Sample::products),
                                format_seconds(fault->elapsed.value_or(0))));
  auto const throttled = std::count_if(rank.begin(), rank.end(), [](Sample const &sample) {
    return !sample.telemetry.throttled.empty();
  });
  if (throttled > 0)
    notes.push_back(fmt::format("throttled: {}: in {} of {} intervals: {}", who(rank.front()),
                                throttled, rank.size(), throttling_of(rank)));
}

bool has_telemetry(Samples const &samples) {
  return std::any_of(samples.begin(), samples.end(),
                     [](Sample const &sample) { return sample.telemetry.clock_mhz.has_value(); });
}

std::string interval_cells(Samples const &interval, std::vector<std::string> const &cells) {
  constexpr std::size_t without_telemetry = 6;
  std::string line;
  for (std::size_t at = 0; at < (has_telemetry(interval) ? cells.size() : without_telemetry); ++at)
    line += fmt::format("{:>9} ", cells[at].empty() ? "-" : cells[at]);
  line.back() = '\n';
  return line;
}

} // namespace

std::string describe_rank(int rank, std::string const &host, std::string const &gpu_uuid) {
  return fmt::format("rank {} on {}{}", rank, host, gpu_uuid.empty() ? "" : " (" + gpu_uuid + ")");
}

Table screening_table(Selection const &problem) {
  Case const &first = problem.front()->what;
  Table table{
      fmt::format("{}: {} of each rank", describe_problem(first), rate_unit(first.input.type)),
      {words("backend"),
       words("kernel"),
       {"path", false, true},
       numbers("ranks ok"),
       numbers("minimum"),
       numbers("median"),
       numbers("maximum"),
       numbers("of ceiling (slowest)"),
       words("slowest")}};
  for (Selection const &ranks : group_by(problem, std::mem_fn(&Case::key))) {
    Selection const timed = passed(ranks);
    Range const rates = range_of(timed, &CaseRecord::gflops);
    Selection const slowest =
        where(timed, [&](CaseRecord const &record) { return record.gflops == rates.least; });
    std::set<std::string> paths;
    for (CaseRecord const *const record : timed)
      paths.insert(record->path);
    table.rows.push_back(
        {describe_backend(ranks.front()->what), describe_kernel(ranks.front()->what), join(paths),
         fmt::format("{}/{}", timed.size(), ranks.size()),
         slowest.empty() ? "" : rate_cell(*slowest[0]), number_cell(rates.median),
         number_cell(rates.most), slowest.empty() ? "" : share_cell(*slowest[0]),
         slowest.empty() ? "" : describe_rank(slowest[0]->rank, slowest[0]->host, "")});
    note_outliers(ranks, rates.median, table.notes);
  }
  return table;
}

Selection typical_ranks(Selection const &cases) {
  Selection typical;
  for (Selection const &ranks : group_by(cases, std::mem_fn(&Case::key))) {
    Selection timed = passed(ranks);
    Selection const failed = where(ranks, std::mem_fn(&CaseRecord::failed));
    std::sort(timed.begin(), timed.end(),
              [](auto one, auto other) { return one->gflops < other->gflops; });
    if (!timed.empty())
      typical.push_back(timed[(timed.size() - 1) / 2]);
    else if (failed.empty())
      typical.push_back(ranks.front());
    typical.insert(typical.end(), failed.begin(), failed.end());
  }
  return typical;
}

std::vector<Samples> by_rank(Samples const &samples) {
  std::map<int, Samples> ranks;
  for (Sample const &sample : samples)
    ranks[sample.rank].push_back(sample);
  std::vector<Samples> all;
  all.reserve(ranks.size());
  for (auto &[rank, own] : ranks)
    all.push_back(std::move(own));
  return all;
}

int count_corrupt_ranks(Samples const &samples) {
  std::set<int> ranks;
  for (Sample const &sample : samples)
    if (sample.corrupt > 0)
      ranks.insert(sample.rank);
  return static_cast<int>(ranks.size());
}

Table soak_table(Samples const &samples, std::string const &unit) {
  Table table{"Each rank over time (rates in " + unit + ")",
              {numbers("rank"),
               words("host"),
               {"GPU", false, true},
               numbers("products"),
               numbers("corrupt"),
               numbers("first"),
               numbers("last"),
               numbers("least"),
               numbers("least MHz"),
               numbers("most W"),
               numbers("most C")}};
  for (Samples const &rank : by_rank(samples)) {
    Sample const &first = rank.front();
    table.rows.push_back({std::to_string(first.rank), first.host, first.gpu_uuid,
                          std::to_string(sum_of(rank, &Sample::products)),
                          std::to_string(sum_of(rank, &Sample::corrupt)), number_cell(first.gflops),
                          number_cell(rank.back().gflops),
                          number_cell(range_of(rank, std::mem_fn(&Sample::gflops)).least),
                          whole_cell(range_of(rank, &Telemetry::clock_mhz).least),
                          whole_cell(range_of(rank, &Telemetry::watts).most),
                          whole_cell(range_of(rank, &Telemetry::celsius).most)});
    note_faults(rank, table.notes);
  }
  table.drop_empty_columns();
  return table;
}

std::string interval_heading(Samples const &interval) {
  return interval_cells(interval, {"seconds", "minimum", "median", "maximum", "products", "corrupt",
                                   "least MHz", "most W", "most C", "throttled"});
}

std::string interval_line(Samples const &interval) {
  Range const rates = range_of(interval, std::mem_fn(&Sample::gflops));
  return interval_cells(interval, {fmt::format("{:.1f}", interval.front().elapsed.value_or(0)),
                                   number_cell(rates.least), number_cell(rates.median),
                                   number_cell(rates.most),
                                   std::to_string(sum_of(interval, &Sample::products)),
                                   std::to_string(sum_of(interval, &Sample::corrupt)),
                                   whole_cell(range_of(interval, &Telemetry::clock_mhz).least),
                                   whole_cell(range_of(interval, &Telemetry::watts).most),
                                   whole_cell(range_of(interval, &Telemetry::celsius).most),
                                   throttling_of(interval)});
}

} // namespace tilemul::app
