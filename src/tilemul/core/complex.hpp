#pragma once

// The library's complex scalar, and functions that treat real and complex scalars alike.
//
// std::complex does not work on a GPU, and Kokkos::complex would bring Kokkos into the CPU's
// kernels. This type has the layout of both, and the alignment of the less aligned. Its functions
// are always inlined, so that files for different instruction sets can share them.

#include <tilemul/core/macros.hpp>

#include <type_traits>
#include <utility>

#define TILEMUL_SCALAR_FUNCTION TILEMUL_HOST_DEVICE TILEMUL_ALWAYS_INLINE

namespace tilemul::detail {

template <class Real>
struct Complex {
  Real re;
  Real im;

  Complex() = default;
  TILEMUL_SCALAR_FUNCTION constexpr Complex(Real real, Real imag = 0) : re(real), im(imag) {}

  /// From any other complex type. std::complex has only host functions, which nvcc would warn of.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
  template <class Other, class = decltype(std::declval<Other const &>().imag())>
  TILEMUL_SCALAR_FUNCTION constexpr explicit Complex(Other const &other)
      : re(static_cast<Real>(other.real())), im(static_cast<Real>(other.imag())) {}

  TILEMUL_SCALAR_FUNCTION constexpr Real real() const { return re; }
  TILEMUL_SCALAR_FUNCTION constexpr Real imag() const { return im; }

  friend TILEMUL_SCALAR_FUNCTION bool operator==(Complex x, Complex y) {
    return x.re == y.re && x.im == y.im;
  }
  friend TILEMUL_SCALAR_FUNCTION bool operator!=(Complex x, Complex y) { return !(x == y); }

  friend TILEMUL_SCALAR_FUNCTION Complex operator+(Complex x, Complex y) {
    return {x.re + y.re, x.im + y.im};
  }
  friend TILEMUL_SCALAR_FUNCTION Complex operator-(Complex x, Complex y) {
    return {x.re - y.re, x.im - y.im};
  }
  /// A real x, such as beta = 1, scales each part alone, so that a NaN in one spares the other.
  /// Swapping finite factors does not change the rounding, which keeps A·Aᵀ symmetric.
  friend TILEMUL_SCALAR_FUNCTION Complex operator*(Complex x, Complex y) {
    Complex const crossed = x.im == 0 ? Complex(0) : Complex(x.im * y.im, fused(x.im, y.re, 0));
    return {fused(x.re, y.re, -crossed.re), fused(x.re, y.im, 0) + crossed.im};
  }
  TILEMUL_SCALAR_FUNCTION Complex &operator+=(Complex other) { return *this = *this + other; }

private:
  /// x·y + z. Spelling this out keeps the compiler from choosing which product to fuse.
  TILEMUL_SCALAR_FUNCTION static Real fused(Real x, Real y, Real z) {
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<Real, float>)
      return __builtin_fmaf(x, y, z);
    else if constexpr (std::is_same_v<Real, double>)
      return __builtin_fma(x, y, z);
    else
#endif
      return x * y + z;
  }
};

template <class T>
struct Parts {
  using Real = T;
  static constexpr int count = 1;
};

template <class T>
struct Parts<Complex<T>> {
  using Real = T;
  static constexpr int count = 2;
};

template <class T>
using RealOf = typename Parts<T>::Real;
template <class T>
inline constexpr bool is_complex = Parts<T>::count == 2;

template <class T>
TILEMUL_SCALAR_FUNCTION RealOf<T> real_part(T x) {
  if constexpr (is_complex<T>)
    return x.re;
  else
    return x;
}

template <class T>
TILEMUL_SCALAR_FUNCTION T conjugate_if([[maybe_unused]] bool condition, T x) {
  if constexpr (is_complex<T>)
    x.im = condition ? -x.im : x.im;
  return x;
}

/// sum += x·y, in four multiply-adds if they are complex.
template <class T>
TILEMUL_SCALAR_FUNCTION void add_product(T &sum, T const &x, T const &y) {
  if constexpr (is_complex<T>) {
    sum.re = sum.re + x.re * y.re - x.im * y.im;
    sum.im = sum.im + x.re * y.im + x.im * y.re;
  } else {
    sum += x * y;
  }
}

} // namespace tilemul::detail

#undef TILEMUL_SCALAR_FUNCTION
