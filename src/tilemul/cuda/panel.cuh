#pragma once

// The way of an operand through shared memory, for the mma.sync kernel. An
// operand is indexed (x, p), with p along k: A as it is, B transposed.

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/cuda/ptx/async_copy.cuh>

namespace tilemul::detail::cuda {

/// Tile::edge × Tile::depth values in shared memory. Asynchronous copies cannot
/// transpose, so its lines run as the operand's do: along k, or across it.
template <class T, class Tile, bool AlongK>
struct Panel {
  static constexpr int line_length = AlongK ? Tile::depth : Tile::edge;
  static constexpr int pitch = AlongK ? Tile::pitch_along_k : Tile::pitch_across_k;
  T const *first;

  __device__ static constexpr int offset(int x, int p) {
    return AlongK ? x * pitch + p : p * pitch + x;
  }

  __device__ T operator()(int x, int p) const { return first[offset(x, p)]; }

  /// The same values, with (x, p) as the origin.
  __device__ Panel from(int x, int p) const { return {first + offset(x, p)}; }
};

/// One thread's share in copying panels: `Width` values at the same place in several lines.
template <class T, class Tile, bool AlongK, int Width>
class PanelCopier {
  using Target = Panel<T, Tile, AlongK>;
  static constexpr int threads_per_line = Target::line_length / Width;
  static constexpr int line_step = Tile::threads / threads_per_line;
  static constexpr int copies = Tile::edge * Tile::depth / Width / Tile::threads;

public:
  __device__ PanelCopier(MatrixRef<T const> const &operand, Index first_x, Index first_p)
      : line_(threadIdx.x / threads_per_line), place_(threadIdx.x % threads_per_line * Width),
        xs_(static_cast<int>(lesser<Index>(operand.rows - first_x, Tile::edge))),
        from_(AlongK ? &operand(first_x + line_, first_p + place_)
                     : &operand(first_x + place_, first_p + line_)),
        copy_stride_(line_step * (AlongK ? operand.row_stride : operand.col_stride)),
        panel_stride_(Tile::depth * operand.col_stride) {}

  /// Starts copying the next panel. If it is `Ragged`, zeros stand in beyond the
  /// operand's rows and beyond `depth` values of k.
  template <bool Ragged>
  __device__ void copy_next(ptx::SharedAddress panel, int depth) {
    ptx::SharedAddress const to = panel + (line_ * Target::pitch + place_) * sizeof(T);
    int const lines_left = (AlongK ? xs_ : depth) - line_;
    int const values = max(0, min(Width, (AlongK ? depth : xs_) - place_));
    T const *from = from_;
#pragma unroll
    for (int copy = 0; copy < copies; ++copy, from += copy_stride_) {
      int const valid = !Ragged ? Width : copy * line_step < lines_left ? values : 0;
      ptx::copy_async<Width * sizeof(T)>(to + copy * line_step * Target::pitch * sizeof(T), from,
                                         valid * sizeof(T));
    }
    from_ += panel_stride_;
  }

private:
  int line_;
  int place_;
  int xs_;
  T const *from_;
  Index copy_stride_;
  Index panel_stride_;
};

} // namespace tilemul::detail::cuda
