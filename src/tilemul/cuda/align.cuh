#pragma once

// The packing pass for 16-bit and 8-bit operands that a kernel cannot read where they lie. It
// copies them to lines that run along k and start on a sector of memory. An operand is indexed
// (x, p), with p along k: A as it is, B transposed.

#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/plan/geometry.hpp>

namespace tilemul::detail::cuda {

inline constexpr int align_threads = 256;

/// A thread fills one sector. Neighbouring threads follow the operand's contiguous direction.
template <class T>
__global__ void __launch_bounds__(align_threads)
    align_kernel(MatrixRef<T const> const operand, Index const matrix_stride, Index const matrices,
                 uint4 *const packed) {
  using Bits = std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>;
  constexpr int run = sector_bytes / sizeof(T);
  constexpr int per_word = sizeof(std::uint32_t) / sizeof(T);
  ptx::wait_and_admit_next_kernel();
  Index const runs = ceil_div(operand.cols, run);
  Index const thread = Index{blockIdx.x} * align_threads + threadIdx.x;
  Index const matrix = thread / (operand.rows * runs);
  if (matrix >= matrices)
    return;
  bool const along_k = operand.is_row_major();
  Index const place = thread - matrix * operand.rows * runs;
  Index const slow = place / (along_k ? runs : operand.rows);
  Index const fast = place - slow * (along_k ? runs : operand.rows);
  Index const x = along_k ? slow : fast;
  Index const p = (along_k ? fast : slow) * run;

  auto const *from = reinterpret_cast<Bits const *>(&operand(x, p) + matrix * matrix_stride);
  auto const values = static_cast<int>(lesser<Index>(operand.cols - p, run));
  std::uint32_t words[run / per_word] = {};
#pragma unroll
  for (int v = 0; v < run; ++v, from += operand.col_stride)
    words[v / per_word] |= (v < values ? __ldg(from) : 0U) << v % per_word * 8 * sizeof(T);
  uint4 *const to = packed + 2 * ((matrix * operand.rows + x) * runs + p / run);
  to[0] = {words[0], words[1], words[2], words[3]};
  to[1] = {words[4], words[5], words[6], words[7]};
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
    Index const sectors = matrices(matrix_stride) * operand.rows * line_bytes / sector_bytes;
    launch<align_kernel<T>>(ceil_div(sectors, align_threads), align_threads, 0, stream, operand,
                            matrix_stride, matrices(matrix_stride), workspace_.at<uint4>(offset));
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
