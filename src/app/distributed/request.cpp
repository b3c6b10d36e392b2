#include <app/distributed/request.hpp>

#include <app/flags/values.hpp>
#include <app/report/outputs.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::distributed {
namespace {

Shape shape_from_size(std::string const &size, Op op) {
  std::vector<Shape> const shapes = parse_sizes(size);
  if (shapes.size() != 1)
    throw InputError(fmt::format("--size: distributed runs one product, not the range '{}'", size));
  if (op != Op::gemm && shapes[0].m != shapes[0].n)
    throw InputError(fmt::format("--size: {} needs M = N, not '{}'", name(op), size));
  return shapes[0];
}

Shape shape_from_files(std::vector<NpyInput> const &files, Op op) {
  if (files.size() != (op == Op::gemm ? 2 : 1))
    throw InputError(fmt::format("--input: {} takes {}, not {}", name(op),
                                 op == Op::gemm ? "two files" : "one file", files.size()));
  NpyInput const &a = files.front();
  NpyInput const &b = files.back();
  if (op != Op::gemm)
    return {a.rows(), a.rows(), a.cols()};
  if (a.cols() != b.rows())
    throw InputError(fmt::format("{} is {}x{} and {} is {}x{}: the inner dimensions differ", a.path,
                                 a.rows(), a.cols(), b.path, b.rows(), b.cols()));
  return {a.rows(), b.cols(), a.cols()};
}

ScalarType type_of(DistributedFlags const &flags, std::vector<NpyInput> const &files) {
  auto const any_is = [&](bool (*test)(ScalarType)) {
    return std::any_of(files.begin(), files.end(),
                       [&](auto const &file) { return test(file.type); });
  };
  bool const is_real = !any_is(is_complex_type);
  if (flags.type) {
    ScalarType const type = parse_type(*flags.type, is_pblas_type);
    if (!is_real && !is_complex_type(type))
      throw InputError(
          fmt::format("--type {} would drop the imaginary parts of the input", name(type)));
    return type;
  }
  ScalarType const single = is_real ? ScalarType::f32 : ScalarType::cf32;
  if (!files.empty() && !any_is(is_double_precision) && is_built(single))
    return single;
  return is_real ? ScalarType::f64 : ScalarType::cf64;
}

ProcessGrid parse_grid(std::string const &text, int ranks) {
  auto const [rows, cols] = parse_pair("--grid", text, "PxQ", most_in_int);
  if (Index const needed = Index{rows} * cols; needed != ranks)
    throw InputError(
        fmt::format("--grid: {} needs {} ranks, but the job has {}", text, needed, ranks));
  return {rows, cols};
}

void sort_outputs(DistributedFlags const &flags, Request &request) {
  for (std::string const &path : flags.output) {
    if (extension_of(path) != ".npy")
      request.results_files.push_back(path);
    else if (request.product_file.empty())
      request.product_file = path;
    else
      throw InputError(fmt::format("-o: the product goes to one file, not to '{}' and '{}'",
                                   request.product_file, path));
  }
  try {
    check_output_names(request.results_files, flags.input);
  } catch (InputError const &error) {
    throw InputError(error.what() + std::string(" (the product itself goes to .npy)"));
  }
}

/// Rank 0 has the largest share of every matrix, whichever way round it is stored.
void require_int_indices(Request const &request) {
  Placement const first{request.grid, 0, request.block};
  auto const require = [&](Index rows, Index cols) {
    double const entries = double(first.rows(rows).count()) * double(first.cols(cols).count());
    if (std::max(rows, cols) > most_in_int || entries > double(most_in_int))
      throw InputError(fmt::format("a rank would hold {:.0f} entries of a {}x{} matrix, and "
                                   "ScaLAPACK counts only to {}: use more ranks",
                                   entries, rows, cols, most_in_int));
  };
  auto const [m, n, k] = request.input.shape;
  require(m, n);
  for (NpyInput const &file : request.files)
    require(file.stored_rows, file.stored_cols);
  if (request.files.empty())
    require(m, k);
  if (request.files.empty() && request.input.op == Op::gemm)
    require(k, n);
}

/// PBLAS counts a panel's bytes in an int. Panels span a rank's rows or columns of C, or those of
/// A or B if it is stored transposed. Pblas itself bounds those that span k.
Index panel_depth_for(Request const &request) {
  Placement const first{request.grid, 0, request.block};
  auto const [m, n, k] = request.input.shape;
  Index longest = std::max(first.rows(m).count(), first.cols(n).count());
  if (!request.files.empty() && request.files.front().is_transposed)
    longest = std::max(longest, first.cols(m).count());
  if (!request.files.empty() && request.files.back().is_transposed)
    longest = std::max(longest, first.rows(n).count());
  Index const bytes = longest * bytes_of(request.input.type);
  if (bytes > most_in_int)
    throw InputError(fmt::format("a rank would hold a row or column of {} bytes, and ScaLAPACK "
                                 "counts only to {}: use more ranks",
                                 bytes, most_in_int));
  return std::min(choose_panel_depth(request.grid, k), most_in_int / bytes);
}

} // namespace

Request parse_request(DistributedFlags const &flags, int ranks) {
  Request request;
  Op const op = parse_enum<Op>("--op", flags.op.value_or("gemm"), op_names);
  if (flags.size && !flags.input.empty())
    throw InputError("--size is for generated inputs: with --input the files give the size");
  for (std::string const &path : flags.input)
    request.files.push_back(inspect_npy(path));
  Shape const shape = request.files.empty() ? shape_from_size(flags.size.value_or("4096"), op)
                                            : shape_from_files(request.files, op);
  request.input = {op, type_of(flags, request.files), Init::random, shape};

  request.grid = flags.grid ? parse_grid(*flags.grid, ranks) : choose_grid(ranks, shape.m, shape.n);
  constexpr Index largest_block = 65536;
  request.block = flags.block_size
                      ? Index(parse_integer("--block-size", *flags.block_size, 1, largest_block))
                      : choose_block(request.grid, std::min({shape.m, shape.n, shape.k}));
  request.seed = parse_seed(flags.seed);
  if (flags.repeat)
    request.repeats = int(parse_integer("--repeat", *flags.repeat, 1, 1'000'000));
  sort_outputs(flags, request);
  require_int_indices(request);
  request.panel_depth = panel_depth_for(request);
  return request;
}

} // namespace tilemul::app::distributed
