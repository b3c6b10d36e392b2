#include <app/cli/compare_flags.hpp>

#include <app/flags/values.hpp>
#include <app/report/outputs.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

namespace tilemul::app {
namespace {

using List = CompareFlags::List;

std::vector<std::string_view> kernel_choices() {
  std::vector<std::string_view> names = kernel_names();
  names.push_back(baseline_kernel);
  return names;
}

/// A value given twice counts once.
template <class Value>
std::vector<Value> without_repeats(std::vector<Value> const &values) {
  std::vector<Value> firsts;
  std::set<Value> seen;
  for (Value const &value : values)
    if (seen.insert(value).second)
      firsts.push_back(value);
  return firsts;
}

template <class Parse>
auto parse_each(List const &lists, Parse const &parse) {
  std::vector<decltype(parse(""))> values;
  for (std::string const &item : list_items(lists))
    values.push_back(parse(item));
  return without_repeats(values);
}

/// For a flag whose items may each stand for many values, which `plural` names.
template <class Parse>
auto parse_ranges(char const *flag, char const *plural, List const &lists, Parse const &parse) {
  decltype(parse("")) values;
  for (std::string const &item : list_items(lists)) {
    auto const range = parse(item);
    values.insert(values.end(), range.begin(), range.end());
    if (values.size() > most_cases)
      throw InputError(fmt::format("{}: the list makes more than {} {}", flag, most_cases, plural));
  }
  return without_repeats(values);
}

std::vector<Shape> parse_shapes(List const &lists) {
  return parse_ranges("--size", "sizes", lists, parse_sizes);
}

template <class Enum, class Names>
std::vector<Enum> parse_enums(char const *flag, List const &lists, Names const &names) {
  return parse_each(lists,
                    [&](std::string_view item) { return parse_enum<Enum>(flag, item, names); });
}

std::vector<int> parse_threads(List const &lists) {
  std::vector<int> counts;
  for (std::string const &item : list_items(lists))
    for (Index const count : parse_range("--threads", item, most_threads()))
      counts.push_back(static_cast<int>(count));
  return without_repeats(counts);
}

std::vector<Index> parse_batches(List const &lists) {
  return parse_ranges("--batch", "counts", lists, [](std::string const &item) {
    return parse_range("--batch", item, INT32_MAX);
  });
}

/// Within these bounds no entry of C overflows or underflows, which validation relies on.
double parse_scalar(char const *flag, std::string const &text,
                    std::vector<ScalarType> const &types) {
  char *end = nullptr;
  double const value = std::strtod(text.c_str(), &end);
  double const size = std::fabs(value);
  if (text.empty() || *end != '\0' || !(size == 0 || (size >= 1e-15 && size <= 1e15)))
    throw InputError(
        fmt::format("{}: '{}' is not 0 or a number from 1e-15 to 1e15 in magnitude", flag, text));
  bool const is_int = value == std::trunc(value) && value >= INT32_MIN && value <= INT32_MAX;
  auto const integer = std::find_if_not(types.begin(), types.end(), is_floating);
  if (!is_int && integer != types.end())
    throw InputError(fmt::format("{}: '{}' is not a 32-bit integer, which --type {} needs", flag,
                                 text, name(*integer)));
  return size == 0 ? 0 : value; // not −0
}

RegisterBlock parse_block(std::string_view text) {
  auto const [rows, cols] = parse_pair("--block", text, "ROWSxCOLUMNS, such as 8x4", 1024);
  return {rows, cols};
}

CompareFlags defaults() {
  CompareFlags flags;
  flags.op = {"gemm,aat"};
  flags.backend = backend_names();
  for (std::string_view const kernel : kernel_choices())
    flags.kernel.emplace_back(kernel);
  flags.type = {std::string(built_type_names().front())};
  flags.size = {"1024"};
  flags.layout = {"row"};
  flags.trans = {"NN"};
  flags.init = {"random"};
  return flags;
}

void fill_unset(CompareFlags &flags, CompareFlags const &from) {
  using F = CompareFlags;
  for (List F::*const list : {&F::op, &F::backend, &F::kernel, &F::type, &F::size, &F::layout,
                              &F::trans, &F::init, &F::tile, &F::block})
    if ((flags.*list).empty())
      flags.*list = from.*list;
  flags.transfers = flags.transfers || from.transfers;
  if (!flags.repeat && !flags.min_time)
    flags.min_time = from.min_time;
}

void parse_lists(CompareFlags const &flags, Sweep &sweep) {
  sweep.ops = parse_enums<Op>("--op", flags.op, op_names);
  sweep.backends = parse_each(flags.backend, parse_backend);
  sweep.kernels = parse_each(flags.kernel, [](std::string_view item) {
    return std::string(kernel_choices()[parse_choice("--kernel", item, kernel_choices())]);
  });
  sweep.types = parse_each(flags.type, [](std::string_view item) { return parse_type(item); });
  sweep.shapes = parse_shapes(flags.size);
  if (!flags.batch.empty())
    sweep.batches = parse_batches(flags.batch);
  sweep.layouts = parse_enums<Layout>("--layout", flags.layout, layout_names);
  sweep.transposes = parse_enums<Trans>("--trans", flags.trans, trans_names);
  sweep.inits = parse_enums<Init>("--init", flags.init, init_names);
  sweep.threads = parse_threads(flags.threads);
  sweep.alpha = parse_scalar("--alpha", flags.alpha.value_or("1"), sweep.types);
  sweep.beta = parse_scalar("--beta", flags.beta.value_or("0"), sweep.types);
  if (!flags.tile.empty())
    sweep.tiles = parse_each(flags.tile, [](std::string_view item) {
      return static_cast<int>(parse_integer("--tile", item, 1, 65536));
    });
  if (!flags.block.empty())
    sweep.blocks = parse_each(flags.block, parse_block);
  sweep.transfers = flags.transfers;
  if (flags.device_memory)
    sweep.device_memory = parse_bytes("--device-memory", *flags.device_memory);
}

RunSettings parse_settings(CompareFlags const &flags, std::vector<Shape> const &shapes) {
  RunSettings settings;
  settings.seed = parse_seed(flags.seed);
  if (flags.repeat)
    settings.sampling.repeat = parse_integer("--repeat", *flags.repeat, 1, 10'000'000);
  if (flags.min_time)
    settings.sampling.min_time = parse_amount("--min-time", *flags.min_time);
  if (flags.case_limit)
    settings.sampling.case_limit = parse_amount("--case-limit", *flags.case_limit);
  if (double &limit = settings.sampling.case_limit;
      limit > 0 && settings.sampling.min_time > limit) {
    if (flags.case_limit)
      throw InputError(fmt::format("--min-time {} does not fit in --case-limit {}", *flags.min_time,
                                   *flags.case_limit));
    limit = *settings.sampling.min_time;
  }
  // Only reports show the bandwidth. They set every batch against it, but a roofline says nothing
  // about products that fit in a cache.
  auto const is_large = [](Shape const &shape) {
    return shape.operations() >= Shape{128, 128, 128}.operations();
  };
  settings.measure_bandwidth =
      !flags.output.empty() &&
      (!flags.batch.empty() || std::any_of(shapes.begin(), shapes.end(), is_large));
  return settings;
}

void check_batch(CompareFlags const &flags, Sweep const &sweep) {
  bool const is_interleaved =
      std::count(sweep.layouts.begin(), sweep.layouts.end(), Layout::interleaved) > 0;
  if (is_interleaved && flags.batch.empty())
    throw InputError("--layout interleaved mixes the matrices of a batch: give --batch COUNT");
  if (sweep.transfers && !flags.batch.empty())
    throw InputError("--batch cannot be timed with --transfers, or with a flag or preset that "
                     "implies it, because the task graph takes single products");
}

void check_graph(std::string const &path, Sweep const &sweep) {
  std::string const extension = extension_of(path);
  if (extension != ".dot" && extension != ".gv")
    throw InputError(fmt::format("--graph: '{}' does not end in .dot or .gv", path));
  if (sweep.kernels == List{std::string(baseline_kernel)})
    throw InputError("--graph: kokkosblas copies and multiplies in sequence, with no task graph");
}

/// A flag that affects no case is probably a mistake.
void warn_of_unused_flags(CompareFlags const &typed, Sweep const &sweep) {
  if (!typed.threads.empty() &&
      std::none_of(sweep.backends.begin(), sweep.backends.end(), is_threaded_backend))
    warn(threads_are_unused);
  if (sweep.alpha == 0)
    warn("with --alpha 0 kernels skip the product, so the rates count work that is not done");
  auto const check = [&](char const *flag, List const &given, auto heeds) {
    std::vector<std::string_view> const names = kernel_names(heeds);
    if (!given.empty() && std::find_first_of(names.begin(), names.end(), sweep.kernels.begin(),
                                             sweep.kernels.end()) == names.end())
      warn(fmt::format("{} has no effect without the {} kernel", flag, join(names, " or the ")));
  };
  check("--block", typed.block, &KernelRow::heeds_block);
  check("--tile", typed.tile, &KernelRow::heeds_tile);
}

} // namespace

std::vector<Flag> CompareFlags::describe() {
  return verdict.describe_after({
      {"--preset", with_choices("NAME", preset_names), "see below; other flags override it",
       &preset},
      {"--op", with_choices("LIST", op_names), "the products (default: gemm,aat)", &op},
      {"--backend", with_choices("LIST", backend_names()), "where to run (default: all)", &backend},
      {"--kernel", with_choices("LIST", kernel_choices()), "what to run (default: all that can)",
       &kernel},
      {"--type", with_choices("LIST", built_type_names()),
       fmt::format("the scalars (default: {})", built_type_names().front()), &type},
      {"--size", "LIST", "N or MxNxK; one of these may be a RANGE (default: 1024)", &size},
      {"--batch", "LIST", "the products in one batched call: counts or RANGEs", &batch},
      {"--layout", with_choices("LIST", layout_names), "the storage (default: row)", &layout},
      {"--trans", with_choices("LIST", trans_names),
       "as in BLAS (default: NN); aat and aah use the first letter", &trans},
      {"--init", with_choices("LIST", init_names), "constant is A = 2, B = 3 (default: random)",
       &init},
      {"--alpha", "X", "C becomes alpha A B + beta C (default: 1)", &alpha},
      {"--beta", "X", "as in BLAS (default: 0)", &beta},
      {"--seed", "N", "the seed of random inputs (default: 1)", &seed},
      {"--threads", "LIST", "host thread counts or RANGEs of them (default: all)", &threads},
      {"--tile", "LIST",
       "the scratch tile's edge, for " + join(kernel_names(&KernelRow::heeds_tile), " and "),
       &tile},
      {"--block", "LIST",
       "the register block RxC, for " + join(kernel_names(&KernelRow::heeds_block), " and "),
       &block},
      {"--transfers", "", "time the whole trip from host memory to host memory", &transfers},
      {"--device-memory", "SIZE", "the trip's budget, such as 4GiB; implies --transfers",
       &device_memory},
      {"--graph", "FILE.dot", "save the trip's task graph; implies --transfers", &graph},
      {"--repeat", "N", "timed calls, at least (default: 3, fewer after 2 s)", &repeat},
      {"--min-time", "SECONDS", "time in them, at least (default: 0.2; 0 with --repeat)",
       &min_time},
      {"--case-limit", "SECONDS", "skip a case predicted to take longer (default: 30; 0: none)",
       &case_limit},
      {"-o,--output", "FILE", "save as .jsonl, .csv, .md or .html; may be repeated", &output},
      {"--resume", "", "run only the cases that the .jsonl file lacks", &resume},
      {"--label", "TEXT", "a name for this run in the results", &label},
      rank_timeout.describe(),
  });
}

CompareRequest parse_request(CompareFlags flags) {
  flags.transfers = flags.transfers || flags.device_memory || flags.graph;
  CompareFlags const typed = flags;
  CompareRequest request;
  if (flags.preset) {
    auto const preset = parse_enum<Preset>("--preset", *flags.preset, preset_names);
    request.preset = preset_names[std::size_t(preset)];
    fill_unset(flags, flags_of(preset));
  }
  fill_unset(flags, defaults());
  parse_lists(flags, request.sweep);
  check_batch(flags, request.sweep);
  request.sweep.ops_named = !typed.op.empty() || flags.op != defaults().op;
  request.sweep.kernels_named = !typed.kernel.empty();
  request.sweep.tiles_named = typed.tile == flags.tile && typed.block == flags.block;
  request.sweep.transfers_named = typed.transfers;
  request.required = flags.verdict.requirements();
  request.settings = parse_settings(flags, request.sweep.shapes);

  check_output_names(flags.output);
  auto const is_log = [](std::string const &path) {
    return results_format_of(path) == ResultsFormat::jsonl;
  };
  if (flags.resume && std::none_of(flags.output.begin(), flags.output.end(), is_log))
    throw InputError("--resume needs the results so far: give -o FILE.jsonl");
  if (flags.graph)
    check_graph(*flags.graph, request.sweep);
  warn_of_unused_flags(typed, request.sweep);
  return request;
}

} // namespace tilemul::app
