#include <app/results/case.hpp>

#include <app/support/text.hpp>

#include <fmt/core.h>

namespace tilemul::app {
namespace {

std::string describe_data(Case const &what) {
  Input const &input = what.input;
  return fmt::format("{} {}{}{}{}{}", name(what.storage.layout), name(what.storage.trans),
                     input.batch > 0 ? fmt::format(", batch {}", input.batch) : "",
                     input.init == Init::constant ? ", constant" : "",
                     input.alpha != 1 ? fmt::format(", alpha {}", input.alpha) : "",
                     input.beta != 0 ? fmt::format(", beta {}", input.beta) : "");
}

} // namespace

KernelRow const *find_kernel(std::string_view name) {
  for (KernelRow const &row : detail::kernel_table)
    if (row.name == name)
      return &row;
  return nullptr;
}

Options Case::options() const {
  KernelRow const *const row = find_kernel(kernel);
  return {row != nullptr ? row->kernel : Options().kernel, Fill::full, tile, block.rows,
          block.cols};
}

std::string to_string(Shape const &shape) {
  return shape.is_cube() ? std::to_string(shape.n)
                         : fmt::format("{}x{}x{}", shape.m, shape.n, shape.k);
}

std::string to_string(RegisterBlock const &block) {
  return block.rows == 0 ? "" : fmt::format("{}x{}", block.rows, block.cols);
}

std::string describe_workload(Case const &what) {
  return fmt::format("{} {}, {}", name(what.input.op), name(what.input.type), describe_data(what));
}

std::string describe_problem(Case const &what) {
  return fmt::format("{} {} {}, {}", name(what.input.op), name(what.input.type),
                     to_string(what.input.shape), describe_data(what));
}

std::string describe_backend(Case const &what) {
  bool const has_choice = what.threads > 0 && what.backend != "serial";
  return what.backend + (has_choice ? fmt::format(" x{}", what.threads) : "") +
         (what.transfers ? "+transfers" : "") +
         (what.ranks > 0 ? ", " + counted(what.ranks, "rank") : "");
}

std::string describe_kernel(Case const &what) {
  return what.kernel + (what.tile > 0 ? fmt::format(" {}", what.tile) : "") +
         (what.block.rows > 0 ? " " + to_string(what.block) : "") +
         (what.device_memory > 0 ? " in " + format_bytes(what.device_memory) : "") +
         (what.ranks > 0 ? fmt::format(" grid {} block {}", what.grid, what.block_size) : "");
}

std::string describe_method(Case const &what) {
  return describe_backend(what) + " " + describe_kernel(what);
}

std::string describe(Case const &what) {
  return describe_problem(what) + ": " + describe_method(what);
}

} // namespace tilemul::app
