#pragma once

// The parameters of the kernel tests: a method and a scalar type each.

#include <library/support/backends.hpp>
#include <library/support/oracle.hpp>

#include <gtest/gtest.h>

namespace tilemul::test {

struct Subject {
  Method method;
  ScalarType type;
};

/// Every kernel, on every space and type that its row may serve.
std::vector<Subject> kernel_subjects();

/// Every tensor-core path and tile, with whole tiles and with k cut, and every path for thin
/// products. None without Cuda.
std::vector<Subject> forced_subjects();

/// Such as OpenMP_blocked_f32.
std::string subject_name(testing::TestParamInfo<Subject> const &info);

class SubjectTest : public testing::TestWithParam<Subject> {
protected:
  /// Skips a subject that this machine cannot run.
  void SetUp() override;

  /// Calls `body` with a zero of the subject's scalar type.
  template <class Body>
  void with_type(Body const &body) {
    detail::with_scalar(GetParam().type, body);
  }

  template <class T>
  Matrix<OutputOf<T>> result_of(Call<T> const &call) const {
    return run(GetParam().method, call).c;
  }

  template <class T>
  void expect_right(Call<T> const &call) const {
    EXPECT_EQ(find_fault(call, result_of(call)), "");
  }

  Random random_{20240229};
};

} // namespace tilemul::test
