#pragma once

// Packing for the wgmma kernels. Whatever an operand's strides, alignment and
// size, its packed form is whole slabs, each laid out as the tensor cores read
// it, so that one bulk copy fetches a slab. An operand is indexed (x, p), with p
// along k: A as it is, B transposed.
//
// A complex operand is packed as a real one with twice the rows: the real parts of eight rows, then
// their imaginary parts, and so on. The four real products of an entry then meet in one thread.

#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/plan/geometry.hpp>

#include <algorithm>

namespace tilemul::detail::cuda {

namespace wg = wgmma_geometry;

inline constexpr int rows_per_part = 8;

/// The packed row for one part of row x of an operand.
template <class T>
__device__ constexpr int packed_row(int x, int part) {
  return (x / rows_per_part * Parts<T>::count + part) * rows_per_part + x % rows_per_part;
}

/// The packed rows of an operand, with the padding up to whole tiles.
template <class T>
__host__ __device__ Index packed_rows(Index rows) {
  return round_up(rows * Parts<T>::count, wg::edge);
}

/// Slabs by plane, then by x, then along k.
struct PackedOperand {
  char *data;
  Index slabs_down;
  Index steps; // slabs along k

  PackedOperand(char *memory, Index rows, Index k, int depth)
      : data(memory), slabs_down(round_up(rows, wg::edge) / wg::slab_rows),
        steps(round_up(k, wg::packed_depth) / depth) {}

  __device__ char *slab(int plane, Index x, Index step) const {
    return data + ((plane * slabs_down + x / wg::slab_rows) * steps + step) * wg::slab_bytes;
  }

  /// One of the eight chunks of row x in a slab, swizzled as ptx::MatrixDescriptor says.
  __device__ uint4 &chunk(int plane, Index x, Index step, int index) const {
    int const row = x % wg::slab_rows;
    return reinterpret_cast<uint4 *>(slab(plane, x, step) +
                                     row * wg::slab_row_bytes)[index ^ row % 8];
  }
};

/// A value for A and one for B. For A·Aᵀ they are the same, and A is packed once.
template <class Value>
struct Both {
  Value a;
  Value b;
};

template <class T>
Both<MatrixRef<T const>> operands_of(Problem<T> const &problem) {
  return {problem.a, problem.b.transposed()};
}

/// Places both packed operands at the start of the workspace.
class PackedLayout {
public:
  template <class T>
  PackedLayout(Problem<T> const &problem, wg::Packing packing)
      : packing_(packing), m_(packed_rows<T>(problem.m())), n_(packed_rows<T>(problem.n())),
        k_(problem.k()), b_offset_(problem.is_aat() ? 0 : packing.bytes(m_, k_)) {}

  std::size_t bytes() const { return b_offset_ + packing_.bytes(n_, k_); }

  Both<PackedOperand> in(Workspace const &workspace) const {
    return {{workspace.at<char>(0), m_, k_, packing_.depth},
            {workspace.at<char>(b_offset_), n_, k_, packing_.depth}};
  }

private:
  wg::Packing packing_;
  Index m_, n_, k_;
  std::size_t b_offset_;
};

namespace sweep_patch {
inline constexpr int rows = 32;
inline constexpr int depth = wg::packed_depth;
inline constexpr int threads = 256;

template <class T>
__host__ __device__ Index count(MatrixRef<T const> const &operand) {
  return packed_rows<T>(operand.rows) / rows * ceil_div(operand.cols, depth);
}
} // namespace sweep_patch

/// Reads a patch of an operand along its contiguous direction, then hands each
/// thread runs of Visitor::run values along k: visitor(x, p, values). The
/// neighbouring lanes of a warp have the rest of the patch's row x.
template <class T, class Visitor>
__global__ void __launch_bounds__(sweep_patch::threads)
    sweep_kernel(Both<MatrixRef<T const>> const operands, Both<Visitor> const visitors) {
  using namespace sweep_patch;
  ptx::wait_for_earlier_kernels();
  // A sweep that runs backwards starts with what the one before it left in the L2
  // cache, and ends with what the product reads first.
  unsigned const side = Visitor::backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
  unsigned const block = Visitor::backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  MatrixRef<T const> const operand = side == 0 ? operands.a : operands.b;
  Visitor const visitor = side == 0 ? visitors.a : visitors.b;
  if (block >= count(operand))
    return;

  // Consecutive blocks follow the contiguous direction too.
  bool const along_k = operand.is_row_major();
  auto const per_line = static_cast<unsigned>(along_k ? ceil_div(operand.cols, depth)
                                                      : packed_rows<T>(operand.rows) / rows);
  Index const first_x = Index{along_k ? block / per_line : block % per_line} * rows;
  Index const first_p = Index{along_k ? block % per_line : block / per_line} * depth;
  constexpr int parts = Parts<T>::count;
  constexpr int source_rows = rows / parts;
  int const xs = static_cast<int>(lesser<Index>(operand.rows - first_x / parts, source_rows));
  int const ps = static_cast<int>(lesser<Index>(operand.cols - first_p, depth));

  using Real = RealOf<T>;
  __shared__ Real patch[rows][depth + 1]; // odd, so that columns cross all banks
  constexpr int reads = source_rows * depth / threads;
  int const x = along_k ? threadIdx.x / depth : threadIdx.x % source_rows;
  int const p = along_k ? threadIdx.x % depth : threadIdx.x / source_rows;
  int const x_step = along_k ? threads / depth : 0;
  int const p_step = along_k ? 0 : threads / source_rows;
  auto const *const from =
      reinterpret_cast<Real const *>(&operand(first_x / parts + x, first_p + p));
  Index const from_step = parts * (x_step * operand.row_stride + p_step * operand.col_stride);
  Real held[reads][parts];
#pragma unroll
  for (int read = 0; read < reads; ++read)
#pragma unroll
    for (int part = 0; part < parts; ++part)
      held[read][part] = x + read * x_step < xs && p + read * p_step < ps
                             ? __ldg(from + read * from_step + part)
                             : Real(0);
#pragma unroll
  for (int read = 0; read < reads; ++read)
#pragma unroll
    for (int part = 0; part < parts; ++part)
      patch[packed_row<T>(x + read * x_step, part)][p + read * p_step] = held[read][part];
  __syncthreads();

  constexpr int runs_per_row = depth / Visitor::run;
#pragma unroll
  for (int pass = 0; pass < rows * runs_per_row / threads; ++pass) {
    int const row = (pass * threads + threadIdx.x) / runs_per_row;
    int const start = threadIdx.x % runs_per_row * Visitor::run;
    Real values[Visitor::run];
#pragma unroll
    for (int v = 0; v < Visitor::run; ++v)
      values[v] = patch[row][start + v];
    visitor(first_x + row, first_p + start, values);
  }
}

/// Visits all of both operands, padding included, which reads as zeros.
template <class T, class Visitor>
void sweep(Problem<T> const &problem, Both<Visitor> const &visitors, Stream const &stream) {
  Both<MatrixRef<T const>> const operands = operands_of(problem);
  dim3 const blocks(std::max(sweep_patch::count(operands.a), sweep_patch::count(operands.b)),
                    problem.is_aat() ? 1 : 2);
  launch<sweep_kernel<T, Visitor>>(blocks, sweep_patch::threads, 0, stream, operands, visitors);
}

} // namespace tilemul::detail::cuda
