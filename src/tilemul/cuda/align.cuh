#pragma once

// The packing pass for 16-bit and 8-bit operands that a kernel cannot read where they lie. It
// copies them to lines that run along k and are aligned. An operand is indexed
// (x, p), with p along k: A as it is, B transposed.

#include <tilemul/core/divisor.hpp>
#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/plan/geometry.hpp>

namespace tilemul::detail::cuda {

/// The size of the patch that a block copies.
namespace align_patch {
inline constexpr int rows = 64;
inline constexpr int sectors = 4;
inline constexpr int threads = rows * sectors;
inline constexpr int chunks_per_sector = sector_bytes / sizeof(uint4);
inline constexpr int chunks = sectors * chunks_per_sector; // of a row
} // namespace align_patch

/// A patch in shared memory. The gap keeps its rows in different banks.
using AlignPatch = uint4[align_patch::rows][align_patch::chunks + 1];

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>;

// These two copy the patch that starts at (0, 0) of `operand`, with zeros beyond the operand.

/// A thread takes the same value of k in several rows.
template <class T>
__device__ void read_along_k(MatrixRef<T const> const &operand, AlignPatch &patch) {
  using namespace align_patch;
  constexpr int depth = sectors * sector_bytes / sizeof(T);
  constexpr int row_step = threads / depth;
  int const row = threadIdx.x / depth;
  int const p = threadIdx.x % depth;
  int const rows_left =
      p < operand.cols ? static_cast<int>(lesser<Index>(operand.rows, rows)) - row : 0;
  auto const *from = reinterpret_cast<BitsOf<T> const *>(&operand(row, p));
  BitsOf<T> held[rows / row_step];
#pragma unroll
  for (int read = 0; read < rows / row_step; ++read, from += row_step * operand.row_stride)
    held[read] = read * row_step < rows_left ? __ldg(from) : 0;
#pragma unroll
  for (int read = 0; read < rows / row_step; ++read)
    reinterpret_cast<BitsOf<T> *>(patch[row + read * row_step])[p] = held[read];
}

/// A thread takes one sector of one row.
template <class T>
__device__ void read_across_k(MatrixRef<T const> const &operand, AlignPatch &patch) {
  using namespace align_patch;
  constexpr int run = sector_bytes / sizeof(T);
  constexpr int per_word = sizeof(std::uint32_t) / sizeof(T);
  int const row = threadIdx.x % rows;
  int const sector = threadIdx.x / rows;
  int const values =
      row < operand.rows ? static_cast<int>(lesser<Index>(operand.cols - sector * run, run)) : 0;
  auto const *from = reinterpret_cast<BitsOf<T> const *>(&operand(row, sector * run));
  std::uint32_t words[run / per_word] = {};
#pragma unroll
  for (int v = 0; v < run; ++v, from += operand.col_stride)
    words[v / per_word] |= (v < values ? __ldg(from) : 0U) << v % per_word * 8 * sizeof(T);
  patch[row][sector * chunks_per_sector] = {words[0], words[1], words[2], words[3]};
  patch[row][sector * chunks_per_sector + 1] = {words[4], words[5], words[6], words[7]};
}

/// Neighbouring blocks and threads read along the operand's contiguous direction. They write
/// through shared memory, because scattered sectors would take twice as long.
template <class T>
__global__ void __launch_bounds__(align_patch::threads)
    align_kernel(MatrixRef<T const> const operand, Index const matrix_stride, Divisor const down,
                 Divisor const across, uint4 *const packed) {
  using namespace align_patch;
  constexpr int run = sector_bytes / sizeof(T);
  ptx::wait_and_admit_next_kernel();
  bool const along_k = operand.is_row_major();
  Divisor const fast = along_k ? across : down;
  Divisor const slow = along_k ? down : across;
  int const block = blockIdx.x;
  Index const matrix = block / fast / slow;
  Index const first_x = Index{along_k ? block / fast % slow : block % fast} * rows;
  Index const first_sector = Index{along_k ? block % fast : block / fast % slow} * sectors;

  Index const first_p = first_sector * run;
  MatrixRef<T const> const rest =
      operand.shifted(matrix * matrix_stride)
          .block(first_x, first_p, operand.rows - first_x, operand.cols - first_p);
  __shared__ AlignPatch patch;
  along_k ? read_along_k(rest, patch) : read_across_k(rest, patch);
  __syncthreads();

  Index const line_chunks = aligned_line_bytes(operand.cols, sizeof(T)) / sizeof(uint4);
  Index const chunk = first_sector * chunks_per_sector + threadIdx.x % chunks;
#pragma unroll
  for (int line = threadIdx.x / chunks; line < rows; line += threads / chunks)
    if (first_x + line < operand.rows && chunk < line_chunks)
      packed[(matrix * operand.rows + first_x + line) * line_chunks + chunk] =
          patch[line][threadIdx.x % chunks];
}

/// A problem whose operands a kernel can read. It holds the workspace of any copies.
template <class T>
class AlignedProblem {
public:
  /// Queues a copy of each operand whose Major the kernel does not take.
  AlignedProblem(Problem<T> const &problem, bool takes_mn_major, Stream const &stream)
      : problem_(problem), a_bytes_(copy_bytes(problem.a, problem.batch.a_stride, takes_mn_major)),
        b_bytes_(copy_bytes(problem.b.transposed(), problem.batch.b_stride, takes_mn_major)),
        workspace_(a_bytes_ + (problem.is_aat() ? 0 : b_bytes_), stream) {
    Batch &batch = problem_.batch;
    if (a_bytes_ > 0)
      problem_.a = copy(problem.a, batch.a_stride, /*offset=*/0, stream);
    if (problem.is_aat()) {
      problem_.b = problem_.a.transposed();
      batch.b_stride = batch.a_stride;
    } else if (b_bytes_ > 0) {
      problem_.b = copy(problem.b.transposed(), batch.b_stride, a_bytes_, stream).transposed();
    }
  }

  Problem<T> const &get() const { return problem_; }

private:
  Index matrices(Index matrix_stride) const {
    return matrix_stride == 0 ? 1 : problem_.batch.count;
  }

  std::size_t copy_bytes(MatrixRef<T const> const &operand, Index matrix_stride,
                         bool takes_mn_major) const {
    if (is_read_in_place(major_of(operand, matrix_stride), takes_mn_major))
      return 0;
    return matrices(matrix_stride) * operand.rows * aligned_line_bytes(operand.cols, sizeof(T));
  }

  /// Changes `matrix_stride` to that of the copy.
  MatrixRef<T const> copy(MatrixRef<T const> const &operand, Index &matrix_stride,
                          std::size_t offset, Stream const &stream) const {
    Index const line_bytes = aligned_line_bytes(operand.cols, sizeof(T));
    Divisor const down(static_cast<int>(ceil_div(operand.rows, align_patch::rows)));
    Divisor const across(
        static_cast<int>(ceil_div(line_bytes, align_patch::sectors * sector_bytes)));
    prefer_l1_cache<align_kernel<T>>(align_patch::threads, 0, stream.device);
    launch<align_kernel<T>>(matrices(matrix_stride) * down.value() * across.value(),
                            align_patch::threads, 0, stream, operand, matrix_stride, down, across,
                            workspace_.at<uint4>(offset));
    Index const pitch = line_bytes / sizeof(T);
    matrix_stride = matrix_stride == 0 ? 0 : operand.rows * pitch;
    return {workspace_.at<T const>(offset), operand.rows, operand.cols, pitch, 1};
  }

  Problem<T> problem_;
  std::size_t a_bytes_;
  std::size_t b_bytes_;
  Workspace workspace_;
};

} // namespace tilemul::detail::cuda
