#pragma once

#include <Kokkos_Core.hpp>

namespace tilemul::detail::blocked {

/// Two buffers of Size values each, side by side in scratch, of which one is in use at a time.
///
/// AsPointers changes only the speed. Without it, a swap flips an offset, and the compiler works
/// out every address again. Two pointers save those instructions, but take more registers.
template <class T, int Size, bool AsPointers>
class DoubleBuffer {
public:
  KOKKOS_FORCEINLINE_FUNCTION explicit DoubleBuffer(T *scratch)
      : spare_(scratch + Size), base_(scratch) {}

  KOKKOS_FORCEINLINE_FUNCTION T *in_use() const { return base_ + offset_; }

  KOKKOS_FORCEINLINE_FUNCTION void swap() {
    if constexpr (AsPointers) {
      T *const used = base_;
      base_ = spare_;
      spare_ = used;
    } else {
      offset_ ^= Size;
    }
  }

private:
  T *spare_;
  T *base_;
  int offset_ = 0;
};

} // namespace tilemul::detail::blocked
