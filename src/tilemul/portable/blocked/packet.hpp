#pragma once

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace tilemul::detail::blocked {

/// Neighbouring values that move together. Compilers turn the copy of an aligned struct into
/// one vector load or store, so this needs no intrinsics.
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

/// The values in the widest packet that the space can load.
template <class Space, class T>
inline constexpr int packet_width = SpaceTraits<Space>::load_bytes / sizeof(T);

/// Whether each row of a matrix consists of whole, aligned packets.
template <int Width, class T>
bool has_packet_rows(MatrixRef<T> const &matrix) {
  return matrix.col_stride == 1 && matrix.row_stride % Width == 0 && matrix.cols % Width == 0 &&
         reinterpret_cast<std::uintptr_t>(matrix.data) % (Width * sizeof(T)) == 0;
}

} // namespace tilemul::detail::blocked
