// The commands multiply, aat and aah.

#include <app/backends/runtime.hpp>
#include <app/cli/commands.hpp>
#include <app/cli/product_flags.hpp>
#include <app/flags/values.hpp>
#include <app/io/read.hpp>
#include <app/io/write.hpp>
#include <app/product/labels.hpp>
#include <app/product/precision.hpp>
#include <app/support/atomic_file.hpp>
#include <app/support/progress.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app {
namespace {

using io::Array;
using product::Expression;

constexpr char const *about_files =
    "Inputs are .npy, Matrix Market or delimited text, gzipped or not; '-' is standard input.\n"
    "Complex inputs must be .npy or Matrix Market.\n"
    "A 3-D .npy file is a batch of matrices, as in numpy.matmul; a 3-D result needs -o FILE.npy.\n"
    "The form of text is worked out from its content. The four flags that overrule this take\n"
    "one value for all inputs, or one for each, as in --header yes,auto.\n\n";

io::Format output_format(std::string const &path, AtomicFile const &output) {
  std::optional<io::Format> const format = io::format_of(path);
  if (!format && !output.is_stream())
    throw InputError(fmt::format("-o: '{}' does not end in one of {}", path, join(io::extensions)));
  return format.value_or(io::Format::txt);
}

Array read_input(InputFile const &file) {
  std::string const name = file.path == "-" ? "standard input" : file.path;
  io::Notes notes;
  Array array;
  {
    ProgressTimer progress("reading " + name);
    array = read_array({name, io::open_file(file.path, progress.listener())}, file.options, notes);
  }
  for (std::string const &note : notes)
    fmt::print(stderr, "tilemul: note: {}: {}\n", one_line(name), note);
  return array;
}

Expression read_expression(ProductFlags const &flags, ProductRequest const &request) {
  Expression expr;
  expr.a = read_input(request.inputs.front());
  if (flags.b)
    expr.b = read_input(request.inputs[1]);
  if (flags.add)
    expr.c = read_input(request.inputs.back());
  expr.transpose_a = flags.transpose_a;
  expr.transpose_b = flags.transpose_b;
  expr.conjugation = flags.conjugation;
  expr.is_hermitian = flags.is_hermitian;
  expr.alpha = request.alpha;
  expr.beta = request.beta;
  if (!flags.ignore_labels)
    for (std::string const &note : check_labels(expr))
      fmt::print(stderr, "tilemul: note: {}\n", one_line(note));
  return expr;
}

bool is_an_input(std::string const &path, ProductRequest const &request) {
  return std::any_of(request.inputs.begin(), request.inputs.end(), [&](InputFile const &input) {
    std::error_code missing;
    return std::filesystem::equivalent(path, input.path, missing);
  });
}

void write_result(Array const &result, io::Format format, AtomicFile &output, bool replaces_input) {
  std::optional<ProgressTimer> progress;
  if (!output.is_stream()) // on a terminal, progress would be mixed into the matrix
    progress.emplace("writing " + output.name());
  write_array(
      result, format, [&](std::string_view bytes) { output.write(bytes); },
      progress ? progress->listener() : nullptr);
  if (replaces_input) // the old content would be lost for good in a power cut
    output.sync();
  output.commit();
}

ExitCode run_product(ProductFlags const &flags, Invocation const &invocation) {
  ProductRequest const request = parse_request(flags);
  std::string const output_path = flags.output.value_or("-");
  AtomicFile output(output_path);
  io::Format const format = output_format(output_path, output);
  Runtime const runtime(invocation.kokkos_flags);
  product::Multiplier multiplier(runtime.backend(request.backend), fastest_host(runtime.backends()),
                                 request.options, flags.verify);

  Stopwatch const reading;
  Expression expr = read_expression(flags, request);
  io::require_fit(expr.result_extents(), format);
  std::string times = "read " + format_seconds(reading.seconds());
  std::string const operands = to_string(expr.left()) + " times " + to_string(expr.right());

  Array const result = product::compute(std::move(expr), request.type, multiplier);
  times += ", " + multiplier.times();
  Stopwatch const writing;
  write_result(result, format, output, is_an_input(output_path, request));
  times += ", write " + format_seconds(writing.seconds());

  fmt::print(stderr, "tilemul: {} gives {} in {}: {}\n", operands, to_string(result.extents),
             multiplier.method(result.element), times);
  return ExitCode::ok;
}

Command with_shared_flags(Command command, std::shared_ptr<ProductFlags> const &flags) {
  for (Flag &flag : flags->shared_flags())
    command.flags.push_back(std::move(flag));
  command.footer = describe_kernels() + about_files + command.footer;
  command.run = [flags](Invocation const &invocation) { return run_product(*flags, invocation); };
  return command;
}

} // namespace

Command multiply_command() {
  auto const flags = std::make_shared<ProductFlags>();
  return with_shared_flags(
      {"multiply",
       "Multiply two matrices from files",
       "Example: tilemul multiply A.npy B.csv -o C.npy",
       {{"A", "FILE", "The left matrix", &flags->a},
        {"B", "FILE", "The right matrix", &flags->b},
        {"--transpose-a", "", "Use the transpose of A", &flags->transpose_a},
        {"--transpose-b", "", "Use the transpose of B", &flags->transpose_b},
        {"--conjugate-a", "", "Use the complex conjugate of A", &flags->conjugation.a},
        {"--conjugate-b", "", "Use the complex conjugate of B", &flags->conjugation.b}},
       {}},
      flags);
}

Command aat_command() {
  auto const flags = std::make_shared<ProductFlags>();
  return with_shared_flags(
      {"aat",
       "Multiply a matrix from a file by its transpose",
       "Example: tilemul aat samples.csv --transpose -o gram.mtx",
       {{"A", "FILE", "The matrix", &flags->a},
        {"--transpose", "", "Put the transpose on the left", &flags->transpose_a}},
       {}},
      flags);
}

Command aah_command() {
  auto const flags = std::make_shared<ProductFlags>();
  flags->is_hermitian = true;
  return with_shared_flags(
      {"aah",
       "Multiply a matrix from a file by its conjugate transpose",
       "Example: tilemul aah orbitals.npy --transpose -o overlap.npy",
       {{"A", "FILE", "The matrix", &flags->a},
        {"--transpose", "", "Put the conjugate transpose on the left", &flags->transpose_a}},
       {}},
      flags);
}

} // namespace tilemul::app
