#include <app/machine/host.hpp>

#include <gmock/gmock.h>

#include <cstdlib>

namespace tilemul::app {
namespace {

TEST(CublasSettings, NameTheVariablesThatAreSet) {
  setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "1", 1);
  EXPECT_THAT(cublas_settings(), testing::HasSubstr("CUBLAS_EMULATE_DOUBLE_PRECISION=1"));
  unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
  EXPECT_THAT(cublas_settings(), testing::Not(testing::HasSubstr("DOUBLE_PRECISION")));
}

} // namespace
} // namespace tilemul::app
