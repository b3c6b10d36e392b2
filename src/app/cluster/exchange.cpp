#include <app/cluster/exchange.hpp>

#include <app/results/jsonl.hpp>

namespace tilemul::app {
namespace {

Run gather_lines(RankGroup &group, std::string const &line) {
  std::string all;
  for (std::string const &text : group.gather(line))
    all += text;
  return parse_lines(all);
}

} // namespace

Cases gather(RankGroup &group, CaseRecord const &mine) {
  return group.size() == 1 ? Cases{mine} : gather_lines(group, json_line(mine)).cases;
}

Samples gather(RankGroup &group, Sample const &mine) {
  return gather_lines(group, json_line(mine)).samples;
}

Cases scatter(RankGroup &group, Cases const &cases) {
  if (group.size() == 1)
    return cases;
  RankGroup::Texts texts(group.size());
  for (CaseRecord const &record : cases)
    if (record.rank < group.size())
      texts[record.rank] += json_line(record);
  std::string const mine = group.scatter(texts);
  return group.is_root() ? cases : parse_lines(mine).cases;
}

void require_same_plan(RankGroup &group, std::vector<PlannedCase> const &plan) {
  std::string names;
  for (PlannedCase planned : plan) {
    planned.what.threads = 0;
    names += describe(planned.what);
  }
  std::string const digest = std::to_string(std::hash<std::string>()(names));
  if (group.broadcast(digest) != digest)
    throw InputError("its cases are not those of rank 0: give all ranks the same flags, and name "
                     "--backend and --kernel where nodes differ");
}

} // namespace tilemul::app
