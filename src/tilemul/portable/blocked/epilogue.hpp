#pragma once

// From a thread's register block to C, and for A·Aᵀ to the mirror image as well.

#include <tilemul/core/problem.hpp>
#include <tilemul/core/tile_grid.hpp>
#include <tilemul/portable/loop_hints.hpp>
#include <tilemul/portable/packet.hpp>

namespace tilemul::detail::blocked {

/// A copy of a block's sums that a loop may index by variables. Indexing the block itself so
/// would move it out of registers for the whole kernel.
template <class T, int MR, int NR>
class IndexableCopy {
public:
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION explicit IndexableCopy(Block const &block) {
    TILEMUL_UNROLL_ON_GPU
    for (int entry = 0; entry < MR * NR; ++entry)
      values_[entry ^ bank_swap] = block(entry / NR, entry % NR);
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator()(unsigned r, unsigned c) const {
    return values_[r * NR + (c ^ bank_swap)];
  }

private:
  /// NVIDIA's registers lie in an even and an odd bank. A plain copy makes the compiler put each
  /// sum in the same bank as its operand from B, and the main loop's multiply-adds then conflict.
  /// Swapping neighbours puts them in different banks.
  static constexpr int bank_swap = NR > 1 ? 1 : 0;

  alignas(16) T values_[MR * NR]; // for vector stores
};

template <class Space, class T>
class Epilogue {
public:
  template <class Input>
  explicit Epilogue(Problem<Input> const &problem)
      : c_(problem.c), matrix_stride_(problem.batch.c_stride), alpha_(problem.alpha),
        beta_(problem.beta), coverage_(problem.coverage),
        can_store_packets_(beta_ == T(0) && coverage_.fill == Fill::full &&
                           !(is_complex<T> && coverage_.has_symmetry()) &&
                           has_packet_rows<packet_width<Space, T>>(c_, matrix_stride_)) {}

  /// Writes block number `number` of the tile at `origin`.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void store(Block const &block, int number, TileOrigin origin) const {
    using Rows = typename Block::Rows;
    using Cols = typename Block::Cols;
    constexpr int MR = Block::rows;
    constexpr int NR = Block::cols;
    bool const is_interior =
        origin.row + Block::edge <= c_.rows && origin.col + Block::edge <= c_.cols;
    MatrixRef<T> const target = c_.shifted(origin.matrix * matrix_stride_);
    IndexableCopy<T, MR, NR> const sums(block);
    auto const product = [&](int r, int c) { return alpha_ * sums(r, c); };
    auto const i = [&](int r) { return origin.row + Block::tile_row(number, r); };
    auto const j = [&](int c) { return origin.col + Block::tile_col(number, c); };

    if (!can_store_packets_ || !is_interior) {
      for (int entry = 0; entry < MR * NR; ++entry)
        store_entry(target, i(entry / NR), j(entry % NR), product(entry / NR, entry % NR));
      return;
    }
    TILEMUL_NO_UNROLL_ON_GPU
    for (int r = 0; r < MR; ++r)
      for (int c = 0; c < NR; c += Block::col_packet)
        Cols::at(target(i(r), j(c))) = Cols::of([&](int lane) { return product(r, c + lane); });
    // A real tile on the diagonal is its own mirror image.
    if (coverage_.has_symmetry() && origin.row != origin.col) {
      TILEMUL_NO_UNROLL_ON_GPU
      for (int c = 0; c < NR; ++c)
        for (int r = 0; r < MR; r += Block::row_packet)
          Rows::at(target(j(c), i(r))) = Rows::of([&](int lane) { return product(r + lane, c); });
    }
  }

private:
  KOKKOS_FUNCTION void store_entry(MatrixRef<T> const &target, Index i, Index j, T product) const {
    if (i < c_.rows && j < c_.cols && coverage_.stores(i, j))
      update(target(i, j), product);
    if (i < c_.rows && coverage_.mirrors(i, j))
      update(target(j, i), coverage_.mirrored(product));
  }

  /// With beta = 0 the old entry must not be read: it may be NaN.
  KOKKOS_FUNCTION void update(T &entry, T product) const {
    entry = beta_ == T(0) ? product : product + beta_ * entry;
  }

  MatrixRef<T> c_;
  Index matrix_stride_;
  T alpha_;
  T beta_;
  Coverage coverage_;
  bool can_store_packets_;
};

} // namespace tilemul::detail::blocked
