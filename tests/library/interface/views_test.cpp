// gemm and aat as callers see them: on every kind of View, and under Kokkos Tools.

#include <library/interface/support.hpp>

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <memory>

namespace tilemul::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;
using Range = std::pair<int, int>;

template <class Space, class T = float, class Layout = Kokkos::LayoutRight>
using Matrix = Kokkos::View<T **, Layout, Space>;

template <class Space>
using Strided = Matrix<Space, float, Kokkos::LayoutStride>;

template <class Space>
class Views : public testing::Test {};
TYPED_TEST_SUITE(Views, EverySpace, );

TYPED_TEST(Views, LayoutsMixAndInputsMayBeConst) {
  TypeParam const space;
  Matrix<TypeParam, double, Kokkos::LayoutLeft> const a("a", 9, 13);
  Matrix<TypeParam, double> const b("b", 13, 11);
  Matrix<TypeParam, double> const c("c", 9, 11);
  fill(space, a, Operand::left);
  fill(space, b, Operand::right);
  gemm("N", "N", 1, typename decltype(a)::const_type(a), b, 0, c);
  EXPECT_EQ(wrong_entries(space, c, 13), 0);

  // The same memory, seen the other way round.
  Matrix<TypeParam, double const> const a_transposed(a.data(), 13, 9);
  spoil(space, c);
  gemm(space, "t", "n", 1, a_transposed, b, 0, c);
  EXPECT_EQ(wrong_entries(space, c, 13), 0);
}

TYPED_TEST(Views, IntegersKeepTheirSigns) {
  TypeParam const space;
  Matrix<TypeParam, std::int32_t> const a("a", 9, 13);
  Matrix<TypeParam, std::int32_t> const c("c", 9, 9);
  fill(space, a, Operand::left);
  aat("N", -1, a, 0, c);
  aat(space, "N", 2, a, 1, c);
  EXPECT_EQ(wrong_entries(space, c, 13, Product::aat), 0);
}

TYPED_TEST(Views, DisjointBlocksOfOneMatrixAreLegal) {
  TypeParam const space;
  Matrix<TypeParam> const whole("whole", 20, 24);
  Strided<TypeParam> const a = Kokkos::subview(whole, Range(0, 7), Range(0, 13));
  Strided<TypeParam> const b = Kokkos::subview(whole, Range(7, 20), Range(13, 24));
  auto const c = Kokkos::subview(whole, Range(0, 7), Range(13, 24));
  fill(space, a, Operand::left);
  fill(space, b, Operand::right);
  gemm(space, "N", "N", 1, a, b, 0, c);
  EXPECT_EQ(wrong_entries(space, Strided<TypeParam>(c), 13), 0);
}

TYPED_TEST(Views, AMistakeThrowsBeforeAnythingIsWritten) {
  TypeParam const space;
  Matrix<TypeParam> const a("a", 5, 7);
  Matrix<TypeParam> const c("c", 5, 5);
  fill(space, a, Operand::left);
  aat(space, "N", 1, a, 0, c);
  EXPECT_THAT([&] { gemm("N", "N", 1, a, a, 0, c); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("5x7")));
  EXPECT_THAT([&] { aat("X", 1, a, 0, c); }, ThrowsMessage<std::invalid_argument>(HasSubstr("X")));
  EXPECT_THAT([&] { aat("N", 1, c, 0, c); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("overlaps")));
  EXPECT_EQ(wrong_entries(space, c, 7, Product::aat), 0);
}

TYPED_TEST(Views, AnErrorGivesTheLabels) {
  Matrix<TypeParam> const a("weights", 5, 7);
  Matrix<TypeParam> const c("outputs", 5, 5);
  Matrix<TypeParam> const unlabelled(a.data(), 5, 7);
  EXPECT_THAT([&] { gemm("N", "N", 1, a, unlabelled, 0, c); },
              ThrowsMessage<std::invalid_argument>(
                  EndsWith(R"(dimensions differ (A is "weights", C is "outputs"))")));
  EXPECT_THAT([&] { aat("N", 1, unlabelled, 0, unlabelled); },
              ThrowsMessage<std::invalid_argument>(EndsWith("not 5x7")));
  Matrix<Kokkos::HostSpace> const host("on the host", 5, 7);
  EXPECT_THAT([&] { offload_aat(TypeParam(), "N", 1, host, 0, host); },
              ThrowsMessage<std::invalid_argument>(HasSubstr(R"(C is "on the host")")));
}

TYPED_TEST(Views, ACallerCanAskForThePlan) {
  Matrix<TypeParam> const a("a", 5, 7);
  Matrix<TypeParam> const c("c", 5, 5);
  Plan plan;
  OffloadOptions options{{Kernel::blocked, Fill::full, 32, 4, 8, &plan}};
  gemm("N", "T", 1, a, a, 0, c, options);
  EXPECT_EQ(to_string(plan), "blocked, tile 32, block 4x8");
  aat("N", 0, a, 0, c, options);
  EXPECT_EQ(to_string(plan), "scale");
  EXPECT_THROW(aat("T", 1, a, 0, c, options), std::invalid_argument);
  EXPECT_EQ(plan.path, "scale");

  Matrix<Kokkos::HostSpace> const host_a("a", 5, 7);
  Matrix<Kokkos::HostSpace> const host_c("c", 5, 5);
  options.kernel = Kernel::naive;
  offload_gemm(TypeParam(), "N", "T", 1, host_a, host_a, 0, host_c, options);
  EXPECT_EQ(plan.path, "naive");
}

/// Address space, of which the host backs only the pages that are touched. Null if there is none.
template <class Space>
std::shared_ptr<void> reserve(std::size_t bytes) {
  using Memory = typename Space::memory_space;
  if (detail::is_host_space<Space>) {
    void *const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
      return nullptr;
    return {pages, [bytes](void *first) { munmap(first, bytes); }};
  }
  try {
    return {Kokkos::kokkos_malloc<Memory>(bytes), Kokkos::kokkos_free<Memory>};
  } catch (std::exception const &) {
    return nullptr;
  }
}

TYPED_TEST(Views, OffsetsMayPass32Bits) {
  constexpr int n = 34;
  constexpr std::size_t far = (std::size_t{1} << 32) / (n - 2);
  auto const memory = reserve<TypeParam>(n * far * sizeof(float));
  if (!memory)
    GTEST_SKIP() << "needs 17 GiB of address space";
  auto *const first = static_cast<float *>(memory.get());
  Kokkos::LayoutStride const rows(n, far, n, 1);
  Kokkos::LayoutStride const cols(n, 1, n, far);

  TypeParam const space;
  for (auto const &[a_layout, b_layout] : {std::pair(rows, rows), std::pair(cols, cols)}) {
    Strided<TypeParam> const a(first, a_layout);
    Strided<TypeParam> const b(first + 64, b_layout);
    Strided<TypeParam> const c(first + 128, rows);
    fill(space, a, Operand::left);
    fill(space, b, Operand::right);
    for (Kernel const kernel : everywhere_kernels) {
      spoil(space, c);
      gemm(space, "N", "N", 1, a, b, 0, c, {kernel});
      EXPECT_EQ(wrong_entries(space, c, n), 0) << "kernel " << static_cast<int>(kernel);
    }
  }
}

namespace tools = Kokkos::Tools::Experimental;

/// What a Kokkos Tool sees during a call.
template <class Call>
std::vector<std::string> events_of(Call const &call) {
  static std::vector<std::string> events;
  events.clear();
  tools::EventSet const previous = tools::get_callbacks();
  tools::set_push_region_callback([](char const *name) { events.emplace_back(name); });
  tools::set_pop_region_callback([] { events.emplace_back("end"); });
  tools::set_begin_parallel_for_callback(
      [](char const *name, std::uint32_t, std::uint64_t *) { events.emplace_back(name); });
  call();
  tools::set_callbacks(previous);
  return events;
}

TYPED_TEST(Views, ToolsSeeARegionAndALabelledKernel) {
  Matrix<TypeParam> const a("a", 300, 300);
  Matrix<TypeParam> const c("c", 300, 300);
  EXPECT_THAT(events_of([&] { gemm("N", "T", 1, a, a, 0, c, {Kernel::tiled}); }),
              ElementsAre("tilemul::gemm", "tilemul::tiled", "end"));
  auto const expect_a_kernel = [](char const *region, std::vector<std::string> const &events) {
    ASSERT_GE(events.size(), 3U) << region;
    EXPECT_EQ(events.front(), region);
    EXPECT_THAT(std::vector(events.begin(), events.end() - 1),
                testing::Each(StartsWith("tilemul::")));
    EXPECT_EQ(events.back(), "end");
  };
  expect_a_kernel("tilemul::aat", events_of([&] { aat("N", 1, a, 0, c); }));
  Matrix<TypeParam> const tiny("tiny", 2, 2);
  auto const corner = Kokkos::subview(c, Range(0, 2), Range(0, 2));
  expect_a_kernel("tilemul::gemm", events_of([&] { gemm("N", "N", 1, tiny, tiny, 0, corner); }));
  Matrix<Kokkos::HostSpace> const host_a("host a", 300, 300);
  Matrix<Kokkos::HostSpace> const host_c("host c", 300, 300);
  expect_a_kernel("tilemul::offload_aat",
                  events_of([&] { offload_aat(TypeParam(), "N", 1, host_a, 0, host_c); }));
}

TYPED_TEST(Views, ToolsNeverSeeOneKernelInsideAnother) {
  Matrix<TypeParam> const a("a", 300, 300);
  Matrix<TypeParam> const c("c", 300, 300);
  static int open = 0;
  tools::EventSet const previous = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(
      [](char const *, std::uint32_t, std::uint64_t *) { EXPECT_EQ(++open, 1); });
  tools::set_end_parallel_for_callback([](std::uint64_t) { --open; });
  aat("N", 1, a, 0, c);
  tools::set_callbacks(previous);
  EXPECT_EQ(open, 0);
}

} // namespace
} // namespace tilemul::test
