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

/// Whether an operand, indexed (x, p) with p along k, is read along k.
template <class T>
KOKKOS_FUNCTION bool lies_along_k(MatrixRef<T const> const &operand) {
  return operand.col_stride <= operand.row_stride;
}

/// Whether the lines that an operand is read along consist of whole, aligned packets.
template <class T>
bool has_whole_packets(MatrixRef<T const> const &operand) {
  return has_packet_rows(lies_along_k(operand) ? operand : operand.transposed());
}

} // namespace tilemul::detail::portable
