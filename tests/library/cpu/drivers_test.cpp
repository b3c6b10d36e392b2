// Every driver on every instruction set, with caches so small that modest sizes
// cross every block.

#include <library/cpu/support.hpp>
#include <library/support/oracle.hpp>

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/multiply.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/update.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <memory>

namespace tilemul::test {
namespace {

using namespace detail::cpu;

/// In the packed driver these make KC a vector or two, NC 12 to 48, and MC 85.
constexpr Caches tiny_caches{1 << 10, 8 << 10};

class Drivers : public testing::TestWithParam<Isa> {
protected:
  void SetUp() override {
    if (!GetParam().microkernels)
      GTEST_SKIP() << "this CPU cannot run " << GetParam().name;
  }

  template <class Body>
  static void for_each_real_type(Body const &body) {
    body(float{});
    body(double{});
    body(std::uint32_t{});
  }

  template <class Body>
  static void for_each_type(Body const &body) {
    for_each_real_type(body);
    body(scalars::cf32{});
    body(scalars::cf64{});
  }

  template <class T, class Driver>
  static Matrix<T> result_of(Call<T> const &call, Caches caches, int workers,
                             Driver const &driver) {
    Matrix<T> c = call.c;
    driver(Context{{GetParam(), caches}, ThreadTeam(workers), workers}, problem_of(call, c));
    if constexpr (detail::is_complex<T>) // as the prologue does
      for (Index i = 0; call.op == Op::aah && i < c.rows(); ++i)
        c(i, i).im = 0;
    return c;
  }

  /// Random calls with sides up to `longest`, on 1, 2, 3 and 7 workers in turn.
  template <class Driver>
  void expect_right(int trials, Index longest, Driver const &driver) {
    for_each_type([&](auto zero) {
      for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
        auto const call = random_call<decltype(zero)>(random_, longest);
        int const workers = std::array{1, 2, 3, 7}[trial % 4];
        EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, workers, driver)), "")
            << workers << " workers";
      }
    });
  }

  Random random_{20240229};
};

auto const direct = [](Context const &context, auto const &problem) {
  multiply_direct(context, problem);
};

auto const packed = [](Context const &context, auto const &problem) {
  EXPECT_TRUE(multiply_packed(context, problem));
};

auto const split_k = [](Context const &context, auto const &problem) {
  EXPECT_TRUE(multiply_split_k(context, problem, context.workers + 1));
};

auto const planned = [](Context const &context, auto const &problem) {
  EXPECT_EQ(multiply(context.machine, context.team, problem).path, context.machine.isa.name);
};

TEST_P(Drivers, EverySizeOfMicrotileIsRight) {
  for_each_type([&](auto zero) {
    for (Index m = 1; m <= 9; ++m)
      for (Index n = 1; n <= 49; ++n) {
        auto const call = make_call<decltype(zero)>({Op::gemm, m, n, 3}, random_);
        ASSERT_EQ(find_fault(call, result_of(call, tiny_caches, 1, direct)), "");
      }
  });
}

TEST_P(Drivers, EveryHeightOfCIsRight) {
  for (Index m = 1; m <= 50; ++m)
    for (Index const n : {3, 21}) {
      auto const call = make_call<float>({Op::gemm, m, n, 5}, random_);
      ASSERT_EQ(find_fault(call, result_of(call, tiny_caches, 1, planned)), "");
    }
}

TEST_P(Drivers, EverySizeOfDotProductsIsRight) {
  auto const dots = [](Context const &context, auto const &problem) {
    multiply_by_dot_products(context.machine, problem, {0, problem.m()}, {0, problem.n()});
  };
  for_each_real_type([&](auto zero) {
    for (Index m = 2; m <= 9; ++m)
      for (Index n = 2; n <= 13; ++n) {
        auto const call =
            make_call<decltype(zero)>({Op::gemm, m, n, 3 * m + 4 * n, false, true}, random_);
        ASSERT_EQ(find_fault(call, result_of(call, tiny_caches, 1, dots)), "");
      }
  });
}

TEST_P(Drivers, LongDotProductsAreRightForEveryFill) {
  for_each_real_type([&](auto zero) {
    using T = decltype(zero);
    auto const check = [&](test::Setup const &setup, Fill fill) {
      Call<T> call = make_call<T>(setup, random_);
      call.fill = fill;
      call.alpha = 3;
      call.beta = 2;
      call.c.generate([&] { return random_value<T>(random_); });
      Machine const machine{GetParam(), tiny_caches};
      EXPECT_TRUE(suits_dot_products(machine.microkernels<T>(), problem_of(call, call.c)));
      for (int const workers : {1, 3})
        EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, workers, direct)), "");
    };
    check({Op::gemm, 150, 1, 99}, Fill::full);
    check({Op::gemm, 19, 22, 403, false, true}, Fill::full);
    check({Op::aat, 35, 35, 576}, Fill::lower);
    check({Op::aat, 23, 23, 401}, Fill::upper);
  });
}

TEST_P(Drivers, EveryWayOfStagingIsRight) {
  constexpr CacheLevels beyond_all{true, true, true, true};
  auto const staged = [&](Context const &context, auto const &problem) {
    EXPECT_TRUE(
        multiply_staged(context.machine, problem, {0, problem.m()}, {0, problem.n()}, beyond_all));
  };
  Layout const padded{true, 1, 5, 1};
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    for (test::Setup const &setup :
         {test::Setup{Op::gemm, 1501, 3, 3},                     // tall
          {Op::gemm, 403, 29, 7, true, true},                    // with B packed once
          {Op::gemm, 403, 29, 7, false, false, {}, {}, padded},  // written row by row
          {Op::gemm, 2, 3, 4001, true},                          // deep
          {Op::gemm, 19, 21, 1201, true, false, padded, padded}, // with a strided prefetch
          {Op::gemm, 1, 4001, 19},                               // wide
          {Op::gemm, 13, 1301, 5, false, false, {}, {}, padded}, // with unaligned rows
          {Op::gemm, 9, 1025, 25},                               // with B packed, for its stride
          {Op::gemm, 43, 1301, 2},                               // with m cut
          {Op::gemm, 43, 1301, 2, false, true},
          {Op::gemm, 203, 301, 1, false, false, {}, {}, padded}})
      for (int const beta : {0, 2}) {
        Call<T> call = make_call<T>(setup, random_);
        call.alpha = 3;
        call.beta = beta;
        if (beta != 0)
          call.c.generate([&] { return random_value<T>(random_); });
        EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, 1, staged)), "");
        EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, 3, planned)), "");
      }
  });
}

TEST_P(Drivers, AStreamedCHasTheSameBitsAtEveryAlignment) {
  for (test::Setup const &setup : {test::Setup{Op::gemm, 9001, 3, 3}, {Op::gemm, 3, 9001, 3}}) {
    auto call = make_call<float>(setup, random_);
    call.alpha = 0.3F;
    Matrix<float> const expected = result_of(call, tiny_caches, 1, direct);
    for (Index offset = 1; offset < cache_line_bytes / Index{sizeof(float)}; ++offset) {
      call.c = Matrix<float>(setup.m, setup.n, {true, 1, 0, offset});
      Matrix<float> const c = result_of(call, tiny_caches, 1, direct);
      EXPECT_TRUE(std::equal(&c(0, 0), &c(0, 0) + setup.m * setup.n, &expected(0, 0)));
    }
  }
}

/// Calls `multiply` with a dense C moved to `offset` entries past the start of a cache line.
template <class T, class Multiply>
void with_c_at(Index offset, detail::Problem<T> problem, Multiply const &multiply) {
  T *const c = problem.c.data;
  auto const entries = static_cast<std::size_t>(problem.m() * problem.n());
  std::vector<T> room(entries + cache_line_bytes);
  void *start = room.data();
  std::size_t bytes = room.size() * sizeof(T);
  problem.c.data = static_cast<T *>(std::align(cache_line_bytes, 1, start, bytes)) + offset;
  std::copy_n(c, entries, problem.c.data);
  multiply(problem);
  std::copy_n(problem.c.data, entries, c);
}

// With AVX-512, the ordinary micro-kernel streams such a C, except for its last few rows.
TEST_P(Drivers, ACWhoseRowsAreWholeCacheLinesIsRight) {
  for_each_real_type([&](auto zero) {
    using T = decltype(zero);
    auto const aligned = [](Context const &context, auto const &problem) {
      with_c_at(0, problem, [&](auto const &moved) { multiply_direct(context, moved); });
    };
    for (test::Setup const &setup :
         {test::Setup{Op::gemm, 4003, 16, 3}, {Op::gemm, 1205, 80, 4}, {Op::gemm, 16, 4000, 2}})
      for (T const beta : {T(0), T(2)}) {
        auto call = make_call<T>(setup, random_);
        call.alpha = 3;
        call.beta = beta;
        call.c.generate([&] { return random_value<T>(random_); });
        for (int const workers : {1, 3})
          EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, workers, aligned)), "");
      }
  });
}

TEST_P(Drivers, AnAlignedCHasTheSameBitsAsAStagedOne) {
  constexpr Index m = 16;
  constexpr Index n = 4000;
  for (Index const k : {3, 20})
    for (Index const height : {m, m / 2}) { // a batch may be cut into blocks of rows
      auto call = make_call<float>({Op::gemm, m, n, k}, random_);
      call.alpha = 0.3F;
      auto const result_at = [&](Index offset) {
        return result_of(call, tiny_caches, 1, [&](Context const &context, auto const &problem) {
          with_c_at(offset, problem, [&](auto const &moved) {
            for (Index top = 0; top < m; top += height)
              multiply_serial(context.machine, moved, {top, top + height}, {0, n},
                              cache_levels<float>(tiny_caches, 1, height, n, k));
          });
        });
      };
      Matrix<float> const aligned = result_at(0);
      Matrix<float> const staged = result_at(1);
      EXPECT_TRUE(std::equal(&aligned(0, 0), &aligned(0, 0) + m * n, &staged(0, 0)))
          << "k = " << k << ", blocks of " << height << " rows";
    }
}

TEST_P(Drivers, AMatrixWithShortRowsTimesAVectorIsRight) {
  for_each_real_type([&](auto zero) {
    for (Index k = 1; k <= 35; ++k) {
      auto const call = make_call<decltype(zero)>({Op::gemm, 16 + 3 * k, 1, k}, random_);
      ASSERT_EQ(find_fault(call, result_of(call, tiny_caches, 1, direct)), "");
    }
  });
}

TEST_P(Drivers, PackedBlocksOfBFitTheirBufferWhateverL1Is) {
  for (Index const n : {49, 65, 100}) {
    auto const call = make_call<float>({Op::gemm, 9, n, 250, false, true}, random_);
    EXPECT_EQ(find_fault(call, result_of(call, {128 << 10, 2 << 20}, 1, direct)), "");
  }
}

TEST_P(Drivers, DirectIsRight) { expect_right(60, 100, direct); }

TEST_P(Drivers, PackedIsRight) { expect_right(40, 120, packed); }

TEST_P(Drivers, SplitKIsRight) { expect_right(40, 80, split_k); }

TEST_P(Drivers, ThePlannedDriverIsRight) { expect_right(24, 200, planned); }

TEST_P(Drivers, SeveralMcAndKcBlocksAreRightForEveryFill) {
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    auto const check = [&](Call<T> call, T beta) {
      call.beta = beta;
      if (beta != 0)
        call.c.generate([&] { return random_value<T>(random_); });
      EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, 3, packed)), "");
      EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, 3, planned)), "");
    };
    check(make_call<T>({Op::gemm, 271, 149, 35}, random_), 2);
    check(make_call<T>({Op::gemm, 1700, 90, 9}, random_), 2); // long enough for several chunks
    check(make_call<T>({Op::gemm, 181, 99, 35, true}, random_), 2);
    check(make_call<T>({Op::gemm, 21, 53, 530, false, true}, random_), 2);
    for (Fill const fill : {Fill::full, Fill::lower, Fill::upper})
      for (bool const transposed : {false, true}) {
        Call<T> call = make_call<T>({Op::aat, 203, 203, 19, transposed}, random_);
        call.fill = fill;
        check(call, transposed == (fill == Fill::upper) ? 0 : 3);
      }
  });
}

TEST_P(Drivers, ARowMajorAPackedForManyNcBlocksIsRight) {
  auto const call = make_call<double>({Op::gemm, 101, 2500, 19}, random_);
  EXPECT_EQ(find_fault(call, result_of(call, tiny_caches, 3, packed)), "");
}

TEST_P(Drivers, SkinnyProductsAreRightWhenTheyPrefetchInEveryStep) {
  for_each_type([&](auto zero) {
    for (test::Setup const &setup : {test::Setup{Op::gemm, 3001, 32, 32},
                                     {Op::gemm, 32, 3001, 32},
                                     {Op::gemm, 3001, 29, 24},
                                     {Op::gemm, 24, 3001, 24}}) {
      auto const call = make_call<decltype(zero)>(setup, random_);
      EXPECT_EQ(find_fault(call, result_of(call, {32 << 10, 128 << 10}, 2, direct)), "");
    }
  });
}

TEST_P(Drivers, TheSlicesOfALongCAreRightWhoeverTakesThem) {
  for (test::Setup const &setup : {test::Setup{Op::gemm, 5003, 21, 9}, {Op::gemm, 21, 5003, 9}}) {
    auto const call = make_call<float>(setup, random_);
    Matrix<float> const first = result_of(call, tiny_caches, 3, direct);
    EXPECT_EQ(find_fault(call, first), "");
    EXPECT_TRUE(same_bits(result_of(call, tiny_caches, 3, direct), first));
  }
}

TEST_P(Drivers, TheRealCachesGiveTheSameBitsOnAnyNumberOfWorkers) {
  for (test::Setup const &setup : {test::Setup{Op::gemm, 37, 1100, 800}, {Op::aat, 403, 403, 20}}) {
    auto const call = make_call<float>(setup, random_);
    Matrix<float> const alone = result_of(call, detect_caches(), 1, packed);
    EXPECT_EQ(find_fault(call, alone), "");
    for (int const workers : {5, 40})
      EXPECT_TRUE(same_bits(result_of(call, detect_caches(), workers, packed), alone));
  }
}

TEST_P(Drivers, ALongDepthIsSplitAndStaysSymmetric) {
  auto const call = make_call<double>({Op::aat, 21, 21, 20000}, random_);
  Matrix<double> c = call.c;
  Machine const machine{GetParam(), detect_caches()};
  EXPECT_GE(multiply(machine, ThreadTeam(4), problem_of(call, c)).splits, 4);
  EXPECT_EQ(find_fault(call, c), "");
  for (Index i = 0; i < c.rows(); ++i)
    for (Index j = 0; j < i; ++j)
      ASSERT_EQ(c(i, j), c(j, i));
}

TEST_P(Drivers, UnusedLanesRaiseNoInvalidOperation) {
  auto const check = [&](auto zero, Op op, Index n, bool transpose_b) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({op, n, n, 40, false, transpose_b}, random_);
    call.a.fill(1);
    call.b.fill(2);
    call.c.fill(3);
    call.beta = 1;
    call.a(n - 1, 7) = -std::numeric_limits<T>::infinity();
    auto const expect_quiet = [&](auto const &driver) {
      std::feclearexcept(FE_ALL_EXCEPT);
      Matrix<T> const c = result_of(call, tiny_caches, 1, driver);
      EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW), 0) << n;
      EXPECT_TRUE(std::isinf(c(n - 1, 0)));
    };
    expect_quiet(planned);
    expect_quiet(packed);
  };
  for (Index const n : {1, 2, 3, 5, 13, 51})
    for (Op const op : {Op::gemm, Op::aat})
      for (bool const transpose_b : {false, true}) {
        check(float{}, op, n, transpose_b);
        check(double{}, op, n, transpose_b);
      }
}

TEST_P(Drivers, UnusedLanesOfThinProductsRaiseNoInvalidOperation) {
  for (test::Setup const &setup : {test::Setup{Op::gemm, 9001, 3, 3},
                                   {Op::gemm, 3, 9001, 3},
                                   {Op::gemm, 3, 3, 9001, true},
                                   {Op::gemm, 9001, 1, 3}}) {
    Call<float> call = make_call<float>(setup, random_);
    call.a.fill(std::numeric_limits<float>::infinity());
    call.b.fill(2);
    std::feclearexcept(FE_ALL_EXCEPT);
    Matrix<float> const c = result_of(call, tiny_caches, 1, planned);
    EXPECT_EQ(std::fetestexcept(FE_INVALID), 0) << setup.m;
    EXPECT_TRUE(std::isinf(c(setup.m - 1, setup.n - 1)));
  }
}

INSTANTIATE_TEST_SUITE_P(Isas, Drivers, testing::ValuesIn(known_isas()),
                         [](auto const &isa) { return std::string(isa.param.name); });

} // namespace
} // namespace tilemul::test
