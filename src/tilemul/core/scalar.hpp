#pragma once

#include <cstdint>
#include <type_traits>

namespace tilemul::detail {

template <class T>
inline constexpr bool is_supported_scalar =
    std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, std::int32_t>;

/// The type that kernels compute T in. Unsigned integers have the same bits as
/// signed ones, and their overflow is defined.
template <class T>
using Scalar = std::conditional_t<std::is_same_v<T, std::int32_t>, std::uint32_t, T>;

template <class T>
constexpr Scalar<T> to_scalar(T value) {
  return static_cast<Scalar<T>>(value);
}

} // namespace tilemul::detail
