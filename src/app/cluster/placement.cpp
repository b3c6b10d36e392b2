#include <app/cluster/placement.hpp>

#include <app/machine/gpus.hpp>
#include <app/machine/host.hpp>
#include <app/machine/topology.hpp>
#include <app/results/jsonl.hpp>
#include <app/support/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace tilemul::app {
namespace {

using Members = std::vector<Member>;
using Warnings = std::vector<std::string>;

bool user_chose_gpu(std::vector<std::string> const &kokkos_flags) {
  for (char const *name : {"KOKKOS_DEVICE_ID", "KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_NUM_DEVICES",
                           "KOKKOS_VISIBLE_DEVICES"})
    if (std::getenv(name) != nullptr)
      return true;
  return std::any_of(kokkos_flags.begin(), kokkos_flags.end(),
                     [](std::string const &flag) { return flag.find("device") < flag.find('='); });
}

/// Ranks that the launcher gave the same cores divide them.
void take_own_cores(World &world) {
  Cores const cores = topology().own_cores();
  World::Texts const masks = world.gather(host_name() + " " + to_string(cores));
  std::map<std::string, int> sharers;
  World::Texts turns;
  for (std::string const &mask : masks)
    turns.push_back(std::to_string(sharers[mask]++));
  for (std::size_t rank = 0; rank < masks.size(); ++rank)
    turns[rank] += " " + std::to_string(sharers[masks[rank]]);

  int index = 0;
  int parts = 1;
  std::istringstream(world.scatter(turns)) >> index >> parts;
  if (parts > 1 && !openmp_binds())
    topology().bind_process(part_of(cores, index, parts));
}

std::string name_ranks(Members const &members, std::vector<int> const &ranks) {
  std::vector<std::string> names;
  names.reserve(ranks.size());
  for (int const rank : ranks)
    names.push_back(fmt::format("rank {} on {}", rank, members[rank].machine.host));
  return fmt::format("{}", fmt::join(names, ", "));
}

/// The ranks that have each of the values which `values_of` gives for a member.
template <class ValuesOf>
std::map<std::string, std::vector<int>> holders(Members const &members, ValuesOf const &values_of) {
  std::map<std::string, std::vector<int>> ranks;
  for (std::size_t rank = 0; rank < members.size(); ++rank)
    for (std::string const &value : values_of(members[rank]))
      if (!value.empty())
        ranks[value].push_back(static_cast<int>(rank));
  return ranks;
}

void add_own_warnings(Members const &members, Warnings &warnings) {
  for (auto const &[warning, ranks] :
       holders(members, [](Member const &member) { return member.machine.warnings; }))
    warnings.push_back(
        ranks.size() == members.size() ? warning : name_ranks(members, ranks) + ": " + warning);
}

void warn_of_sharing(Members const &members, Warnings &warnings) {
  auto const gpu = [](Member const &member) { return std::array{member.machine.gpu_uuid}; };
  for (auto const &[uuid, ranks] : holders(members, gpu))
    if (ranks.size() > 1)
      warnings.push_back(fmt::format("{} share {}: start one rank for each GPU",
                                     name_ranks(members, ranks), uuid));

  auto const cores = [](Member const &member) {
    std::vector<std::string> placed = member.cores;
    for (std::string &core : placed)
      core += " " + member.machine.host;
    return placed;
  };
  std::set<std::vector<int>> crowds;
  for (auto const &[core, ranks] : holders(members, cores))
    if (ranks.size() > 1 && crowds.insert(ranks).second)
      warnings.push_back(name_ranks(members, ranks) +
                         " share a core: start fewer ranks, or have the launcher bind them");
}

/// Names the ranks that differ from the most.
void warn_of_differences(Members const &members, Warnings &warnings) {
  auto const compare = [&](auto const &describe) {
    auto const kinds = holders(
        members, [&](Member const &member) { return std::array{describe(member.machine)}; });
    auto const usual = std::max_element(kinds.begin(), kinds.end(), [](auto &one, auto &other) {
      return one.second.size() < other.second.size();
    });
    for (auto const &[kind, ranks] : kinds)
      if (kind != usual->first)
        warnings.push_back(fmt::format("{}: {}, where others have {}", name_ranks(members, ranks),
                                       kind, usual->first));
  };
  compare([](RunRecord const &run) { return fmt::format("{} x {}", run.cpus, run.cpu); });
  compare([](RunRecord const &run) { return run.gpu; });
}

} // namespace

ExitCode on_every_rank(std::vector<std::string> const &kokkos_flags, double timeout,
                       std::function<ExitCode(World &)> const &job) {
  if (this_launch().size > 1 && !user_chose_gpu(kokkos_flags))
    take_own_gpu();
  World world(timeout);
  return world.run([&] {
    take_own_cores(world);
    return job(world);
  });
}

RunRecord merge_members(Members const &members) {
  RunRecord run = members.front().machine;
  for (Member const &member : members)
    run.hosts.push_back(member.machine.host);
  run.warnings.clear();
  add_own_warnings(members, run.warnings);
  warn_of_sharing(members, run.warnings);
  warn_of_differences(members, run.warnings);
  return run;
}

RunRecord describe_job(World &world, RunRecord const &mine) {
  if (world.size() == 1)
    return mine;
  World::Texts const machines = world.gather(json_line(mine));
  World::Texts const cores = world.gather(to_string(topology().own_cores()));
  Members members;
  for (std::size_t rank = 0; rank < machines.size(); ++rank)
    members.push_back({parse_lines(machines[rank]).record,
                       cores[rank].empty() ? World::Texts() : split(cores[rank], ' ')});
  return world.is_first() ? merge_members(members) : mine;
}

} // namespace tilemul::app
