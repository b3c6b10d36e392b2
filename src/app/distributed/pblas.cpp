// ScaLAPACK is column-major, so it sees every matrix, and the grid, transposed.

#include <app/distributed/pblas.hpp>

#include <array>
#include <tuple>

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
Gemm<scalars::cf32> pcgemm_;
Gemm<scalars::cf64> pzgemm_;
Syrk<float> pssyrk_;
Syrk<double> pdsyrk_;
Syrk<scalars::cf32> pcsyrk_;
Syrk<scalars::cf64> pzsyrk_;
Tran<float> pstran_;
Tran<double> pdtran_;
Tran<scalars::cf32> pctranu_, pctranc_;
Tran<scalars::cf64> pztranu_, pztranc_;
}

namespace {

constexpr int first = 1;
template <class T>
constexpr T one = 1;
template <class T>
constexpr T zero = 0;

template <class T>
struct Routines {
  Gemm<T> *gemm;
  Syrk<T> *syrk;
  Tran<T> *transpose;
  Tran<T> *conjugate_transpose;
};

template <class T>
constexpr Routines<T> routines = std::get<Routines<T>>(
    std::tuple(Routines<float>{psgemm_, pssyrk_, pstran_, pstran_},
               Routines<double>{pdgemm_, pdsyrk_, pdtran_, pdtran_},
               Routines<scalars::cf32>{pcgemm_, pcsyrk_, pctranu_, pctranc_},
               Routines<scalars::cf64>{pzgemm_, pzsyrk_, pztranu_, pztranc_}));

template <class T>
Mode mode_of(Operand<T> const &x) {
  return x.is_conjugated ? "C" : x.is_transposed ? "T" : "N";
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
    routines<T>.gemm(mode_of(b), mode_of(a), &n, &m, &k, &one<T>, b.stored.data(),
                     b.is_transposed ? &inner : &col, b.is_transposed ? &col : &inner,
                     descriptor(b.stored, context).data(), a.stored.data(),
                     a.is_transposed ? &row : &inner, a.is_transposed ? &inner : &row,
                     descriptor(a.stored, context).data(), beta, c.data(), &col, &row,
                     descriptor(c, context).data());
  });
}

// Near the diagonal, PBLAS's syrk multiplies strips one block wide, which are slow on a
// CPU and too small for a GPU. Three halvings leave 9/16 of a gemm's work, all in squares.
constexpr int most_halvings = 3;
constexpr int least_to_halve = 1000;

/// Computes at least the upper triangle of a square on the diagonal of A·Aᵀ.
template <class T>
void multiply_triangle(int context, Operand<T> const &a, Operand<T> const &b, Matrix<T> &c,
                       Range square, Index depth, int halvings) {
  auto const [head, tail] = square.halves(c.rows.block);
  if (halvings == 0 || square.size() < least_to_halve || head.size() == 0)
    return multiply_part(context, a, b, c, square, square, depth);
  multiply_part(context, a, b, c, head, tail, depth);
  multiply_triangle(context, a, b, c, head, depth, halvings - 1);
  multiply_triangle(context, a, b, c, tail, depth, halvings - 1);
}

/// Copies the upper triangle of a square into the lower one. PBLAS cannot transpose onto
/// an overlapping region, so this recurses down to single blocks.
template <class T>
void mirror(int context, Matrix<T> &c, Range square, bool is_hermitian) {
  if (auto const [head, tail] = square.halves(c.rows.block); head.size() > 0) {
    int const m = head.size();
    int const n = tail.size();
    int const near = head.corner();
    int const far = tail.corner();
    std::array const described = descriptor(c, context);
    (is_hermitian ? routines<T>.conjugate_transpose
                  : routines<T>.transpose)(&m, &n, &one<T>, c.data(), &far, &near, described.data(),
                                           &zero<T>, c.data(), &near, &far, described.data());
    mirror(context, c, head, is_hermitian);
    mirror(context, c, tail, is_hermitian);
  } else if (c.rows.is_mine(square.begin) && c.cols.is_mine(square.begin)) {
    Index const row = c.rows.local(square.begin);
    Index const col = c.cols.local(square.begin);
    for (Index i = 0; i < square.size(); ++i) {
      T *const line = c.local_row(row + i) + col;
      for (Index j = 0; j < i; ++j)
        line[j] = conjugate_if(is_hermitian, c.local_row(row + j)[col + i]);
      if (is_hermitian)
        line[i] = real_part(line[i]);
    }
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
    routines<T>.syrk("L", a.is_transposed ? "N" : "T", &n, &k, &one<T>, a.stored.data(),
                     a.is_transposed ? &first : &inner, a.is_transposed ? &inner : &first,
                     descriptor(a.stored, context_).data(), beta, c.data(), &first, &first,
                     descriptor(c, context_).data());
  });
}

template <class T>
void Pblas::aat(Operand<T> const &a, Operand<T> const &b, Matrix<T> &c, Index depth) const {
  Range const all{0, a.rows()};
  bool const is_hermitian = a.is_conjugated != b.is_conjugated;
  if (all.size() < least_to_halve && !is_hermitian)
    syrk(a, c, depth);
  else
    multiply_triangle(context_, a, b, c, all, depth, most_halvings);
  mirror(context_, c, all, is_hermitian);
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void Pblas::gemm(Operand<T> const &, Operand<T> const &, Matrix<T> &, Index) const;     \
  template void Pblas::syrk(Operand<T> const &, Matrix<T> &, Index) const;                         \
  template void Pblas::aat(Operand<T> const &, Operand<T> const &, Matrix<T> &, Index) const;
TILEMUL_FOR_EACH_PBLAS_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::distributed
