#pragma once

#include <app/product/expression.hpp>

namespace tilemul::app::product {

/// Evaluates expressions on a backend, and records their paths and times.
class Multiplier {
public:
  /// `host` verifies batches, and what is too large for a GPU to verify at once.
  Multiplier(Backend &backend, Backend &host, OffloadOptions const &options, bool verifies)
      : backend_(backend), host_(host), options_(options), verifies_(verifies) {}

  /// Converts the arrays to `type`, whatever that loses, and computes in it. It is a type of C.
  Array run(Expression expr, ScalarType type);

  /// The type in which run multiplies A and B. That is their own narrow one if the result is then
  /// as good, and otherwise `type`.
  ScalarType input_type(Expression const &expr, ScalarType type) const;

  /// Such as "f64 on openmp, path avx512", or "i64 through f64 on cuda, path dmma".
  std::string method(Element result) const;
  /// Such as "multiply 1.20 s", and how verification went.
  std::string times() const;

private:
  /// Whether the matrices are copied: always on a GPU, and on the host if --device-memory is given.
  bool offloads() const { return !backend_.on_host() || options_.device_memory != 0; }

  template <class T>
  void multiply(Problem<T> const &problem);
  template <class T>
  void verify(Problem<T> const &problem, T const *old_c);

  Backend &backend_;
  Backend &host_;
  OffloadOptions options_;
  bool verifies_;

  std::string types_;
  std::string_view path_;
  double multiply_seconds_ = 0;
  double verify_seconds_ = 0;
  double error_ratio_ = 0;
  bool is_conclusive_ = true;
};

} // namespace tilemul::app::product
