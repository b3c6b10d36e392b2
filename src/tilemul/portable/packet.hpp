#pragma once

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace tilemul::detail {

/// Neighbouring values that move together. Compilers turn the copy of an aligned struct into
/// one vector load or store, so this needs no intrinsics.
template <class T, int Width>
struct alignas(Width == 1 ? alignof(T) : Width * sizeof(T)) Packet {
  T lane[Width];

  template <class ValueOfLane>
  KOKKOS_FORCEINLINE_FUNCTION static Packet of(ValueOfLane const &value) {
    Packet packet;
    for (int index = 0; index < Width; ++index)
      packet.lane[index] = value(index);
    return packet;
  }

  /// Copies a packet, but not a single value: that copy would keep GCC from vectorising a loop.
  KOKKOS_FUNCTION static std::conditional_t<Width == 1, Packet const &, Packet>
  load(T const &first) {
    return at(first);
  }

  KOKKOS_FUNCTION static Packet &at(T &first) { return reinterpret_cast<Packet &>(first); }
  KOKKOS_FUNCTION static Packet const &at(T const &first) {
    return reinterpret_cast<Packet const &>(first);
  }
};

/// The values in the widest packet that the space can load. The host's compiler makes its own.
template <class Space, class T>
inline constexpr int packet_width = is_host_space<Space>
                                        ? 1
                                        : SpaceTraits<Space>::load_bytes / sizeof(T);

/// Whether each row of each matrix in a batch consists of whole, aligned packets.
template <int Width, class T>
bool has_packet_rows(MatrixRef<T> const &matrix, Index matrix_stride) {
  return matrix.col_stride == 1 && matrix_stride % Width == 0 && matrix.row_stride % Width == 0 &&
         matrix.cols % Width == 0 &&
         reinterpret_cast<std::uintptr_t>(matrix.data) % (Width * sizeof(T)) == 0;
}

} // namespace tilemul::detail
