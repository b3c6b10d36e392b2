#pragma once

#include <app/product/job.hpp>
#include <app/study/host_product.hpp>

namespace tilemul::app {

/// Runs jobs on a backend, and keeps account of what ran.
class Multiplier {
public:
  Multiplier(Backend &backend, Options const &options, bool verifies)
      : backend_(backend), options_(options), verifies_(verifies) {}

  /// Converts the arrays to `type`, whatever that loses, and computes in it.
  Array run(Job job, ScalarType type);

  /// Such as "f64 on openmp, path avx512", or "i64 through f64 on cuda, path dmma".
  std::string method(Element result) const;
  double kernel_seconds() const { return total_.kernel_seconds; }
  double transfer_seconds() const { return total_.upload_seconds + total_.download_seconds; }
  double verify_seconds() const { return verify_seconds_; }
  /// The largest error that verification saw, as a share of its limit.
  double error_ratio() const { return error_ratio_; }

private:
  template <class T>
  void multiply(Problem<T> const &problem);

  Backend &backend_;
  Options options_;
  bool verifies_;

  std::string types_;
  HostProduct total_;
  double verify_seconds_ = 0;
  double error_ratio_ = 0;
};

} // namespace tilemul::app
