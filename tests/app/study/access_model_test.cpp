// Runs the real kernels on a scalar that counts where it is read and written.

#include <app/study/access_model.hpp>
#include <tilemul/portable/blocked/host.hpp>
#include <tilemul/portable/blocked/register_block.hpp>
#include <tilemul/portable/naive.hpp>
#include <tilemul/portable/tiled.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace tilemul::app {
namespace {

using Space = Kokkos::Serial;

struct Region {
  void const *first = nullptr;
  void const *end = nullptr;
  double accesses = 0;

  void note(void const *address) {
    std::less<> const is_before;
    accesses += !is_before(address, first) && is_before(address, end) ? 1 : 0;
  }
};

Region factors;
Region product;
double multiplications = 0;

// nvcc compiles the kernels for the device too, where they never run.
#ifdef __CUDA_ARCH__
#define ON_HOST(...)
#else
#define ON_HOST(...) __VA_ARGS__
#endif

class Counted {
public:
  KOKKOS_FUNCTION Counted(int value = 0) : value_(value) {}
  KOKKOS_FUNCTION Counted(Counted const &other) : value_(other.read()) {}

  KOKKOS_FUNCTION Counted &operator=(Counted const &other) { // NOLINT(*-self-assignment)
    ON_HOST(product.note(this));
    value_ = other.read();
    return *this;
  }

  KOKKOS_FUNCTION Counted operator*(Counted const &other) const {
    ON_HOST(++multiplications);
    return read() * other.read();
  }

  KOKKOS_FUNCTION Counted operator+(Counted const &other) const { return read() + other.read(); }
  KOKKOS_FUNCTION Counted &operator+=(Counted const &other) { return *this = *this + other; }
  KOKKOS_FUNCTION bool operator==(Counted const &other) const { return read() == other.read(); }

  KOKKOS_FUNCTION int read() const {
    ON_HOST(factors.note(this));
    return value_;
  }

private:
  int value_;
};

} // namespace
} // namespace tilemul::app

template <>
struct tilemul::detail::SignatureOf<tilemul::app::Counted> {
  using Accumulator = app::Counted;
  using Output = app::Counted;
};

namespace tilemul::app {
namespace {

using Problem = detail::Problem<Counted>;

template <class Multiply>
void expect_model(Op op, Shape const &shape, Multiply const &multiply) {
  auto const [m, n, k] = shape;
  std::vector<Counted> inputs(m * k + k * n, 2);
  std::vector<Counted> c(m * n);
  detail::MatrixRef<Counted const> const a{inputs.data(), m, k, k, 1};
  detail::MatrixRef<Counted const> const b{inputs.data() + m * k, k, n, n, 1};
  Problem const problem{
      1,
      a,
      op == Op::aat ? a.transposed() : b,
      0,
      {c.data(), m, n, n, 1},
      {op == Op::aat ? detail::Structure::symmetric : detail::Structure::general}};
  factors = {inputs.data(), inputs.data() + inputs.size()};
  product = {c.data(), c.data() + c.size()};
  multiplications = 0;

  Plan const plan = multiply(problem);
  SCOPED_TRACE(std::string(name(op)) + ", " + to_string(plan) + ", n = " + std::to_string(n));
  Accesses const model = count_accesses(op, shape, plan).value();
  EXPECT_EQ(factors.accesses, model.reads);
  EXPECT_EQ(product.accesses, model.writes);
  EXPECT_EQ(c.back().read(), 4 * k);
  if (k % 128 != 0)
    return; // padding adds multiplications

  // Each entry that is stored or mirrored is also multiplied by alpha.
  int const block = plan.block_rows > 0 ? plan.block_rows * plan.block_cols : 1;
  double const multiply_adds = model.work_items * block * k;
  // The host skips the register blocks that lie outside C.
  if (m % std::max(plan.tile, 1) == 0 && n % std::max(plan.tile, 1) == 0) {
    EXPECT_GE(multiplications, multiply_adds);
  }
  EXPECT_LE(multiplications, multiply_adds + 2 * model.work_items * block);
}

template <class Multiply>
void expect_model(Multiply const &multiply) {
  expect_model(Op::gemm, {32, 64, 128}, multiply);
  expect_model(Op::gemm, {128, 256, 128}, multiply);
  expect_model(Op::gemm, {37, 70, 19}, multiply);
  expect_model(Op::aat, {64, 64, 128}, multiply);
  expect_model(Op::aat, {70, 70, 19}, multiply);
}

template <int Edge, int R, int C>
Plan blocked(Problem const &problem) {
  detail::blocked::HostKernel<Space, Counted>::launch(
      Space(), problem, Edge,
      {R, C, detail::blocked::multiply_block<detail::AccumulatorOf<Counted>, R, C>});
  return {"blocked", Edge, R, C};
}

/// One step of k for a GPU's thread, with `factors` standing in for scratch.
template <int Edge, int R, int C>
void expect_scratch_model() {
  using Block = detail::blocked::RegisterBlock<Space, Counted, Edge, R, C>;
  using Panel = Kokkos::View<Counted[1][Edge], Kokkos::LayoutRight, Kokkos::HostSpace,
                             Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  alignas(16) Counted scratch[2 * Edge];
  factors = {scratch, scratch + 2 * Edge};
  multiplications = 0;
  Block block;
  block.accumulate(Block::load(0, Panel(scratch), Panel(scratch + Edge), 0));
  EXPECT_EQ(multiplications, R * C);
  EXPECT_EQ(factors.accesses / multiplications, scratch_reads_per_multiply_add({R, C}));
}

TEST(AccessModel, Naive) {
  expect_model([](Problem const &problem) {
    return launch(detail::KernelTag<Kernel::naive>{}, Space(), problem, {});
  });
}

TEST(AccessModel, Tiled) {
  for (int const tile : {8, 16, 32})
    expect_model([=](Problem const &problem) {
      return launch(detail::KernelTag<Kernel::tiled>{}, Space(), problem,
                    {Kernel::tiled, Fill::full, tile});
    });
}

TEST(AccessModel, Blocked) {
  expect_model(blocked<16, 1, 1>);
  expect_model(blocked<32, 4, 8>);
  expect_model(blocked<128, 16, 8>);
}

TEST(AccessModel, ScratchReadsOfARegisterBlock) {
  expect_scratch_model<16, 1, 1>();
  expect_scratch_model<32, 4, 8>();
  expect_scratch_model<128, 16, 8>();
}

} // namespace
} // namespace tilemul::app
