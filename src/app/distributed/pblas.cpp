// ScaLAPACK is column-major, so it sees every matrix, and the grid, transposed.

#include <app/distributed/pblas.hpp>

#include <array>
#include <type_traits>

namespace tilemul::app::distributed {

// ScaLAPACK installs no header. A matrix is its data, a corner counted from 1, and a descriptor.
using Int = int const *;
using Mode = char const *;
template <class T>
using Gemm = void(Mode, Mode, Int, Int, Int, T const *, T const *, Int, Int, Int, T const *, Int,
                  Int, Int, T const *, T *, Int, Int, Int);
template <class T>
using Syrk = void(Mode, Mode, Int, Int, T const *, T const *, Int, Int, Int, T const *, T *, Int,
                  Int, Int);
template <class T>
using Tran = void(Int, Int, T const *, T const *, Int, Int, Int, T const *, T *, Int, Int, Int);

extern "C" {
void Cblacs_pinfo(int *rank, int *ranks);
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, char const *order, int rows, int cols);
void Cblacs_gridexit(int context);
Gemm<float> psgemm_;
Gemm<double> pdgemm_;
Syrk<float> pssyrk_;
Syrk<double> pdsyrk_;
Tran<float> pstran_;
Tran<double> pdtran_;
}

namespace {

constexpr int first = 1;
template <class T>
constexpr T one = 1;
template <class T>
constexpr T zero = 0;

template <class T, class Single, class Double>
auto routine(Single *for_float, Double *for_double) {
  if constexpr (std::is_same_v<T, float>)
    return for_float;
  else
    return for_double;
}

template <class T>
std::array<int, 9> descriptor(Matrix<T> const &x, int context) {
  constexpr int dense = 1;
  int const block = int(x.rows.block);
  int const leading = int(std::max<Index>(1, x.cols.count()));
  return {dense, context, int(x.cols.extent), int(x.rows.extent), block, block, 0, 0, leading};
}

struct Range {
  Index begin;
  Index end;

  int size() const { return int(end - begin); }
  int corner() const { return int(begin) + first; }

  /// Cuts at a block boundary. The first half is empty if the range is a single block.
  std::array<Range, 2> halves(Index block) const {
    Index const middle = begin + detail::ceil_div(end - begin, block) / 2 * block;
    return {{{begin, middle}, {middle, end}}};
  }
};

/// Calls step(part of k, beta). When k is long, PBLAS may choose panels that span it, and it counts
/// their bytes in an int. Shallower panels would fit too, but would slow its other algorithms.
template <class T, class Step>
void for_parts_of_k(Index depth, Step const &step) {
  constexpr Index longest =
      most_in_int / (deepest_panel * sizeof(T)) / deepest_panel * deepest_panel;
  for (Index begin = 0; begin < depth; begin += longest)
    step(Range{begin, std::min(begin + longest, depth)}, begin == 0 ? &zero<T> : &one<T>);
}

template <class T>
void multiply_part(int context, Operand<T> const &a, Operand<T> const &b, Matrix<T> &c, Range rows,
                   Range cols, Index depth) {
  int const m = rows.size();
  int const n = cols.size();
  int const row = rows.corner();
  int const col = cols.corner();
  for_parts_of_k<T>(depth, [&](Range part, T const *beta) {
    int const k = part.size();
    int const inner = part.corner();
    routine<T>(psgemm_, pdgemm_)(
        b.is_transposed ? "T" : "N", a.is_transposed ? "T" : "N", &n, &m, &k, &one<T>,
        b.stored.data(), b.is_transposed ? &inner : &col, b.is_transposed ? &col : &inner,
        descriptor(b.stored, context).data(), a.stored.data(), a.is_transposed ? &row : &inner,
        a.is_transposed ? &inner : &row, descriptor(a.stored, context).data(), beta, c.data(), &col,
        &row, descriptor(c, context).data());
  });
}

// Near the diagonal, PBLAS's syrk multiplies strips one block wide, which are slow on a
// CPU and too small for a GPU. Three halvings leave 9/16 of a gemm's work, all in squares.
constexpr int most_halvings = 3;
constexpr int least_to_halve = 1000;

/// Computes at least the upper triangle of a square on the diagonal of A·Aᵀ.
template <class T>
void multiply_triangle(int context, Operand<T> const &a, Matrix<T> &c, Range square, Index depth,
                       int halvings) {
  auto const [head, tail] = square.halves(c.rows.block);
  if (halvings == 0 || square.size() < least_to_halve || head.size() == 0)
    return multiply_part(context, a, a.transposed(), c, square, square, depth);
  multiply_part(context, a, a.transposed(), c, head, tail, depth);
  multiply_triangle(context, a, c, head, depth, halvings - 1);
  multiply_triangle(context, a, c, tail, depth, halvings - 1);
}

/// Copies the upper triangle of a square into the lower one. PBLAS cannot transpose onto
/// an overlapping region, so this recurses down to single blocks.
template <class T>
void mirror(int context, Matrix<T> &c, Range square) {
  if (auto const [head, tail] = square.halves(c.rows.block); head.size() > 0) {
    int const m = head.size();
    int const n = tail.size();
    int const near = head.corner();
    int const far = tail.corner();
    std::array const described = descriptor(c, context);
    routine<T>(pstran_, pdtran_)(&m, &n, &one<T>, c.data(), &far, &near, described.data(), &zero<T>,
                                 c.data(), &near, &far, described.data());
    mirror(context, c, head);
    mirror(context, c, tail);
  } else if (c.rows.is_mine(square.begin) && c.cols.is_mine(square.begin)) {
    Index const row = c.rows.local(square.begin);
    Index const col = c.cols.local(square.begin);
    for (Index i = 0; i < square.size(); ++i)
      for (Index j = 0; j < i; ++j)
        c.local_row(row + i)[col + j] = c.local_row(row + j)[col + i];
  }
}

} // namespace

Pblas::Pblas(ProcessGrid grid) {
  int rank = 0;
  int ranks = 0;
  Cblacs_pinfo(&rank, &ranks);
  constexpr int all_ranks = 0;
  Cblacs_get(0, all_ranks, &context_);
  Cblacs_gridinit(&context_, "Column", grid.cols, grid.rows);
}

Pblas::~Pblas() { Cblacs_gridexit(context_); }

template <class T>
void Pblas::gemm(Operand<T> const &a, Operand<T> const &b, Matrix<T> &c, Index depth) const {
  multiply_part(context_, a, b, c, {0, a.rows()}, {0, b.cols()}, depth);
}

template <class T>
void Pblas::syrk(Operand<T> const &a, Matrix<T> &c, Index depth) const {
  int const n = int(a.rows());
  for_parts_of_k<T>(depth, [&](Range part, T const *beta) {
    int const k = part.size();
    int const inner = part.corner();
    routine<T>(pssyrk_, pdsyrk_)("L", a.is_transposed ? "N" : "T", &n, &k, &one<T>, a.stored.data(),
                                 a.is_transposed ? &first : &inner,
                                 a.is_transposed ? &inner : &first,
                                 descriptor(a.stored, context_).data(), beta, c.data(), &first,
                                 &first, descriptor(c, context_).data());
  });
}

template <class T>
void Pblas::aat(Operand<T> const &a, Matrix<T> &c, Index depth) const {
  Range const all{0, a.rows()};
  if (all.size() < least_to_halve)
    syrk(a, c, depth);
  else
    multiply_triangle(context_, a, c, all, depth, most_halvings);
  mirror(context_, c, all);
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void Pblas::gemm(Operand<T> const &, Operand<T> const &, Matrix<T> &, Index) const;     \
  template void Pblas::syrk(Operand<T> const &, Matrix<T> &, Index) const;                         \
  template void Pblas::aat(Operand<T> const &, Matrix<T> &, Index) const;
TILEMUL_INSTANTIATE(float)
TILEMUL_INSTANTIATE(double)

} // namespace tilemul::app::distributed
