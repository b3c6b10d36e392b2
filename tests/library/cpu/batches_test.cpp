// Batches on every instruction set. A batch repeats a few calls in turn, so that each is checked
// once against the oracle, and its other copies bit for bit against that one.

#include <library/cpu/fenced.hpp>
#include <library/cpu/support.hpp>
#include <library/support/oracle.hpp>

#include <tilemul/cpu/multiply.hpp>

#include <gtest/gtest.h>

#include <cstring>

namespace tilemul::test {
namespace {

using namespace detail::cpu;
using detail::MatrixRef;

/// So small that a modest C counts as too large to cache, and takes streaming stores.
constexpr Caches tiny_caches{1 << 10, 8 << 10};

enum class Storage { rows, columns, padded, spaced, interleaved, shared };

/// The matrices of one operand. The last entry lies against a page that may not be touched.
template <class T>
class Operand {
public:
  Operand(Matrix<T> const &like, Index count, Storage storage)
      : shape_(shape_of(like.rows(), like.cols(), count, storage)), stride_(stride_of(storage)),
        memory_((count - 1) * stride_ + (shape_.rows - 1) * shape_.row_stride +
                (shape_.cols - 1) * shape_.col_stride + 1) {
    std::fill(memory_.begin(), memory_.end(), poison<T>());
    shape_.data = memory_.begin();
  }

  MatrixRef<T> operator[](Index index) const { return shape_.shifted(index * stride_); }
  Index stride() const { return stride_; }

  void put(Index index, Matrix<T> const &matrix) const {
    for (Index i = 0; i < shape_.rows; ++i)
      for (Index j = 0; j < shape_.cols; ++j)
        (*this)[index](i, j) = matrix(i, j);
  }

  /// Leaves poison in the matrix's place.
  void take(Index index, Matrix<T> &matrix) const {
    for (Index i = 0; i < shape_.rows; ++i)
      for (Index j = 0; j < shape_.cols; ++j)
        matrix(i, j) = std::exchange((*this)[index](i, j), poison<T>());
  }

  bool is_all_poison() const {
    T const expected = poison<T>();
    return std::all_of(memory_.begin(), memory_.end(), [&](T const &x) {
      return std::memcmp(&x, &expected, sizeof x) == 0; // NOLINT(*-memory-comparison): of NaNs
    });
  }

private:
  static MatrixRef<T> shape_of(Index rows, Index cols, Index count, Storage storage) {
    switch (storage) {
    case Storage::columns: return {nullptr, rows, cols, 1, rows};
    case Storage::padded: return {nullptr, rows, cols, cols + 3, 1};
    case Storage::spaced: return {nullptr, rows, cols, 2 * cols, 2};
    case Storage::interleaved: return {nullptr, rows, cols, count, rows * count};
    default: return {nullptr, rows, cols, cols, 1};
    }
  }

  Index stride_of(Storage storage) const {
    if (storage == Storage::interleaved || storage == Storage::shared)
      return storage == Storage::interleaved ? 1 : 0;
    return std::max(shape_.rows * shape_.row_stride, shape_.cols * shape_.col_stride);
  }

  MatrixRef<T> shape_;
  Index stride_;
  Fenced<T> memory_;
};

/// Counts its launches.
class CountingTeam final : public Team {
public:
  explicit CountingTeam(int size) : threads_(size) {}

  int size() const override { return threads_.size(); }

  void launch(int workers, Task task) const override {
    ++launches;
    most_workers = std::max(most_workers, workers);
    threads_.launch(workers, task);
  }

  mutable int launches = 0;
  mutable int most_workers = 0;

private:
  ThreadTeam threads_;
};

struct Storages {
  Storage a;
  Storage b;
  Storage c;
};

class Batches : public testing::TestWithParam<Isa> {
protected:
  void SetUp() override {
    if (!GetParam().microkernels)
      GTEST_SKIP() << "this CPU cannot run " << GetParam().name;
  }

  template <class Body>
  static void for_each_type(Body const &body) {
    body(float{});
    body(double{});
    body(std::uint32_t{});
    body(scalars::cf32{});
    body(scalars::cf64{});
  }

  template <class T>
  void expect_right(Call<T> const &first, Index count, Storages storages, Team const &team) {
    SCOPED_TRACE(testing::Message() << count << " products, in storages " << int(storages.a) << ", "
                                    << int(storages.b) << " and " << int(storages.c));
    constexpr Index period = 3; // which brings every call to every lane
    std::vector<Call<T>> calls(period, first);
    for (Call<T> &call : calls) {
      if (storages.a != Storage::shared)
        call.a.generate([&] { return random_value<T>(random_); });
      if (storages.b != Storage::shared)
        call.b.generate([&] { return random_value<T>(random_); });
    }
    bool const is_gemm = first.op == Op::gemm;
    Operand<T> const a(first.a, count, storages.a);
    Operand<T> const b(is_gemm ? first.b : first.a, count, storages.b);
    Operand<T> const c(first.c, count, storages.c);
    for (Index index = 0; index < count; ++index) {
      Call<T> const &call = calls[index % period];
      a.put(index, call.a);
      b.put(index, is_gemm ? call.b : call.a);
      c.put(index, call.c);
    }

    auto const symmetric = first.op == Op::aat ? detail::aat_problem<T> : detail::aah_problem<T>;
    detail::Problem<T> problem =
        is_gemm
            ? detail::gemm_problem(first.mode_a, first.mode_b, first.alpha, a[0].as_const(),
                                   b[0].as_const(), first.beta, c[0])
            : symmetric(first.mode_a, first.alpha, a[0].as_const(), first.beta, c[0], first.fill);
    problem.batch = {count, a.stride(), is_gemm ? b.stride() : a.stride(), c.stride()};
    multiply_batch({GetParam(), tiny_caches}, team,
                   c[0].is_row_major() ? problem : problem.transposed());

    std::vector<Matrix<T>> results(period + 1, first.c);
    for (Index index = 0; index < count; ++index) {
      Matrix<T> &result = results[std::min(index, period)];
      c.take(index, result);
      if constexpr (detail::is_complex<T>) // as the prologue does
        for (Index i = 0; first.op == Op::aah && i < result.rows(); ++i)
          result(i, i).im = 0;
      if (index < period)
        ASSERT_EQ(find_fault(calls[index], result), "") << "product " << index;
      else
        ASSERT_TRUE(same_bits(result, results[index % period])) << "product " << index;
    }
    EXPECT_TRUE(c.is_all_poison());
  }

  /// Random calls, in random storages for the factors.
  void expect_random_calls_right(int trials, Index longest, Index most, Storage of_c) {
    auto const any_storage = [&] { return Storage(random_() % (int(Storage::shared) + 1)); };
    for_each_type([&](auto zero) {
      for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
        auto const call = random_call<decltype(zero)>(random_, longest);
        Index const count = 2 + static_cast<Index>(random_() % most);
        expect_right(call, count, {any_storage(), any_storage(), of_c}, ThreadTeam(1 + trial % 3));
      }
    });
  }

  Random random_{20260101};
};

TEST_P(Batches, EverySmallSizeIsRight) {
  for_each_type([&](auto zero) {
    for (Index m = 1; m <= 17; ++m)
      for (Index n = 1 + m % 3; n <= 66 && !HasFailure(); n += n < 18 ? 1 : 3)
        expect_right(make_call<decltype(zero)>({Op::gemm, m, n, 2}, random_), 4,
                     {Storage::rows, Storage::rows, Storage::rows}, ThreadTeam(1));
  });
}

TEST_P(Batches, RandomCallsAreRightInEveryStorage) {
  for (Storage const of_c : {Storage::rows, Storage::columns, Storage::padded, Storage::spaced}) {
    expect_random_calls_right(20, 12, 200, of_c);
    expect_random_calls_right(6, 90, 12, of_c);
  }
}

TEST_P(Batches, RandomInterleavedCallsAreRight) {
  expect_random_calls_right(60, 10, 150, Storage::interleaved);
  expect_random_calls_right(6, 50, 20, Storage::interleaved); // some are too large to pack
}

TEST_P(Batches, ALongBatchTakesOneLaunchAndStreamsItsC) {
  for_each_type([&](auto zero) {
    for (Storage const storage : {Storage::rows, Storage::interleaved})
      for (Index const n : {3, 17, 51}) {
        auto call = make_call<decltype(zero)>({Op::gemm, n, n, 5}, random_);
        call.alpha = 3;
        CountingTeam const team(3);
        expect_right(call, 100000 / (n * n), {storage, storage, storage}, team);
        EXPECT_LE(team.launches, 1);
      }
  });
}

TEST_P(Batches, AFewLargeProductsUseEveryThread) {
  for (test::Setup const &setup :
       {test::Setup{Op::gemm, 101, 90, 70}, {Op::aat, 120, 120, 50}, {Op::gemm, 3, 3, 40000}}) {
    CountingTeam const team(7);
    expect_right(make_call<float>(setup, random_), 4, {Storage::rows, Storage::rows, Storage::rows},
                 team);
    EXPECT_EQ(team.most_workers, 7);
  }
  for (Op const op : {Op::gemm, Op::aat}) {
    CountingTeam const team(7);
    expect_right(make_call<float>({op, 70, 70, 7}, random_), 48,
                 {Storage::interleaved, Storage::interleaved, Storage::interleaved}, team);
    EXPECT_EQ(team.most_workers, 7);
  }
}

INSTANTIATE_TEST_SUITE_P(Isas, Batches, testing::ValuesIn(known_isas()),
                         [](auto const &isa) { return std::string(isa.param.name); });

} // namespace
} // namespace tilemul::test
