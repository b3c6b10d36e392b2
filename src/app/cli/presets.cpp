#include <app/cli/presets.hpp>

#include <app/backends/runtime.hpp>
#include <app/flags/values.hpp>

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
  if (backend_names().front() == "cuda")
    flags.backend = {"cuda"};
  return flags;
}

CompareFlags three_way() {
  CompareFlags flags = experiment("gemm", "i32", "10,100,1000:4000:+1000", "naive,tuned");
  flags.transfers = true;
  return flags;
}

CompareFlags cpu_vs_gpu() { return experiment("gemm", "f32", "1024", "naive,tiled,tuned"); }

CompareFlags aat_tiling() {
  CompareFlags flags = experiment("aat", "f32", "2048", "naive,tiled");
  flags.tile = {"16"};
  return on_gpu(flags);
}

CompareFlags cache_blocks() {
  CompareFlags flags = experiment("gemm", "f32", "2048x2048x512", "blocked");
  flags.tile = {"16,32,64,128"};
  flags.block = {"1x1,2x2,4x4,4x8,8x8,16x8"};
  return on_gpu(flags);
}

CompareFlags doubling() {
  CompareFlags flags = experiment("gemm", "i32", "64:8192:x2", "naive,tuned");
  flags.init = {"constant"};
  return on_gpu(flags);
}

constexpr std::array<Preset, 5> presets{{{"three-way", three_way},
                                         {"cpu-vs-gpu", cpu_vs_gpu},
                                         {"aat-tiling", aat_tiling},
                                         {"cache-blocks", cache_blocks},
                                         {"doubling", doubling}}};

} // namespace

std::vector<std::string_view> preset_names() {
  std::vector<std::string_view> names;
  names.reserve(presets.size());
  for (Preset const &preset : presets)
    names.push_back(preset.name);
  return names;
}

Preset const &find_preset(std::string_view name) {
  return presets[parse_choice("--preset", name, preset_names())];
}

} // namespace tilemul::app
