// Sanitizers do not see masked loads, so here every matrix ends where its pages do.

#include <library/cpu/support.hpp>

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/multiply.hpp>

#include <gtest/gtest.h>

#include <sys/mman.h>
#include <unistd.h>

namespace tilemul::test {
namespace {

using namespace detail::cpu;

/// A dense matrix of ones, followed by a page that may not be touched.
template <class T>
class Fenced {
public:
  Fenced(Index rows, Index cols, bool by_rows)
      : page_(sysconf(_SC_PAGESIZE)), bytes_(detail::round_up(rows * cols * sizeof(T), page_)),
        memory_(static_cast<char *>(mmap(nullptr, bytes_ + page_, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(memory_ + bytes_, page_, PROT_NONE);
    T *const first = reinterpret_cast<T *>(memory_ + bytes_) - rows * cols;
    std::fill_n(first, rows * cols, T(1));
    matrix = {first, rows, cols, by_rows ? cols : 1, by_rows ? 1 : rows};
  }
  ~Fenced() { munmap(memory_, bytes_ + page_); }
  Fenced(Fenced const &) = delete;
  Fenced &operator=(Fenced const &) = delete;

  detail::MatrixRef<T> matrix;

private:
  Index page_;
  Index bytes_;
  char *memory_;
};

template <class T>
void multiply_within_fences(Machine const &machine, Random &random) {
  auto const up_to = [&](Index most) { return static_cast<Index>(random() % most) + 1; };
  bool const symmetric = up_to(3) == 1;
  Index const m = up_to(up_to(60));
  Index const n = symmetric ? m : up_to(up_to(60));
  Index const k = up_to(up_to(600));
  Fenced<T> const a(m, k, up_to(2) == 1);
  Fenced<T> const b(k, n, up_to(2) == 1);
  Fenced<T> const c(m, n, true);
  Fill const fill = up_to(2) == 1 ? Fill::lower : Fill::upper;
  detail::Problem<T> const problem =
      symmetric ? detail::aat_problem<T>("N", 1, a.matrix.as_const(), 1, c.matrix, fill)
                : detail::gemm_problem<T>("N", "N", 1, a.matrix.as_const(), b.matrix.as_const(), 1,
                                          c.matrix);
  multiply(machine, ThreadTeam(1), problem);
  ASSERT_TRUE(multiply_packed({machine, ThreadTeam(1), 1}, problem));
  EXPECT_EQ(c.matrix(m - 1, n - 1), T(1 + 2 * k));
}

TEST(Bounds, NothingPastTheLastEntryIsTouched) {
  Random random(11);
  for (Isa const &isa : known_isas())
    for (int trial = 0; isa.microkernels != nullptr && trial < 500; ++trial) {
      multiply_within_fences<float>({isa, {32 << 10, 256 << 10}}, random);
      multiply_within_fences<double>({isa, {32 << 10, 256 << 10}}, random);
      multiply_within_fences<scalars::cf32>({isa, {32 << 10, 256 << 10}}, random);
      multiply_within_fences<scalars::cf64>({isa, {32 << 10, 256 << 10}}, random);
    }
}

} // namespace
} // namespace tilemul::test
