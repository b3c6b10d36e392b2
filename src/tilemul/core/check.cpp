#include <tilemul/core/check.hpp>

#include <tilemul/core/errors.hpp>

#include <string>

namespace tilemul::detail {
namespace {

std::string shape(Footprint const &x) {
  return std::to_string(x.rows) + "x" + std::to_string(x.cols);
}

void check_input(char const *name, Footprint const &input, Footprint const &c) {
  if (overlap(input, c))
    reject("C (", shape(c), ") overlaps ", name, " (", shape(input), "): their first entries are ",
           c.first - input.first, " bytes apart");
}

} // namespace

void check_options(Options const &options, Coverage coverage, Target const &target) {
  if (static_cast<std::size_t>(options.kernel) >= kernel_table.size())
    reject("there is no kernel number ", static_cast<int>(options.kernel));
  if (options.fill != Fill::full && options.fill != Fill::lower && options.fill != Fill::upper)
    reject("there is no fill number ", static_cast<int>(options.fill));
  if (options.fill != Fill::full && !coverage.has_symmetry())
    reject("gemm writes all of C: fill ", options.fill == Fill::lower ? "lower" : "upper",
           " is for aat and aah");
  if (options.tile < 0)
    reject("the tile must be positive, or 0 for the default, not ", options.tile);
  bool const is_default = options.block_rows == 0 && options.block_cols == 0;
  if (!is_default && (options.block_rows <= 0 || options.block_cols <= 0))
    reject("the block must be positive, or 0x0 for the default, not ", options.block_rows, "x",
           options.block_cols);
  if (!row(options.kernel).serves(target.type, target.capability))
    reject("kernel ", name(options.kernel), " cannot run on ", target.space, ": ",
           obstacle(options.kernel, target.type, target.capability));
}

void check_operands(Footprint const &a, Footprint const &b, Footprint const &c, bool is_aat) {
  if (a.cols != b.rows)
    reject("op(A) is ", shape(a), " and op(B) is ", shape(b), ": the inner dimensions differ");
  if (c.rows != a.rows || c.cols != b.cols)
    reject("op(A) is ", shape(a), is_aat ? "" : " and op(B) is " + shape(b), ", so C must be ",
           a.rows, "x", b.cols, ", not ", shape(c));
  if (overlaps_itself(c)) {
    Footprint one = c;
    one.matrices = 1;
    reject("C (", shape(c), ", strides ", c.row_stride / c.entry_bytes, " and ",
           c.col_stride / c.entry_bytes, ") overlaps itself",
           overlaps_itself(one) ? ""
                                : " across the batch, whose stride is " +
                                      std::to_string(c.matrix_stride / c.entry_bytes));
  }
  check_input("op(A)", a, c);
  if (!is_aat)
    check_input("op(B)", b, c);
}

} // namespace tilemul::detail
