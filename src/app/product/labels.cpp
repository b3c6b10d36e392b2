#include <app/product/labels.hpp>

#include <app/io/reader.hpp>
#include <app/support/errors.hpp>
#include <app/support/scalar_format.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::product {
namespace {

/// The rows or the columns of a file.
struct Axis {
  std::string name;
  std::vector<io::Labels> const &lists;
  Array const *table = nullptr; // the file, if these are its rows

  bool has(io::Labels const &labels) const {
    return std::any_of(lists.begin(), lists.end(),
                       [&](io::Labels const &own) { return own.text() == labels.text(); });
  }
};

Axis rows_of(Array const &array, bool transposed) {
  return transposed ? Axis{"the columns of " + array.name, array.column_labels}
                    : Axis{"the rows of " + array.name, array.row_labels, &array};
}
Axis columns_of(Array const &array, bool transposed) { return rows_of(array, !transposed); }

std::string_view take_label(std::string_view &text) {
  std::string_view const label = text.substr(0, text.find('\n'));
  text.remove_prefix(label.size() + 1);
  return label;
}

std::vector<std::string_view> sorted(std::string_view text) {
  std::vector<std::string_view> labels;
  while (!text.empty())
    labels.push_back(take_label(text));
  std::sort(labels.begin(), labels.end());
  return labels;
}

bool is_reordered(std::string_view x, std::string_view y) {
  return x != y && sorted(x) == sorted(y);
}

/// People vary the case of a label, but some labels differ in nothing else, such as AA and aa.
bool clash(std::string_view x, std::string_view y) {
  return x.size() == y.size() && (is_reordered(x, y) || is_reordered(lower_case(x), lower_case(y)));
}

/// Such as "'a', 'b' against 'b', 'a'". Long lists are shown from their first difference.
std::string contrast(std::string_view x, std::string_view y) {
  constexpr int most_shown = 6;
  Index const same =
      std::count(x.begin(), std::mismatch(x.begin(), x.end(), y.begin(), y.end()).first, '\n');
  Index const hidden = same < most_shown - 1 ? 0 : same;
  auto const shown = [&](std::string_view text) {
    for (Index at = 0; at < hidden; ++at)
      take_label(text);
    std::string list = io::excerpt(take_label(text));
    for (int at = 1; at < most_shown && !text.empty(); ++at)
      list += ", " + io::excerpt(take_label(text));
    return text.empty() ? list : list + ", ...";
  };
  return (hidden > 0 ? fmt::format("from position {}, ", hidden + 1) : "") + shown(x) +
         " against " + shown(y);
}

/// An index of numbers, such as years, is read as data unless the user says otherwise. It gives
/// itself away by holding the labels that it is paired with.
void check_for_index(Axis const &axis, Axis const &labelled) {
  Array const *const table = axis.table;
  if (table == nullptr || !axis.lists.empty() || table->column_labels.empty() ||
      table->extents.cols < 2)
    return;
  for (io::Labels const &labels : labelled.lists) {
    std::string first_column;
    io::with_element(table->element, [&](auto zero) {
      for (Index i = 0; i < table->extents.rows; ++i)
        first_column += fmt::format("{}\n", table->matrix<decltype(zero) const>()(i, 0));
    });
    bool const counts_from_zero = labels.text().substr(0, 2) == "0\n"; // as a column of data may
    if (!counts_from_zero && is_reordered(labels.text(), first_column))
      throw InputError(
          fmt::format("the first column of {} holds the labels of {} in another order: {}; "
                      "pass --index-column yes for it and reorder it, or pass --ignore-labels",
                      table->name, labelled.name, contrast(first_column, labels.text())));
  }
}

void check_pair(Axis const &x, Axis const &y, io::Notes &notes) {
  check_for_index(x, y);
  check_for_index(y, x);
  bool agree = x.lists.empty() || y.lists.empty();
  for (io::Labels const &labels : x.lists) {
    if (y.has(labels)) {
      agree = true;
      continue;
    }
    for (io::Labels const &others : y.lists)
      if (clash(labels.text(), others.text()))
        throw InputError(
            fmt::format("{} and {} have the same labels in different orders: {}; "
                        "reorder one, or pass --ignore-labels to pair them by position",
                        x.name, y.name, contrast(labels.text(), others.text())));
  }
  if (!agree)
    notes.push_back(fmt::format("paired {} with {} by position, though their labels differ: {}",
                                x.name, y.name,
                                contrast(x.lists.back().text(), y.lists.back().text())));
}

} // namespace

io::Notes check_labels(Expression const &expr) {
  expr.result_extents(); // throws if the shapes do not fit, which matters more than labels
  io::Notes notes;
  if (expr.alpha.value == 0)
    return notes;
  Array const &b = expr.b ? *expr.b : expr.a;
  bool const transpose_b = expr.b ? expr.transpose_b : !expr.transpose_a;
  check_pair(columns_of(expr.a, expr.transpose_a), rows_of(b, transpose_b), notes);
  if (expr.c && expr.beta.value != 0) {
    // A vector may be added as a row or as a column.
    bool const transpose_c = expr.c->extents.rows != (expr.left().rank == 1 ? 1 : expr.left().rows);
    check_pair(rows_of(expr.a, expr.transpose_a), rows_of(*expr.c, transpose_c), notes);
    check_pair(columns_of(b, transpose_b), columns_of(*expr.c, transpose_c), notes);
  }
  return notes;
}

} // namespace tilemul::app::product
