#pragma once

#include <tilemul/core/matrix_ref.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace tilemul::detail::portable {

/// Values that move together: compilers turn an aligned copy of up to 16 bytes
/// into one instruction, with no need for intrinsics.
template <class T, int Width>
struct alignas(Width * sizeof(T)) Packet {
  T lane[Width];

  template <class ValueOfLane>
  KOKKOS_FORCEINLINE_FUNCTION static Packet of(ValueOfLane const &value) {
    Packet packet;
    for (int index = 0; index < Width; ++index)
      packet.lane[index] = value(index);
    return packet;
  }

  KOKKOS_FUNCTION static Packet &at(T &first) { return reinterpret_cast<Packet &>(first); }
  KOKKOS_FUNCTION static Packet const &at(T const &first) {
    return reinterpret_cast<Packet const &>(first);
  }
};

template <class T>
inline constexpr int widest_packet = 16 / sizeof(T);

/// Whether each row of a matrix consists of whole, aligned packets.
template <class T>
bool has_packet_rows(MatrixRef<T const> const &matrix) {
  constexpr int width = widest_packet<T>;
  return matrix.col_stride == 1 && matrix.row_stride % width == 0 && matrix.cols % width == 0 &&
         reinterpret_cast<std::uintptr_t>(matrix.data) % alignof(Packet<T, width>) == 0;
}

/// The same along whichever direction is contiguous.
template <class T>
bool has_whole_packets(MatrixRef<T const> const &matrix) {
  return has_packet_rows(matrix.col_stride <= matrix.row_stride ? matrix : matrix.transposed());
}

} // namespace tilemul::detail::portable
