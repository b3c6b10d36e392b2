#include <app/distributed/check.hpp>

#include <app/compute/generator.hpp>
#include <app/distributed/collectives.hpp>
#include <app/machine/host.hpp>
#include <app/support/scalar_format.hpp>
#include <app/validation/limits.hpp>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace tilemul::app::distributed {
namespace {

/// The check computes in double precision.
template <class T>
using Vector = std::vector<ReferenceOf<T>>;

#pragma omp declare reduction(+ : scalars::cf64 : omp_out += omp_in) initializer(omp_priv = 0)

constexpr Index rechecked_rows = 3;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// M·x and |M|·|x|.
template <class T>
struct Sums {
  Vector<T> value;
  std::vector<double> magnitude;
};

template <class W>
std::vector<W> my_part(std::vector<W> const &whole, BlockCyclic const &indices) {
  std::vector<W> part(indices.count());
  for (Index i = 0; i < Index(part.size()); ++i)
    part[i] = whole[indices.global(i)];
  return part;
}

template <class T>
void add_along_rows(Operand<T> const &matrix, Vector<T> const &x, Sums<T> &sums) {
  BlockCyclic const &rows = matrix.stored.rows;
  Index const height = rows.count();
  Index const width = Index(x.size());
#pragma omp parallel for
  for (Index i = 0; i < height; ++i) {
    ReferenceOf<T> value = 0;
    double magnitude = 0;
#pragma omp simd reduction(+ : value, magnitude)
    for (Index j = 0; j < width; ++j) {
      value += matrix.local(i, j) * x[j];
      magnitude += one_norm(matrix.local(i, j)) * one_norm(x[j]);
    }
    sums.value[rows.global(i)] = value;
    sums.magnitude[rows.global(i)] = magnitude;
  }
}

template <class T>
void add_along_columns(Operand<T> const &matrix, Vector<T> const &x, Sums<T> &sums) {
  constexpr Index strip = 1024; // its sums stay in the L1 cache
  BlockCyclic const &cols = matrix.stored.cols;
  Index const width = cols.count();
#pragma omp parallel for
  for (Index first = 0; first < width; first += strip) {
    Index const count = std::min(strip, width - first);
    ReferenceOf<T> value[strip] = {};
    double magnitude[strip] = {};
    for (Index i = 0; i < Index(x.size()); ++i)
      for (Index j = 0; j < count; ++j) {
        value[j] += x[i] * matrix.local(i, first + j);
        magnitude[j] += one_norm(x[i]) * one_norm(matrix.local(i, first + j));
      }
    for (Index j = 0; j < count; ++j) {
      sums.value[cols.global(first + j)] = value[j];
      sums.magnitude[cols.global(first + j)] = magnitude[j];
    }
  }
}

/// Every rank has all of x, and gets all of the sums. No BLAS takes part.
template <class T>
Sums<T> times(Operand<T> const &matrix, Vector<T> const &x) {
  Sums<T> sums{Vector<T>(matrix.rows()), std::vector<double>(matrix.rows())};
  if (matrix.is_transposed)
    add_along_columns(matrix, my_part(x, matrix.stored.rows), sums);
  else
    add_along_rows(matrix, my_part(x, matrix.stored.cols), sums);
  sum_in_place(sums.value);
  sum_in_place(sums.magnitude);
  return sums;
}

template <class T>
Vector<T> row_of(Operand<T> const &matrix, Index row) {
  Matrix<T> const &stored = matrix.stored;
  BlockCyclic const &across = matrix.is_transposed ? stored.cols : stored.rows;
  BlockCyclic const &along = matrix.is_transposed ? stored.rows : stored.cols;
  Vector<T> entries(along.extent);
  if (across.is_mine(row))
    for (Index j = 0, i = across.local(row); j < along.count(); ++j)
      entries[along.global(j)] = matrix.is_transposed ? matrix.local(j, i) : matrix.local(i, j);
  sum_in_place(entries);
  return entries;
}

/// The checksum's weights. They are random, so that wrong entries do not cancel, and divided by
/// the 1-norms of B's columns, so that a large column does not hide an error in a small one.
template <class T>
Vector<T> weights(Operand<T> const &b, std::uint64_t seed) {
  constexpr double least_size = 1e-290;
  Generator const random{scramble(~seed), std::numeric_limits<double>::digits};
  std::vector<double> const norms = times(b.transposed(), Vector<T>(b.rows(), 1)).magnitude;
  Vector<T> x(norms.size());
  for (Index j = 0; j < Index(x.size()); ++j) {
    double const draw = random.at<double>(0, j);
    x[j] = (std::copysign(1, draw) + draw) / std::max(norms[j], least_size);
  }
  return x;
}

double ratio_of(double error, double limit) {
  if (error == 0)
    return 0;
  return std::isnan(error / limit) ? infinity : error / limit;
}

template <class T>
std::vector<double> relative_residuals(Operand<T> const &a, Operand<T> const &b, Matrix<T> const &c,
                                       std::uint64_t seed) {
  Vector<T> const x = weights(b, seed);
  Sums<T> const expected = times(a, times(b, x).value);
  Vector<T> const found = times<T>({c}, x).value;
  std::vector<double> rows(found.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = ratio_of(one_norm(found[i] - expected.value[i]), expected.magnitude[i]);
  return rows;
}

} // namespace

template <class T>
WorstErrors check_product(Operand<T> const &a, Operand<T> const &b, Matrix<T> const &c, Data data,
                          std::uint64_t seed) {
  std::vector<double> residuals = relative_residuals(a, b, c, seed);
  Limit const limit =
      data == Data::generated ? random_data_limit<T>(a.cols()) : worst_case_limit<T>(a.cols() + 2);
  Limit const conclusive = conclusive_limit(a.cols(), a.rows() * b.cols() > 1);
  bool is_in_doubt = false;
  WorstErrors mine;
  for (Index round = 0; round < std::min(rechecked_rows, a.rows()); ++round) {
    // MPI does not promise that a sum has the same bits on every rank.
    Index const i = Index(max_over_ranks(
        double(std::max_element(residuals.begin(), residuals.end()) - residuals.begin())));
    residuals[i] = -1;
    Sums<T> const expected = times(b.transposed(), row_of(a, i));
    for (Index local = 0; c.rows.is_mine(i) && local < c.cols.count(); ++local) {
      Index const j = c.cols.global(local);
      T const actual = c.local_row(c.rows.local(i))[local];
      double const error = distance(actual, expected.value[j]);
      double const size = one_norm(expected.value[j]);
      double const allowed = limit(expected.magnitude[j], size);
      double const ratio = ratio_of(error, allowed);
      is_in_doubt |= data == Data::generated ? error > conclusive(expected.magnitude[j], size)
                                             : is_too_wide<T>(allowed, size, error, a.cols());
      mine.max_abs_error = std::max(mine.max_abs_error, error);
      if (ratio > mine.error_ratio) {
        mine.error_ratio = ratio;
        mine.worst = fmt::format("C({}, {}) is {}, not {}; rank {} on {} holds it", i, j, actual,
                                 T(expected.value[j]), my_rank(), host_name());
      }
    }
  }
  char const *const doubt = data == Data::generated ? hides_a_dropped_term : too_wide;
  return {max_over_ranks(mine.error_ratio), max_over_ranks(mine.max_abs_error),
          broadcast(mine.worst, rank_of_max(mine.error_ratio)),
          max_over_ranks(is_in_doubt ? 1 : 0) > 0 ? doubt : ""};
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template WorstErrors check_product(Operand<T> const &, Operand<T> const &, Matrix<T> const &,    \
                                     Data, std::uint64_t);
TILEMUL_FOR_EACH_PBLAS_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::distributed
