#pragma once

// The matrices of a request, spread over the ranks. Each function is called by all of them.

#include <app/distributed/check.hpp>
#include <app/distributed/pblas.hpp>
#include <app/distributed/request.hpp>

#include <optional>

namespace tilemul::app::distributed {

template <class T>
class Product {
public:
  /// Allocates, and generates or reads the inputs.
  explicit Product(Request const &request);

  /// Fills C with NaN, so that an entry that is not written shows.
  void poison();

  /// Multiplies only the first `depth` columns of A and rows of B.
  void multiply(Index depth);

  /// For A·Aᵀ, one triangle as a plain ScaLAPACK program gets it. Benchmarks compare with it.
  void multiply_by_syrk() { pblas_.syrk(a(), *c_, a().cols()); }

  WorstErrors check() const;

  Matrix<T> const &c() const { return *c_; }

private:
  bool is_transposed(std::size_t file) const;
  bool is_hermitian() const { return is_complex<T> && request_.input.op == Op::aah; }
  /// PBLAS conjugates only as it transposes. So if aah's A is stored transposed, it is stored
  /// conjugated too, and the other factor is then the stored matrix itself.
  Operand<T> a() const { return {*a_, is_transposed(0), is_hermitian() && is_transposed(0)}; }
  Operand<T> b() const {
    if (b_)
      return {*b_, is_transposed(1)};
    return is_hermitian() ? a().adjoint() : a().transposed();
  }

  Request const &request_;
  Pblas pblas_;
  std::optional<Matrix<T>> a_;
  std::optional<Matrix<T>> b_; // not for A·Aᵀ
  std::optional<Matrix<T>> c_;
};

} // namespace tilemul::app::distributed
