#pragma once

// Operands that the tensor memory accelerator (TMA) copies from where they lie. It swizzles them
// as wgmma expects, and writes zeros for whatever lies beyond their edges.

#include <tilemul/cuda/wgmma/kernel.cuh>

#include <cuda.h>

namespace tilemul::detail::cuda {

/// One copy moves a box of 64 lines of 128 bytes, which is half of a slab.
inline constexpr int box_lines = 64;
inline constexpr int box_bytes = box_lines * wg::slab_row_bytes;
static_assert(box_lines == consumer_rows && box_bytes == ptx::MatrixDescriptor::mn_block_bytes);

template <class T>
class MappedOperand {
  static constexpr int depth = wg::slab_row_bytes / sizeof(T);

public:
  /// The operand is indexed (x, p), with p along k, and its Major is not `none`.
  MappedOperand(MatrixRef<T const> const &operand, Index matrix_stride, Index matrices)
      : is_k_major_(major_of(operand, matrix_stride) == Major::k), is_shared_(matrix_stride == 0) {
    MatrixRef<T const> const lines = is_k_major_ ? operand : operand.transposed();
    auto const count = [](Index number) { return static_cast<cuuint64_t>(number); };
    cuuint64_t const extents[] = {count(lines.cols), count(lines.rows),
                                  is_shared_ ? 1 : count(matrices)};
    cuuint64_t const strides[] = {lines.row_stride * sizeof(T),
                                  (is_shared_ ? lines.row_stride : matrix_stride) * sizeof(T)};
    cuuint32_t const box[] = {depth, box_lines, 1};
    cuuint32_t const steps[] = {1, 1, 1};
    // Linking to the driver would keep programs from starting on a machine that has none.
    static auto *const encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(
        driver_function("cuTensorMapEncodeTiled"));
    CUresult const status = encode(
        &map_, sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT8,
        std::size(extents), const_cast<T *>(lines.data), extents, strides, box, steps,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
        CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    check(static_cast<cudaError_t>(status), "describing an operand to the GPU");
  }

  bool is_k_major() const { return is_k_major_; }

  /// The slabs of 128 rows, one after another along k.
  struct Slabs {
    MappedOperand const &operand;
    int matrix;
    int x;
    int p;

    /// Copies the next one to the first `Blocks` blocks of the cluster.
    template <int Blocks>
    __device__ void fetch(ptx::SharedAddress to, ptx::Barrier &landed) {
#pragma unroll
      for (int box = 0; box < wg::slab_bytes / box_bytes; ++box) {
        int const first = x + box * box_lines;
        ptx::tensor_copy<Blocks>(
            to + box * box_bytes, &operand.map_,
            operand.is_k_major_ ? int3{p, first, matrix} : int3{first, p, matrix}, landed);
      }
      p += depth;
    }
  };

  __device__ Slabs slabs(int /*plane*/, Index x, WorkItem const &item) const {
    return {*this, is_shared_ ? 0 : static_cast<int>(item.origin.matrix), static_cast<int>(x),
            static_cast<int>(item.first_step) * depth};
  }

private:
  CUtensorMap map_;
  bool is_k_major_;
  bool is_shared_; // by the whole batch
};

} // namespace tilemul::detail::cuda
