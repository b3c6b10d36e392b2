// What only a GPU has: streams, a pool of workspace, and room for 2³¹ entries.

#include <library/interface/support.hpp>

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/plan/planner.hpp>

#include <atomic>
#include <future>
#include <memory>
#include <thread>

namespace tilemul::test {
namespace {

namespace gpu = detail::cuda;

template <class T>
using Matrix = Kokkos::View<T **, Kokkos::LayoutRight, Kokkos::Cuda>;

/// An instance on a stream that waits for no other.
class OwnStream {
  static cudaStream_t create() {
    cudaStream_t stream = nullptr;
    gpu::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return stream;
  }
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{create(), cudaStreamDestroy};

public:
  Kokkos::Cuda space{stream_.get()};
};

/// Holds up all later work on an instance for as long as it lives, or ten seconds.
class Roadblock {
public:
  explicit Roadblock(Kokkos::Cuda const &space) : space_(space) {
    gpu::check(cudaLaunchHostFunc(space.cuda_stream(), wait, this), "blocking a stream");
  }
  ~Roadblock() {
    lifted_.set_value();
    space_.fence();
  }
  Roadblock(Roadblock const &) = delete;
  Roadblock &operator=(Roadblock const &) = delete;

  bool stands() const { return !expired_; }

private:
  static void wait(void *self) {
    auto &block = *static_cast<Roadblock *>(self);
    block.future_.wait_for(std::chrono::seconds(10));
    block.expired_ = true;
  }

  Kokkos::Cuda space_;
  std::promise<void> lifted_;
  std::future<void> future_ = lifted_.get_future();
  std::atomic<bool> expired_{false};
};

template <class T>
struct Operands {
  Operands(Index m, Index n, Index k) : a("a", m, k), b("b", k, n), c("c", m, n) {
    fill(Kokkos::Cuda(), a, Operand::left);
    fill(Kokkos::Cuda(), b, Operand::right);
    Kokkos::fence();
  }

  void multiply(Kokkos::Cuda const &space, Kernel kernel = Kernel::tuned) const {
    gemm(space, "N", "N", 1, a, b, 0, c, {kernel});
  }

  Index wrong(Kokkos::Cuda const &space = {}) const { return wrong_entries(space, c, a.extent(1)); }

  Matrix<T> a;
  Matrix<T> b;
  Matrix<T> c;
};

// A product of few tiles and a long k wants workspace.
constexpr Index few = 96;
constexpr Index long_k = 40000;

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  gpu::check(cudaMemGetInfo(&free, &total), "querying memory");
  return free;
}

TEST(Streams, WorkIsQueuedOnTheCallersInstanceWithoutAFence) {
  OwnStream const own;
  Operands<float> const x(few, few, long_k);
  for (Kernel const kernel : everywhere_kernels) {
    x.multiply(own.space, kernel); // the first call loads code, which may fence
    spoil(own.space, x.a);
    spoil(own.space, x.c);
    own.space.fence();
    {
      Roadblock const roadblock(own.space);
      fill(own.space, x.a, Operand::left);
      x.multiply(own.space, kernel);
      EXPECT_TRUE(roadblock.stands()) << "the call fenced";
    }
    EXPECT_EQ(x.wrong(own.space), 0);
  }
}

/// Captures a product, and returns how many entries are wrong after two replays.
template <class T>
Index wrong_after_capture(Kernel kernel, Index n, Index k) {
  OwnStream const own;
  Operands<T> const x(n, n, k);
  cudaStream_t const stream = own.space.cuda_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  gpu::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capturing");
  x.multiply(own.space, kernel);
  gpu::check(cudaStreamEndCapture(stream, &graph), "ending the capture");
  gpu::check(cudaGraphInstantiateWithFlags(&replay, graph, 0), "instantiating");
  Index wrong = 0;
  for (int round = 0; round < 2; ++round) {
    spoil(own.space, x.c);
    gpu::check(cudaGraphLaunch(replay, stream), "replaying");
    wrong += x.wrong(own.space);
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  return wrong;
}

bool has_split() {
  return detail::row(Kernel::split)
      .devices.contains(gpu::describe(Kokkos::Cuda().cuda_device()).capability);
}

void capture_everything() {
  Index wrong = wrong_after_capture<double>(Kernel::tuned, few, long_k);
  wrong += wrong_after_capture<double>(Kernel::tuned, 3, 10 * long_k);
  for (Kernel const kernel : everywhere_kernels)
    wrong += wrong_after_capture<std::int32_t>(kernel, 2048, 1024);
  if (has_split())
    wrong += wrong_after_capture<float>(Kernel::split, 2048, 1024) +
             wrong_after_capture<double>(Kernel::split, 4096, 4096);
  std::_Exit(wrong == 0 ? 0 : 1);
}

// In a new process, so that each call is the first of its kind.
TEST(GraphsDeathTest, EvenFirstCallsCanBeCaptured) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(capture_everything(), testing::ExitedWithCode(0), "");
}

TEST(Graphs, CallsThatMustWaitAreRefused) {
  OwnStream const own;
  Operands<float> const x(few, few, few);
  Kokkos::View<float **, Kokkos::HostSpace> const a("a", 2, 2);
  Kokkos::View<float **, Kokkos::HostSpace> const c("c", 2, 2);
  Plan plan;
  Options options{Kernel::split};
  options.plan = &plan;
  cudaGraph_t graph = nullptr;
  gpu::check(cudaStreamBeginCapture(own.space.cuda_stream(), cudaStreamCaptureModeGlobal),
             "capturing");
  EXPECT_THROW(gemm(own.space, "N", "N", 1, x.a, x.b, 0, x.c, options), std::invalid_argument);
  EXPECT_THROW(offload_aat(own.space, "N", 1, a, 0, c), std::invalid_argument);
  EXPECT_EQ(cudaStreamEndCapture(own.space.cuda_stream(), &graph), cudaSuccess);
  cudaGraphDestroy(graph);
}

TEST(Streams, InstancesRunAtOnceFromSeveralThreads) {
  constexpr int callers = 6;
  std::array<OwnStream, callers> const streams;
  std::vector<Operands<std::int32_t>> operands;
  for (int caller = 0; caller < callers; ++caller)
    if (caller < 3)
      operands.emplace_back(few + 800 * caller, few + 800 * caller, 3000 + caller);
    else
      operands.emplace_back(caller, caller, 10 * long_k);
  std::vector<std::thread> threads;
  for (int caller = 0; caller < callers; ++caller)
    threads.emplace_back([&, caller] {
      for (int repeat = 0; repeat < 20; ++repeat)
        operands[caller].multiply(streams[caller].space);
    });
  for (int caller = 0; caller < callers; ++caller)
    threads[caller].join();
  for (int caller = 0; caller < callers; ++caller)
    EXPECT_EQ(operands[caller].wrong(streams[caller].space), 0);
}

TEST(Workspace, IsReused) {
  Operands<float> const x(few, few, long_k);
  gpu::release_workspace();
  x.multiply({});
  std::size_t const first = gpu::reserved_workspace();
  if (first == 0)
    GTEST_SKIP() << "this GPU has no path that takes workspace";
  for (int repeat = 0; repeat < 200; ++repeat)
    x.multiply({});
  EXPECT_EQ(gpu::reserved_workspace(), first);
  EXPECT_EQ(x.wrong(), 0);
}

template <class T>
void expect_right_when_memory_is_short(Kernel kernel) {
  Operands<T> const x(6000, 6000, 6000); // packing would take 290 MB or more
  Kokkos::fence();
  gpu::release_workspace();
  constexpr std::size_t spared = std::size_t{128} << 20;
  Kokkos::View<char *, Kokkos::Cuda> const hog(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "hog"), free_memory() - spared);
  x.multiply({}, kernel);
  EXPECT_LE(gpu::reserved_workspace(), spared);
  EXPECT_EQ(x.wrong(), 0);
}

TEST(Workspace, AProductIsRightWithoutIt) {
  expect_right_when_memory_is_short<std::int32_t>(Kernel::tuned);
}

// The guard's own arrays fit, so its kernels are already queued when the allocation fails.
TEST(Workspace, AGuardedProductIsRightWithoutIt) {
  if (!has_split())
    GTEST_SKIP() << "this GPU has no split";
  expect_right_when_memory_is_short<float>(Kernel::split);
  expect_right_when_memory_is_short<double>(Kernel::split);
}

/// Every kernel, and every tensor-core path and tile that the GPU has.
template <class T>
void expect_right_everywhere(Index m, Index n, Index k) {
  Kokkos::Cuda const space;
  Operands<T> const x(m, n, k);
  for (Kernel const kernel : everywhere_kernels) {
    spoil(space, x.c);
    x.multiply(space, kernel);
    EXPECT_EQ(x.wrong(), 0) << "kernel " << static_cast<int>(kernel);
  }
  using Scalar = detail::ScalarOf<T>;
  auto const problem = detail::gemm_problem<Scalar>(
      "N", "N", 1, detail::matrix_ref<Scalar const>(x.a), detail::matrix_ref<Scalar const>(x.b), 0,
      detail::matrix_ref<Scalar>(x.c));
  gpu::Request request = gpu::request_for(problem, detail::Accuracy::bounded, SIZE_MAX);
  request.m = request.n = request.k = 4096; // a size that every path is offered for
  for (gpu::Candidate const &candidate :
       gpu::candidates(request, gpu::describe(space.cuda_device())))
    if (candidate.plan.splits == 1) {
      spoil(space, x.c);
      gpu::execute(problem, candidate.plan, {space.cuda_stream(), space.cuda_device()});
      EXPECT_EQ(x.wrong(), 0) << to_string(candidate.plan);
    }
  gpu::release_workspace();
}

TEST(Huge, MatricesMayHaveMoreThan2To31Entries) {
  constexpr Index side = 46500;
  static_assert(side * side > Index{1} << 31);
  if (free_memory() < 3 * side * side * sizeof(float))
    GTEST_SKIP() << "needs 25 GiB of GPU memory";
  expect_right_everywhere<float>(side, side, 3);
  expect_right_everywhere<float>(side, 2, side);
  expect_right_everywhere<double>(side, side, 3);
  expect_right_everywhere<std::int32_t>(side, side, 3);
  expect_right_everywhere<std::int32_t>(2, side, side);
}

TEST(Huge, ABatchMayHaveMoreThan2To31Entries) {
  if (free_memory() < std::size_t{20} << 30)
    GTEST_SKIP() << "needs 20 GiB of GPU memory";
  Kokkos::Cuda const space;
  for (Index const n : {1, 4, 70}) {
    // With a shared B, the batch is one tall product, as which it is filled and checked.
    Index const count = (Index{1} << 31) / (n * n) + 1001;
    Operands<float> const x(count * n, n, n);
    using Batch = Kokkos::View<float ***, Kokkos::LayoutRight, Kokkos::Cuda>;
    // With n = 1 the batch runs in slices. A team for each of its matrices would take long.
    for (Kernel const kernel : n == 1 ? std::vector{Kernel::tuned} : everywhere_kernels) {
      spoil(space, x.c);
      batched_gemm(space, "N", "N", 1, Batch(x.a.data(), count, n, n), x.b, 0,
                   Batch(x.c.data(), count, n, n), {kernel});
      EXPECT_EQ(x.wrong(), 0) << detail::name(kernel) << ", n = " << n;
    }
  }
}

TEST(Cuda, ThePlanOfSplitNamesThePathThatRan) {
  Kokkos::Cuda const space;
  if (!has_split())
    GTEST_SKIP() << "this GPU has no split";
  constexpr Index n = 2048;
  Matrix<float> const a("a", n, n);
  Matrix<float> const c("c", n, n);
  auto const host_a = Kokkos::create_mirror(a);
  auto const host_c = Kokkos::create_mirror(c);
  Plan plan;
  OffloadOptions options;
  options.kernel = Kernel::split;
  options.plan = &plan;
  auto const plan_for = [&](float corner, float others) {
    Kokkos::deep_copy(host_a, others);
    host_a(n - 1, n - 1) = corner;
    Kokkos::deep_copy(a, host_a);
    gemm(space, "N", "N", 1, a, a, 0, c, options);
    return std::pair(std::string(plan.path), plan.fallback_share);
  };
  // The guard refuses a row or a column whose largest entry is 1e30. C has 8 × 8 tiles.
  EXPECT_EQ(plan_for(1e30F, 1), std::pair(std::string("split"), 15.0 / 64));
  EXPECT_EQ(plan_for(1, 1), std::pair(std::string("split"), 0.0));
  EXPECT_EQ(plan_for(1e30F, 1e30F), std::pair(std::string("dmma"), 1.0));
  offload_aat(space, "N", 1, host_a, 0, host_c, options);
  EXPECT_EQ(plan.path, "dmma");
}

TEST(Cuda, ResiduesServeLargeProductsInPanelsAndOffloaded) {
  if (!has_split())
    GTEST_SKIP() << "this GPU has no split";
  Kokkos::Cuda const space;
  constexpr Index k = 12100;
  Operands<double> const x(12000, 12300, k);
  Plan plan;
  OffloadOptions options;
  options.kernel = Kernel::split;
  options.plan = &plan;
  gpu::release_workspace();
  gemm(space, "N", "N", 1, x.a, x.b, 0, x.c, options);
  EXPECT_EQ(to_string(plan), "residues, tile 256");
  EXPECT_EQ(x.wrong(), 0);
  constexpr std::size_t pool_granularity = std::size_t{64} << 20;
  EXPECT_LE(gpu::reserved_workspace(),
            2.5 * sizeof(double) * (x.a.size() + x.b.size()) + pool_granularity);

  auto const host_a = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x.a);
  auto const host_b = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x.b);
  auto const host_c = Kokkos::create_mirror(x.c);
  offload_gemm(space, "N", "N", 1, host_a, host_b, 0, host_c, options);
  EXPECT_EQ(plan.path, "residues");
  Kokkos::deep_copy(x.c, host_c);
  EXPECT_EQ(x.wrong(), 0);
}

template <class T, class Memory>
void expect_right_in(Kernel kernel, Index n, Index k) {
  Kokkos::Cuda const space;
  Kokkos::View<T **, Kokkos::LayoutRight, Memory> const a("a", n, k);
  Kokkos::View<T **, Kokkos::LayoutRight, Memory> const b("b", k, n);
  Kokkos::View<T **, Kokkos::LayoutRight, Memory> const c("c", n, n);
  fill(space, a, Operand::left);
  fill(space, b, Operand::right);
  gemm(space, "N", "N", 1, a, b, 0, c, {kernel});
  space.fence();
  Matrix<T> const result("result", n, n);
  Kokkos::deep_copy(result, c);
  EXPECT_EQ(wrong_entries(space, result, k), 0) << detail::name(kernel) << " in " << Memory::name();
}

template <class Memory>
void expect_right_in() {
  for (Kernel const kernel : everywhere_kernels)
    expect_right_in<double, Memory>(kernel, 200, 333);
  expect_right_in<std::int32_t, Memory>(Kernel::tuned, 2048, 512);
  if (has_split())
    expect_right_in<float, Memory>(Kernel::split, 2048, 512);
}

// These come last. The driver keeps freed managed memory, which upsets the counts of free memory.
TEST(MemorySpaces, Managed) { expect_right_in<Kokkos::CudaUVMSpace>(); }
TEST(MemorySpaces, Pinned) { expect_right_in<Kokkos::CudaHostPinnedSpace>(); }

} // namespace
} // namespace tilemul::test
