#include <library/support/subjects.hpp>

#include <tilemul/core/kernel_names.hpp>
#include <tilemul/cuda/geometry.hpp>

#include <array>

namespace tilemul::test {

std::vector<Subject> catalog_subjects() {
  std::vector<Subject> subjects;
  for (std::string const &space : spaces())
    for (auto const &[kernel, name] : detail::kernel_names)
      for (Type const type : {Type::f32, Type::f64, Type::i32})
        // options_test.cpp checks that split is refused everywhere else.
        if (kernel != Kernel::split || (space == "Cuda" && type == Type::f32))
          subjects.push_back({{space, {kernel}}, type});
  return subjects;
}

std::vector<Subject> forced_subjects() {
  namespace path = detail::cuda::path;
  std::vector<Subject> subjects;
  if (spaces().front() != "Cuda")
    return subjects;
  auto const add = [&](std::string_view name, int tile, Type type) {
    constexpr Index split_tiles = 2; // so that larger problems have whole tiles too
    for (int const splits : {1, 3})
      subjects.push_back({{"Cuda", {}, detail::Plan{name, tile, 0, 0, splits, split_tiles}}, type});
  };
  for (Type const type : {Type::f32, Type::f64})
    for (int const tile : {32, 64, 128})
      add(path::dmma, tile, type);
  for (int const tile : {32, 64})
    add(path::imma, tile, Type::i32);
  add(path::limbs, detail::cuda::wgmma_geometry::edge, Type::i32);
  add(path::split, detail::cuda::wgmma_geometry::edge, Type::f32);
  return subjects;
}

std::string subject_name(testing::TestParamInfo<Subject> const &info) {
  constexpr std::array<char const *, 3> type_names{"f32", "f64", "i32"};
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
  return name + "_" + type_names[static_cast<std::size_t>(info.param.type)];
}

void SubjectTest::SetUp() {
  std::string reason;
  with_type([&](auto zero) { reason = obstacle<decltype(zero)>(GetParam().method); });
  if (!reason.empty())
    GTEST_SKIP() << reason;
}

} // namespace tilemul::test
