// Ready-made experiments, as sets of flags. report/sections/summaries.cpp has their tables.

#include <app/backends/runtime.hpp>
#include <app/cli/compare_flags.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

CompareFlags experiment(char const *op, char const *type, char const *size, char const *kernel) {
  CompareFlags flags;
  flags.op = {op};
  flags.type = {type};
  flags.size = {size};
  flags.kernel = {kernel};
  return flags;
}

/// With no GPU, the experiment runs on the backends that there are.
CompareFlags on_gpu(CompareFlags flags) {
  if (is_gpu_backend(backend_names().front()))
    flags.backend = {backend_names().front()};
  return flags;
}

} // namespace

CompareFlags flags_of(Preset preset) {
  CompareFlags flags;
  switch (preset) {
  case Preset::three_way:
    flags = experiment("gemm", "i32", "10,100,1000:4000:+1000", "naive,tuned");
    flags.transfers = true;
    break;
  case Preset::cpu_vs_gpu: flags = experiment("gemm", "f32", "1024", "naive,tiled,tuned"); break;
  case Preset::aat_tiling:
    flags = on_gpu(experiment("aat", "f32", "2048", "naive,tiled"));
    flags.tile = {"16"};
    break;
  case Preset::cache_blocks:
    flags = on_gpu(experiment("gemm", "f32", "2048x2048x512", "blocked"));
    flags.tile = {"16,32,64,128"};
    flags.block = {"1x1,2x2,4x4,4x8,8x8,16x8"};
    break;
  case Preset::doubling:
    flags = on_gpu(experiment("gemm", "i32", "64:8192:x2", "naive,tuned"));
    flags.init = {"constant"};
    break;
  case Preset::acceptance:
    flags = experiment("gemm,aat", "f32,f64", "4096", "tuned,kokkosblas");
    flags.min_time = "3";
    flags.backend = backend_names();
    if (flags.backend.size() > 1 && flags.backend.back() == "serial")
      flags.backend.pop_back();
    break;
  }
  return flags;
}

std::string describe_presets() {
  constexpr std::array<char const *, preset_names.size()> purposes{
      "serial, OpenMP and GPU on integers, with the GPU's transfers",
      "how much a GPU gains over the CPU, and with what error",
      "how many memory accesses tiling saves in A times its transpose",
      "which tile and register block suit the blocked kernel",
      "how time grows as the size doubles, on inputs with a known product",
      "validate and rate a node in about a minute"};
  std::string text = "Presets:\n";
  for (std::size_t at = 0; at < purposes.size(); ++at)
    text += fmt::format("  {:<14}{}\n", preset_names[at], purposes[at]);
  return text + '\n';
}

} // namespace tilemul::app
