#pragma once

#include "cublas_syrk.hpp"

#include <tilemul/cuda/runtime.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::bench {

/// The usual way from host to host, for dense row-major matrices: cudaMemcpy, cuBLAS,
/// cudaMemcpy. It is spared allocation, and for A·Aᵀ computes one triangle only.
template <class T>
class CublasTrip {
public:
  explicit CublasTrip(detail::Problem<T> const &host)
      : host_(host), a_("a", host.m() * host.k()),
        b_("b", host.coverage.has_symmetry() ? 0 : host.k() * host.n()),
        c_("c", host.m() * host.n()) {}

  void operator()() const {
    copy(a_.data(), host_.a.data, a_.size(), cudaMemcpyHostToDevice);
    if (host_.coverage.has_symmetry()) {
      detail::Problem<T> on_device = host_;
      on_device.a.data = a_.data();
      on_device.c.data = c_.data();
      cublas_syrk(on_device);
    } else {
      copy(b_.data(), host_.b.data, b_.size(), cudaMemcpyHostToDevice);
      if constexpr (std::is_same_v<T, float>)
        gemm(cublasSgemm);
      else
        gemm(cublasDgemm);
    }
    copy(host_.c.data, c_.data(), c_.size(), cudaMemcpyDeviceToHost);
  }

private:
  static void copy(T *to, T const *from, std::size_t count, cudaMemcpyKind kind) {
    detail::cuda::check(cudaMemcpy(to, from, count * sizeof(T), kind), "copying");
  }

  /// To cuBLAS, which is column-major, this is Cᵀ = Bᵀ·Aᵀ.
  template <class Gemm>
  void gemm(Gemm function) const {
    int const m = int(host_.m());
    int const n = int(host_.n());
    int const k = int(host_.k());
    check(function(cublas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &host_.alpha, b_.data(), n,
                   a_.data(), k, &host_.beta, c_.data(), n));
  }

  detail::Problem<T> host_;
  Kokkos::View<T *, Kokkos::CudaSpace> a_;
  Kokkos::View<T *, Kokkos::CudaSpace> b_;
  Kokkos::View<T *, Kokkos::CudaSpace> c_;
};

} // namespace tilemul::bench
