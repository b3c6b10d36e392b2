#pragma once

// Packing for the wgmma kernels. Whatever an operand's strides, alignment and
// size, its packed form is whole slabs, each laid out as the tensor cores read
// it, so that one bulk copy fetches a slab. An operand is indexed (x, p), with p
// along k: A as it is, B transposed.
//
// A path packs Values: either a matrix's own scalars, or the real parts of complex ones. In that
// case the operand has twice the rows: the real parts of eight rows, then their imaginary parts,
// and so on. The four real products of an entry then meet in one thread.

#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/guard/verdict.cuh>
#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/plan/geometry.hpp>
#include <tilemul/cuda/plan/schedule.hpp>
#include <tilemul/cuda/ptx/cluster.cuh>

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
template <class T, class Value>
__host__ __device__ Index packed_rows(Index rows) {
  return round_up(rows * (sizeof(T) / sizeof(Value)), wg::edge);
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

  /// The slabs of 128 rows, one after another along k.
  struct Slabs {
    char const *next;

    /// Copies the next one to the first `Blocks` blocks of the cluster.
    template <int Blocks>
    __device__ void fetch(ptx::SharedAddress to, ptx::Barrier &landed) {
      ptx::bulk_copy<Blocks>(to, next, wg::slab_bytes, landed);
      next += wg::slab_bytes;
    }
  };

  __device__ Slabs slabs(int plane, Index x, WorkItem const &item) const {
    return {slab(plane, x, item.first_step)};
  }

  __device__ Index plane_bytes() const { return slabs_down * steps * wg::slab_bytes; }

  /// A place in row x. Within a slab, chunks of 16 bytes are swizzled as ptx::MatrixDescriptor
  /// says.
  __device__ char *byte(int plane, Index x, Index place) const {
    int const row = x % wg::slab_rows;
    return slab(plane, x, place / wg::slab_row_bytes) + row * wg::slab_row_bytes +
           (place % wg::slab_row_bytes ^ row % 8 * 16);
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
template <class T, class Value>
class PackedLayout {
public:
  PackedLayout(Problem<T> const &problem, wg::Packing packing)
      : packing_(packing), m_(packed_rows<T, Value>(problem.m())),
        n_(packed_rows<T, Value>(problem.n())), k_(problem.k()),
        b_offset_(problem.is_aat() ? 0 : packing.bytes(Parts<Value>::count * m_, k_)) {}

  std::size_t bytes() const { return b_offset_ + packing_.bytes(Parts<Value>::count * n_, k_); }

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
inline constexpr int rows = 32; // of real parts
inline constexpr int depth = wg::packed_depth;
inline constexpr int threads = 256;

/// The values that each thread is handed.
template <class Value>
inline constexpr int run_length = rows *depth / threads / Parts<Value>::count;

/// Gaps in shared memory keep the threads' runs, and the columns, in different banks.
__host__ __device__ constexpr int padded(int p) { return p + p / 16 * 2; }
inline constexpr int pitch = padded(depth) + 1;

template <class Value, class T>
__host__ __device__ Index down(MatrixRef<T const> const &operand) {
  return packed_rows<T, Value>(operand.rows) * Parts<Value>::count / rows;
}

template <class Value, class T>
__host__ __device__ Index count(MatrixRef<T const> const &operand) {
  return down<Value>(operand) * ceil_div(operand.cols, depth);
}
} // namespace sweep_patch

/// Copies the patch in the corner of `operand` to shared memory, with zeros beyond the operand.
/// A thread takes the same place in several of the contiguous lines.
template <bool AlongK, class T>
__device__ void read_patch(MatrixRef<T const> const &operand,
                           RealOf<T> (*patch)[sweep_patch::pitch]) {
  using namespace sweep_patch;
  constexpr int parts = Parts<T>::count;
  constexpr int line_length = AlongK ? depth : rows / parts;
  constexpr int line_step = threads / line_length;
  constexpr int reads = rows / parts * depth / threads;
  MatrixRef<T const> const lines = AlongK ? operand : operand.transposed();
  int const line = threadIdx.x / line_length;
  int const place = threadIdx.x % line_length;
  int const lines_left =
      place < lines.cols ? static_cast<int>(lesser<Index>(lines.rows - line, depth)) : 0;

  RealOf<T> held[reads][parts] = {};
  T const *from = &lines(line, place);
#pragma unroll
  for (int read = 0; read < reads; ++read, from += line_step * lines.row_stride)
#pragma unroll
    for (int part = 0; part < parts; ++part)
      if (read * line_step < lines_left)
        held[read][part] = __ldg(reinterpret_cast<RealOf<T> const *>(from) + part);

  // The steps are multiples of a power of two above `line`, so the offsets add.
  auto const offset = [](int of_line, int of_place, int part) {
    return packed_row<T>(AlongK ? of_line : of_place, part) * pitch +
           padded(AlongK ? of_place : of_line);
  };
  RealOf<T> *const to = patch[0] + offset(line, place, 0);
#pragma unroll
  for (int read = 0; read < reads; ++read)
#pragma unroll
    for (int part = 0; part < parts; ++part)
      to[offset(read * line_step, 0, part)] = held[read][part];
}

/// Reads a patch of an operand along its contiguous direction, then hands each
/// thread a run of Visitor::Value along k: visitor(x, p, values). The
/// neighbouring lanes of a warp have the rest of the patch's row x.
template <class T, class Visitor>
__global__ void __launch_bounds__(sweep_patch::threads)
    sweep_kernel(Both<MatrixRef<T const>> const operands, Both<Visitor> const visitors,
                 Verdict const *const verdict) {
  using namespace sweep_patch;
  using Value = typename Visitor::Value;
  ptx::wait_and_admit_next_kernel();
  // A sweep that runs backwards starts with what the one before it left in the L2
  // cache, and ends with what the product reads first.
  unsigned const side = Visitor::backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y;
  unsigned const block = Visitor::backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  MatrixRef<T const> const operand = side == 0 ? operands.a : operands.b;
  Visitor const visitor = side == 0 ? visitors.a : visitors.b;
  if (block >= count<Value>(operand) || (verdict != nullptr && !verdict->certifies_any))
    return;

  // Consecutive blocks follow the contiguous direction too.
  bool const along_k = operand.is_row_major();
  auto const per_line =
      static_cast<unsigned>(along_k ? ceil_div(operand.cols, depth) : down<Value>(operand));
  Index const first_x = Index{along_k ? block / per_line : block % per_line} * rows;
  Index const first_p = Index{along_k ? block % per_line : block / per_line} * depth;
  constexpr int parts = Parts<T>::count;
  MatrixRef<T const> const rest = operand.block(
      first_x / parts, first_p, operand.rows - first_x / parts, operand.cols - first_p);
  __shared__ RealOf<T> patch[rows][pitch];
  along_k ? read_patch<true>(rest, patch) : read_patch<false>(rest, patch);
  __syncthreads();

  int const row = threadIdx.x / (depth / run_length<Value>);
  int const start = threadIdx.x % (depth / run_length<Value>)*run_length<Value>;
  Value values[run_length<Value>];
#pragma unroll
  for (int v = 0; v < run_length<Value>; ++v) {
    int const place = padded(start) + v;
    if constexpr (is_complex<Value>)
      values[v] = {patch[packed_row<T>(row, 0)][place], patch[packed_row<T>(row, 1)][place]};
    else
      values[v] = patch[row][place];
  }
  visitor(first_x / Parts<Value>::count + row, first_p + start, values);
}

/// Visits all of both operands, padding included, which reads as zeros. With a verdict, it does
/// nothing unless the guard has certified a tile.
template <class T, class Visitor>
void sweep(Problem<T> const &problem, Both<Visitor> const &visitors, Stream const &stream,
           Verdict const *verdict = nullptr) {
  using Value = typename Visitor::Value;
  Both<MatrixRef<T const>> const operands = operands_of(problem);
  dim3 const blocks(
      std::max(sweep_patch::count<Value>(operands.a), sweep_patch::count<Value>(operands.b)),
      problem.is_aat() ? 1 : 2);
  launch<sweep_kernel<T, Visitor>>(blocks, sweep_patch::threads, 0, stream, operands, visitors,
                                   verdict);
}

} // namespace tilemul::detail::cuda
