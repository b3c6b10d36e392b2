#pragma once

// The execution spaces that the library is compiled for. A new backend is one
// more entry here: the portable kernels need nothing else.

#include <tilemul/core/scalar.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

#ifdef KOKKOS_ENABLE_CUDA
#define TILEMUL_WITH_CUDA(...) __VA_ARGS__
#else
#define TILEMUL_WITH_CUDA(...)
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#define TILEMUL_WITH_OPENMP(...) __VA_ARGS__
#else
#define TILEMUL_WITH_OPENMP(...)
#endif

#ifdef KOKKOS_ENABLE_SERIAL
#define TILEMUL_WITH_SERIAL(...) __VA_ARGS__
#else
#define TILEMUL_WITH_SERIAL(...)
#endif

// These expand to X(Space, ...) for each space.
#define TILEMUL_FOR_EACH_HOST_SPACE(X, ...)                                                        \
  TILEMUL_WITH_OPENMP(X(Kokkos::OpenMP, __VA_ARGS__))                                              \
  TILEMUL_WITH_SERIAL(X(Kokkos::Serial, __VA_ARGS__))
#define TILEMUL_FOR_EACH_SPACE(X, ...)                                                             \
  TILEMUL_WITH_CUDA(X(Kokkos::Cuda, __VA_ARGS__))                                                  \
  TILEMUL_FOR_EACH_HOST_SPACE(X, __VA_ARGS__)

// These expand to X(Space, T), for explicit instantiation.
#define TILEMUL_FOR_EACH_SCALAR_ON(Space, X)                                                       \
  X(Space, float) X(Space, double) X(Space, std::uint32_t)
#define TILEMUL_FOR_EACH_SPACE_AND_SCALAR(X) TILEMUL_FOR_EACH_SPACE(TILEMUL_FOR_EACH_SCALAR_ON, X)

namespace tilemul::detail {

template <class Space>
inline constexpr bool is_compiled_space = false;

#define TILEMUL_DECLARE_SPACE(Space, value)                                                        \
  template <>                                                                                      \
  inline constexpr bool is_compiled_space<Space> = value;
TILEMUL_FOR_EACH_SPACE(TILEMUL_DECLARE_SPACE, true)
#undef TILEMUL_DECLARE_SPACE

template <class Space>
inline constexpr bool is_host_space =
    std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

} // namespace tilemul::detail
