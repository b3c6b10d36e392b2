#include <library/support/subjects.hpp>

#include <tilemul/core/kernels.hpp>
#include <tilemul/cuda/plan/calibration.hpp>

namespace tilemul::test {

namespace {

bool has_thin_path(detail::Signature const &type, std::string_view path) {
  if (path == "streaming_dmma")
    return type.type == ScalarType::f32 || type.type == ScalarType::f64;
  if (path == "axpy")
    return !type.is_complex && !type.is_narrow();
  return path != "streaming" || !type.is_narrow();
}

} // namespace

std::vector<Subject> kernel_subjects() {
  std::vector<Subject> subjects;
  for (std::string const &space : spaces())
    for (detail::KernelRow const &row : detail::kernel_table)
      for (detail::Signature const &signature : detail::signatures)
        // Which GPU there is shows only later. options_test.cpp checks the refusals.
        if (row.types.contains(signature.type) && (space == "Cuda" || row.devices.contains(0)))
          subjects.push_back({{space, {row.kernel}}, signature.type});
  return subjects;
}

std::vector<Subject> forced_subjects() {
  std::vector<Subject> subjects;
  if (spaces().front() != "Cuda")
    return subjects;
  constexpr Index split_tiles = 2; // so that larger problems have whole tiles too
  for (detail::cuda::Speed const &speed : detail::cuda::h100_calibration.speeds)
    for (int const splits : {1, 3})
      if (splits == 1 || speed.path != "residues") // which never cuts k
        subjects.push_back(
            {{"Cuda", {}, Plan{speed.path, speed.tile, 0, 0, splits, split_tiles}}, speed.type});
  for (detail::Signature const &signature : detail::signatures)
    for (char const *const path : {"gemv", "interleaved", "axpy", "streaming", "streaming_dmma"})
      if (has_thin_path(signature, path))
        subjects.push_back({{"Cuda", {}, Plan{path}}, signature.type});
  return subjects;
}

std::string subject_name(testing::TestParamInfo<Subject> const &info) {
  Method const &method = info.param.method;
  std::string name = method.space + "_";
  if (method.forced)
    name += std::string(method.forced->path) + std::to_string(method.forced->tile) + "_k" +
            std::to_string(method.forced->splits);
  else
    name += detail::name(method.options.kernel);
  if (method.options.tile > 0)
    name += std::to_string(method.options.tile);
  if (method.options.block_rows > 0)
    name += "_" + std::to_string(method.options.block_rows) + "x" +
            std::to_string(method.options.block_cols);
  return name + "_" + std::string(detail::name(info.param.type));
}

void SubjectTest::SetUp() {
  std::string const reason = obstacle(GetParam().method, GetParam().type);
  if (!reason.empty())
    GTEST_SKIP() << reason;
}

} // namespace tilemul::test
