#pragma once

// The way of an operand through shared memory, for the mma.sync kernel. An
// operand is indexed (x, p), with p along k: A as it is, B transposed.

#include <tilemul/core/complex.hpp>
#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/cuda/pair.cuh>
#include <tilemul/cuda/plan/geometry.hpp>
#include <tilemul/cuda/ptx/async_copy.cuh>

namespace tilemul::detail::cuda {

// Integer instructions, because the floating-point units are busy with the products.
__device__ inline float flip_sign_if(bool condition, float x) {
  return __uint_as_float(__float_as_uint(x) ^ unsigned{condition} << 31);
}

__device__ inline double flip_sign_if(bool condition, double x) {
  return __hiloint2double(__double2hiint(x) ^ unsigned{condition} << 31, __double2loint(x));
}

/// Tile::edge × Tile::depth values in shared memory. Asynchronous copies cannot
/// transpose, so its lines run as the operand's do: along k, or across it.
template <class T, class Tile, bool AlongK>
struct Panel {
  static constexpr int pitch = AlongK ? Tile::pitch_along_k : Tile::pitch_across_k;
  T const *first;
  bool conjugates;

  __device__ static constexpr int offset(int x, int p) {
    return AlongK ? x * pitch + p : p * pitch + x;
  }

  __device__ T operator()(int x, int p) const {
    if constexpr (is_complex<T>) {
      // In shared memory the value is aligned, so one instruction reads both parts.
      auto const [re, im] = reinterpret_cast<Pair<RealOf<T>> const *>(first)[offset(x, p)];
      return {re, flip_sign_if(conjugates, im)};
    } else {
      return first[offset(x, p)];
    }
  }

  /// The same values, with (x, p) as the origin.
  __device__ Panel from(int x, int p) const { return {first + offset(x, p), conjugates}; }
};

/// One thread's share in copying panels: a few values at the same place in several lines.
template <class T, class Tile, bool AlongK, int CopyBytes>
class PanelCopier {
  // A copy moves several values, or one part of a complex value that may be misaligned.
  static constexpr int width = ceil_div(CopyBytes, sizeof(T));
  static constexpr int parts_per_value = ceil_div(sizeof(T), CopyBytes);
  static constexpr int pitch = Panel<T, Tile, AlongK>::pitch;
  static constexpr int threads_per_line = (AlongK ? Tile::depth : Tile::edge) / width;
  static constexpr int line_step = Tile::threads / threads_per_line;
  static constexpr int copies = (AlongK ? Tile::edge : Tile::depth) / line_step;
  static_assert(Tile::threads * copies * width == Tile::edge * Tile::depth);

public:
  __device__ PanelCopier(MatrixRef<T const> const &operand, Index first_x, Index first_p)
      : line_(threadIdx.x / threads_per_line), place_(threadIdx.x % threads_per_line * width),
        xs_(static_cast<int>(lesser<Index>(operand.rows - first_x, Tile::edge))),
        from_(AlongK ? &operand(first_x + line_, first_p + place_)
                     : &operand(first_x + place_, first_p + line_)),
        copy_stride_(line_step * (AlongK ? operand.row_stride : operand.col_stride)),
        to_next_panel_(Tile::depth * operand.col_stride - (copies - 1) * copy_stride_) {}

  /// Starts one of the `parts` of a panel's copies, which must come in order. If
  /// it is `Ragged`, zeros stand in beyond the operand's rows and beyond `depth` values of k.
  template <bool Ragged>
  __device__ void copy(int part, int parts, ptx::SharedAddress panel, int depth) {
    ptx::SharedAddress const to = panel + (line_ * pitch + place_) * sizeof(T);
    int const lines_left = (AlongK ? xs_ : depth) - line_;
    int const values = max(0, min(width, (AlongK ? depth : xs_) - place_));
#pragma unroll
    for (int index = 0; index < copies; ++index) {
      if (index * parts / copies != part)
        continue;
      int const valid = !Ragged ? width : index * line_step < lines_left ? values : 0;
#pragma unroll
      for (int at = 0; at < parts_per_value * CopyBytes; at += CopyBytes) {
        ptx::SharedAddress const target = to + index * line_step * pitch * sizeof(T) + at;
        void const *const source = reinterpret_cast<char const *>(from_) + at;
        if constexpr (Ragged && CopyBytes < wide_copy_bytes)
          ptx::copy_async_if<CopyBytes>(index * line_step < (values > 0 ? lines_left : 0), target,
                                        source);
        else
          ptx::copy_async<CopyBytes, Tile::through_l1>(target, source,
                                                       valid * sizeof(T) / parts_per_value);
      }
      from_ += index < copies - 1 ? copy_stride_ : to_next_panel_;
    }
  }

private:
  int line_;
  int place_;
  int xs_;
  T const *from_;
  Index copy_stride_;
  Index to_next_panel_;
};

} // namespace tilemul::detail::cuda
