// The micro-kernels of host.hpp. They are slow to compile and do not depend on the execution space,
// so all host spaces share this one copy.

#include <tilemul/core/constants.hpp>
#include <tilemul/portable/blocked/host.hpp>
#include <tilemul/portable/blocked/tilings.hpp>

namespace tilemul::detail::blocked {

template <class T>
Microkernel<AccumulatorOf<T>> microkernel(std::size_t tiling) {
  using Sum = AccumulatorOf<T>;
  return with_constant<tilings.size()>(tiling, [](auto index) {
    constexpr Tiling block = tilings[decltype(index)::value];
    if constexpr (is_compiled(block, /*on_host=*/true, Signature::of<T>()))
      return Microkernel<Sum>{block.rows, block.cols, multiply_block<Sum, block.rows, block.cols>};
    else
      return Microkernel<Sum>{}; // such a tiling is never chosen
  });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define TILEMUL_INSTANTIATE(T) template Microkernel<AccumulatorOf<T>> microkernel<T>(std::size_t);
TILEMUL_FOR_EACH_BUILT_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::blocked
