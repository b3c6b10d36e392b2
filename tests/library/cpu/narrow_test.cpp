// f16, bf16 and i8, and i32 from limbs: widened on every instruction set, on every matrix engine,
// and on the models of the engines.

#include <library/cpu/engine_model.hpp>
#include <library/cpu/fenced.hpp>
#include <library/cpu/support.hpp>
#include <library/support/batch.hpp>

#include <tilemul/cpu/multiply.hpp>

#include <gtest/gtest.h>

#include <cmath>

#include <pthread.h>

namespace tilemul::test {
namespace {

using namespace detail::cpu;

/// With these, sides of 100 cross every kind of block.
constexpr Caches tiny_caches{2 << 10, 8 << 10};

struct Subject {
  std::string name;
  Machine machine;
  bool can_run;

  Engine const *engine() const { return machine.engines.fastest_first[0]; }
};

std::ostream &operator<<(std::ostream &out, Subject const &subject) { return out << subject.name; }

std::vector<Subject> subjects() {
  std::vector<Subject> all;
  for (Isa const &isa : known_isas())
    all.push_back({std::string(isa.name), {isa, tiny_caches}, isa.microkernels != nullptr});
  auto const add = [&](std::string const &name, Engine const *engine) {
    all.push_back({name, {choose_isa(""), tiny_caches, {{engine}, true}}, engine != nullptr});
  };
  for (char const *const name : {"amx", "vnni"})
    add(name, choose_engines(name).fastest_first[0]);
  add("modelled_amx", &modelled_amx);
  add("modelled_vnni", &modelled_vnni);
  return all;
}

class Narrow : public testing::TestWithParam<Subject> {
protected:
  void SetUp() override {
    if (!GetParam().can_run)
      GTEST_SKIP() << "this CPU cannot run " << GetParam();
    if (GetParam().engine() && !GetParam().engine()->is_permitted())
      GTEST_SKIP() << "the operating system does not permit " << GetParam();
  }

  /// Whether T is the subject's business: an engine's own types, or else all that are widened.
  template <class T>
  static bool takes() {
    if (!GetParam().engine())
      return detail::is_narrow<T>;
    if constexpr (std::is_same_v<T, half>)
      return false;
    else
      return kernels_of<T>(*GetParam().engine()).macrokernel != nullptr;
  }

  template <class Body>
  static void for_each_type(Body const &body) {
    auto const offer = [&](auto zero) {
      if (takes<decltype(zero)>() && !HasFailure())
        body(zero);
    };
    offer(half{});
    offer(bfloat16{});
    offer(scalars::i8{});
    offer(scalars::i32{});
  }

  template <class T>
  static Plan run(detail::Problem<T> const &problem, int workers) {
    Subject const &subject = GetParam();
    Plan const plan = multiply_narrow(subject.machine, ThreadTeam(workers),
                                      problem.c.is_row_major() ? problem : problem.transposed())
                          .value();
    EXPECT_EQ(plan.path, subject.engine() ? subject.engine()->name : subject.machine.isa.name);
    return plan;
  }

  template <class T>
  static Matrix<OutputOf<T>> result_of(Call<T> const &call, int workers = 1) {
    Matrix<OutputOf<T>> c = call.c;
    run(call.writing_to(c), workers);
    return c;
  }

  template <class T>
  static Packed<OutputOf<T>> result_of(BatchedCall<T> const &batch, int workers) {
    Packed<OutputOf<T>> c = batch.c;
    run(batch.problem(batch.a.storage.data(), batch.b.storage.data(), c.storage.data()), workers);
    return c;
  }

  Random random_{20250131};
};

TEST_P(Narrow, RandomCallsAreRight) {
  for_each_type([&](auto zero) {
    for (int trial = 0; trial < 60; ++trial) {
      auto const call = random_call<decltype(zero)>(random_, 150);
      ASSERT_EQ(find_fault(call, result_of(call, 1 + trial % 4)), "");
    }
  });
}

TEST_P(Narrow, RandomBatchesAreRight) {
  for_each_type([&](auto zero) {
    for (int trial = 0; trial < 20; ++trial) {
      auto const batch = random_batch<decltype(zero)>(random_, 50, 30);
      ASSERT_EQ(batch.find_fault(result_of(batch, 1 + trial % 4)), "");
    }
  });
}

TEST_P(Narrow, InterleavedBatchesAreRight) {
  constexpr Arrangement interleaved{true};
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    for (Op const op : {Op::gemm, Op::aat})
      for (Arrangement const factors : {interleaved, Arrangement{}}) {
        Call<T> const call = make_call<T>({op, 7, op == Op::aat ? 7 : 5, 9}, random_);
        auto const batch = batch_like(call, 131, random_, factors, factors, interleaved);
        EXPECT_EQ(batch.find_fault(result_of(batch, 3)), "");
      }
  });
}

TEST_P(Narrow, AatIsSymmetricBitForBitOnSeveralWorkers) {
  for_each_type([&](auto zero) {
    for (int const beta : {0, 3}) {
      auto call = make_call<decltype(zero)>({Op::aat, 259, 259, 135}, random_);
      call.alpha = 7;
      call.beta = beta;
      call.c.fill(5);
      auto const c = result_of(call, 3);
      ASSERT_EQ(find_fault(call, c), "");
      for (Index i = 0; i < c.rows(); ++i)
        for (Index j = 0; j < i; ++j)
          ASSERT_EQ(c(i, j), c(j, i)) << i << ", " << j;
    }
  });
}

TEST_P(Narrow, AMatrixHasTheSameBitsAnywhereInABatch) {
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> const call = make_call<T>({Op::gemm, 37, 45, 70}, random_);
    BatchedCall<T> const batch(std::vector<Call<T>>(41, call), {}, {}, {});
    auto const c = result_of(batch, 3);
    for (Index matrix = 1; matrix < 41; ++matrix)
      ASSERT_TRUE(same_bits(batch.result(c, matrix), batch.result(c, 0))) << matrix;
  });
}

TEST_P(Narrow, ALongKIsRightAndAnEngineSplitsIt) {
  for_each_type([&](auto zero) {
    for (Op const op : {Op::gemm, Op::aat}) {
      auto call = make_call<decltype(zero)>({op, 33, 35, 6203}, random_);
      call.beta = 2;
      call.c.fill(1);
      auto c = call.c;
      Plan const plan = run(call.writing_to(c), 3);
      EXPECT_EQ(find_fault(call, c), "");
      EXPECT_TRUE(plan.splits == 3 || !GetParam().engine()) << plan.splits;
    }
  });
}

TEST_P(Narrow, NothingIsTouchedPastTheEnd) {
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    for (Index const n : {1, 15, 17, 33, 67})
      for (bool const by_rows : {true, false}) {
        Fenced<T> const a(n * n);
        Fenced<OutputOf<T>> const c(n * n);
        detail::MatrixRef<T const> const ones{a.begin(), n, n, by_rows ? n : 1, by_rows ? 1 : n};
        run<T>({1, ones, ones, 1, {c.begin(), n, n, n, 1}}, 1);
        EXPECT_EQ(std::count(c.begin(), c.end(), n + 1), n * n);
      }
  });
}

TEST_P(Narrow, IntegersAreExactAtTheLimitsOfEveryLimb) {
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>)
      for (int a_bits = 8; a_bits <= 8 * int{sizeof(T)}; a_bits += 8)
        for (int b_bits = 8; b_bits <= 8 * int{sizeof(T)}; b_bits += 8) {
          auto const extreme = [&](int bits) {
            Word const limit = 1U << (bits - 1);
            return static_cast<T>(std::array{-limit, limit - 1, ~0U, limit / 2}[random_() % 4]);
          };
          Call<T> call = make_call<T>({Op::gemm, 35, 70, 130}, random_);
          call.a.generate([&] { return extreme(a_bits); });
          call.b.generate([&] { return extreme(b_bits); });
          EXPECT_EQ(find_fault(call, result_of(call)), "") << a_bits << " by " << b_bits << " bits";
        }
  });
}

TEST_P(Narrow, EveryFiniteValueTimesTheIdentityIsItself) {
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    if constexpr (!std::is_integral_v<T>)
      for (bool const on_the_left : {true, false}) {
        constexpr Index side = 256;
        Call<T> call = make_call<T>({Op::gemm, side, side, side}, random_);
        Matrix<T> &values = on_the_left ? call.a : call.b;
        Matrix<T> &identity = on_the_left ? call.b : call.a;
        values.generate([bits = std::uint16_t{0}]() mutable {
          T const value = detail::bit_cast<T>(bits++);
          return std::isfinite(value) ? value : T(0);
        });
        identity.fill(0);
        for (Index i = 0; i < side; ++i)
          identity(i, i) = 1;
        Matrix<float> const c = result_of(call);
        for (Index i = 0; i < side; ++i)
          for (Index j = 0; j < side; ++j)
            ASSERT_EQ(c(i, j), float{values(i, j)}) << i << ", " << j;
      }
  });
}

/// x·x − y·z is the least that normal products can cancel to. It is subnormal from 2⁻⁵⁷ down.
TEST_P(Narrow, ASubnormalSumIsKept) {
  if (!takes<bfloat16>())
    GTEST_SKIP() << GetParam() << " has no bf16";
  for (int const exponent : {-55, -56, -57, -60}) {
    Call<bfloat16> call = make_call<bfloat16>({Op::gemm, 1, 1, 2}, random_);
    call.a(0, 0) = call.b(0, 0) = std::ldexp(1 + 0x1p-7F, exponent);
    call.a(0, 1) = std::ldexp(-1.0F, exponent);
    call.b(1, 0) = std::ldexp(1 + 0x1p-6F, exponent);
    EXPECT_EQ(result_of(call)(0, 0), std::ldexp(0x1p-14F, 2 * exponent)) << exponent;
  }
}

TEST_P(Narrow, AnInfinityOrNanReachesOnlyItsOwnRowOrColumn) {
  for_each_type([&](auto zero) {
    using T = decltype(zero);
    if constexpr (!std::is_integral_v<T>)
      for (bool const transposed : {false, true}) {
        Call<T> call = make_call<T>({Op::gemm, 45, 45, 45, transposed, transposed}, random_);
        call.a(44, 44) = call.b(3, 44) = std::numeric_limits<float>::infinity();
        call.a(7, 0) = std::numeric_limits<float>::quiet_NaN();
        EXPECT_EQ(find_fault(call, result_of(call)), "");
      }
  });
}

TEST_P(Narrow, RunsOnASmallStack) {
#if defined(__SANITIZE_ADDRESS__) || !defined(__x86_64__)
  GTEST_SKIP() << "stacks must be larger under AddressSanitizer, and on some architectures";
#endif
  for_each_type([&](auto zero) {
    for (Op const op : {Op::gemm, Op::aat}) {
      auto const call = make_call<decltype(zero)>({op, 70, 70, 140, true}, random_);
      auto c = call.c;
      auto const body = [&](Index /*unused*/) { run(call.writing_to(c), 1); };
      Task task(body);
      auto const start = [](void *erased) -> void * {
        (*static_cast<Task *>(erased))(0);
        return nullptr;
      };
      pthread_attr_t attributes;
      pthread_attr_init(&attributes);
      pthread_attr_setstacksize(&attributes, 32 << 10);
      pthread_t thread;
      ASSERT_EQ(pthread_create(&thread, &attributes, start, &task), 0);
      pthread_join(thread, nullptr);
      pthread_attr_destroy(&attributes);
      EXPECT_EQ(find_fault(call, c), "");
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Subjects, Narrow, testing::ValuesIn(subjects()),
                         testing::PrintToStringParamName());

/// The path of a product, or "none" if it is left to the ordinary drivers.
template <class T>
std::string_view path_of(Engines const &engines, Index m, Index n, Index k) {
  Random random(1);
  Call<T> call = make_call<T>({Op::gemm, m, n, k}, random);
  std::optional<Plan> const plan = multiply_narrow({choose_isa("generic"), tiny_caches, engines},
                                                   ThreadTeam(1), call.writing_to(call.c));
  return plan ? plan->path : "none";
}

TEST(EngineChoice, FollowsTheTypeAndTheShape) {
  Engines const both{{&modelled_amx, &modelled_vnni}};
  EXPECT_EQ(path_of<scalars::i8>(both, 128, 128, 128), "amx");
  EXPECT_EQ(path_of<scalars::bf16>(both, 128, 128, 128), "amx");
  EXPECT_EQ(path_of<scalars::i32>(both, 128, 128, 128), "amx");
  EXPECT_EQ(path_of<scalars::f16>(both, 128, 128, 128), "generic");
  EXPECT_EQ(path_of<scalars::i8>(both, 1, 1, 999), "generic");
  EXPECT_EQ(path_of<scalars::i32>(both, 999, 8, 8), "none");
}

TEST(EngineChoice, ARefusedEngineGivesWayToTheNext) {
  Engine refused = modelled_amx;
  refused.is_permitted = [] { return false; };
  for (bool const forced : {false, true}) {
    Engines const engines{{&refused, &modelled_vnni}, forced};
    EXPECT_EQ(path_of<scalars::i8>(engines, 128, 128, 128), "vnni");
    EXPECT_EQ(path_of<scalars::bf16>(engines, 128, 128, 128), "generic");
    EXPECT_EQ(path_of<scalars::i32>(engines, 128, 128, 128), "none");
  }
}

TEST(EngineChoice, PermissionIsAskedOnlyForAProductThatNeedsIt) {
  static int requests = 0;
  Engine counting = modelled_amx;
  counting.is_permitted = [] { return ++requests > 0; };
  requests = 0;
  path_of<scalars::f16>({{&counting}}, 64, 64, 64);
  path_of<scalars::i32>({{&counting}}, 8, 8, 8);
  EXPECT_EQ(requests, 0);
  path_of<scalars::i8>({{&counting}}, 64, 64, 64);
  EXPECT_EQ(requests, 1);
}

} // namespace
} // namespace tilemul::test
