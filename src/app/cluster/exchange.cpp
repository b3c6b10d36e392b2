#include <app/cluster/exchange.hpp>

#include <app/results/jsonl.hpp>

namespace tilemul::app {
namespace {

Run gather_lines(World &world, std::string const &line) {
  std::string all;
  for (std::string const &text : world.gather(line))
    all += text;
  return parse_lines(all);
}

} // namespace

Cases gather(World &world, CaseRecord const &mine) {
  return world.size() == 1 ? Cases{mine} : gather_lines(world, json_line(mine)).cases;
}

Samples gather(World &world, Sample const &mine) {
  return gather_lines(world, json_line(mine)).samples;
}

Cases deal(World &world, Cases const &cases) {
  if (world.size() == 1)
    return cases;
  World::Texts hands(world.size());
  for (CaseRecord const &record : cases)
    if (record.rank < world.size())
      hands[record.rank] += json_line(record);
  std::string const hand = world.scatter(hands);
  return world.is_first() ? cases : parse_lines(hand).cases;
}

void require_same_plan(World &world, std::vector<PlannedCase> const &plan) {
  std::string names;
  for (PlannedCase planned : plan) {
    planned.what.threads = 0;
    names += describe(planned.what);
  }
  std::string const digest = std::to_string(std::hash<std::string>()(names));
  if (world.broadcast(digest) != digest)
    throw InputError("its cases are not those of rank 0: give all ranks the same flags, and name "
                     "--backend and --kernel where nodes differ");
}

} // namespace tilemul::app
