#include <app/cluster/placement.hpp>

#include <app/machine/gpus.hpp>
#include <app/machine/host.hpp>
#include <app/machine/topology.hpp>
#include <app/results/jsonl.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace tilemul::app {
namespace {

using RankInfos = std::vector<RankInfo>;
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
void take_own_cores(RankGroup &group) {
  Cores const cores = topology().own_cores();
  RankGroup::Texts const masks = group.gather(host_name() + " " + to_string(cores));
  std::map<std::string, int> sharers;
  RankGroup::Texts shares;
  for (std::string const &mask : masks)
    shares.push_back(std::to_string(sharers[mask]++));
  for (std::size_t rank = 0; rank < masks.size(); ++rank)
    shares[rank] += " " + std::to_string(sharers[masks[rank]]);

  int index = 0;
  int parts = 1;
  std::istringstream(group.scatter(shares)) >> index >> parts;
  if (parts > 1 && !openmp_binds())
    topology().bind_process(part_of(cores, index, parts));
}

std::string name_ranks(RankInfos const &infos, std::vector<int> const &ranks) {
  std::vector<std::string> names;
  names.reserve(ranks.size());
  for (int const rank : ranks)
    names.push_back(fmt::format("rank {} on {}", rank, infos[rank].machine.host));
  return join(names);
}

/// For each value that `values_of` gives for some rank, the ranks that have it.
template <class ValuesOf>
std::map<std::string, std::vector<int>> ranks_by_value(RankInfos const &infos,
                                                       ValuesOf const &values_of) {
  std::map<std::string, std::vector<int>> ranks;
  for (std::size_t rank = 0; rank < infos.size(); ++rank)
    for (std::string const &value : values_of(infos[rank]))
      if (!value.empty())
        ranks[value].push_back(static_cast<int>(rank));
  return ranks;
}

void add_own_warnings(RankInfos const &infos, Warnings &warnings) {
  for (auto const &[warning, ranks] :
       ranks_by_value(infos, [](RankInfo const &info) { return info.machine.warnings; }))
    warnings.push_back(ranks.size() == infos.size() ? warning
                                                    : name_ranks(infos, ranks) + ": " + warning);
}

void warn_of_sharing(RankInfos const &infos, Warnings &warnings) {
  auto const gpu = [](RankInfo const &info) { return std::array{info.machine.gpu_uuid}; };
  for (auto const &[uuid, ranks] : ranks_by_value(infos, gpu))
    if (ranks.size() > 1)
      warnings.push_back(
          fmt::format("{} share {}: start one rank for each GPU", name_ranks(infos, ranks), uuid));

  auto const cores = [](RankInfo const &info) {
    std::vector<std::string> placed = info.cores;
    for (std::string &core : placed)
      core += " " + info.machine.host;
    return placed;
  };
  std::set<std::vector<int>> reported;
  for (auto const &[core, ranks] : ranks_by_value(infos, cores))
    if (ranks.size() > 1 && reported.insert(ranks).second)
      warnings.push_back(name_ranks(infos, ranks) +
                         " share a core: start fewer ranks, or have the launcher bind them");
}

/// Names the ranks whose CPU or GPU differs from the majority's.
void warn_of_differences(RankInfos const &infos, Warnings &warnings) {
  auto const compare = [&](auto const &describe) {
    auto const kinds = ranks_by_value(
        infos, [&](RankInfo const &info) { return std::array{describe(info.machine)}; });
    auto const usual = std::max_element(kinds.begin(), kinds.end(), [](auto &one, auto &other) {
      return one.second.size() < other.second.size();
    });
    for (auto const &[kind, ranks] : kinds)
      if (kind != usual->first)
        warnings.push_back(fmt::format("{}: {}, where others have {}", name_ranks(infos, ranks),
                                       kind, usual->first));
  };
  compare([](RunRecord const &run) { return fmt::format("{} x {}", run.cpus, run.cpu); });
  compare([](RunRecord const &run) { return run.gpu; });
}

} // namespace

ExitCode on_every_rank(std::vector<std::string> const &kokkos_flags, double timeout,
                       std::function<ExitCode(RankGroup &)> const &body) {
  if (!this_launch().is_alone() && !user_chose_gpu(kokkos_flags))
    take_own_gpu();
  RankGroup group(timeout);
  return group.run([&] {
    take_own_cores(group);
    return body(group);
  });
}

RunRecord merge_ranks(RankInfos const &infos) {
  RunRecord run = infos.front().machine;
  for (RankInfo const &info : infos)
    run.hosts.push_back(info.machine.host);
  run.warnings.clear();
  add_own_warnings(infos, run.warnings);
  warn_of_sharing(infos, run.warnings);
  warn_of_differences(infos, run.warnings);
  return run;
}

RunRecord describe_job(RankGroup &group, RunRecord const &mine) {
  if (group.size() == 1)
    return mine;
  RankGroup::Texts const machines = group.gather(json_line(mine));
  RankGroup::Texts const cores = group.gather(to_string(topology().own_cores()));
  RankInfos infos;
  for (std::size_t rank = 0; rank < machines.size(); ++rank)
    infos.push_back({parse_lines(machines[rank]).record,
                     cores[rank].empty() ? RankGroup::Texts() : split(cores[rank], ' ')});
  return group.is_root() ? merge_ranks(infos) : mine;
}

} // namespace tilemul::app
