#pragma once

#include <tilemul/options.hpp>

#include <array>
#include <cstddef>
#include <string_view>

namespace tilemul::detail {

struct KernelName {
  Kernel kernel;
  std::string_view name;
};

/// Every kernel, in the enumeration's order, for code that includes no Kokkos.
inline constexpr std::array<KernelName, 5> kernel_names{{{Kernel::naive, "naive"},
                                                         {Kernel::tiled, "tiled"},
                                                         {Kernel::blocked, "blocked"},
                                                         {Kernel::tuned, "tuned"},
                                                         {Kernel::split, "split"}}};

constexpr std::string_view name(Kernel kernel) {
  return kernel_names[static_cast<std::size_t>(kernel)].name;
}

} // namespace tilemul::detail
