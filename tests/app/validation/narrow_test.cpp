// The limit for 16-bit inputs: it must pass the sums of tensor cores, and still catch faults.

#include <app/product/multiplier.hpp>
#include <app/validation/trial.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace tilemul::app {
namespace {

using Terms = std::vector<double>;

/// Drops what is below the first `digits` bits of `leader`.
double truncated(double value, double leader, int digits) {
  double const last_bit = leader == 0 ? 1 : std::ldexp(1, std::ilogb(leader) + 1 - digits);
  return std::trunc(value / last_bit) * last_bit;
}

/// Adds as tensor cores are reported to. They align a group of terms and the sum so far to the
/// largest of them, with a few extra bits, and truncate each. Then they truncate the new sum.
struct TensorCore {
  std::size_t group;
  int extra_bits;

  double operator()(Terms const &terms) const {
    double sum = 0;
    for (std::size_t first = 0; first < terms.size(); first += group) {
      std::size_t const end = std::min(first + group, terms.size());
      double largest = std::fabs(sum);
      for (std::size_t p = first; p < end; ++p)
        largest = std::max(largest, std::fabs(terms[p]));
      sum = truncated(sum, largest, 24 + extra_bits);
      for (std::size_t p = first; p < end; ++p)
        sum += truncated(terms[p], largest, 24 + extra_bits);
      sum = truncated(sum, sum, 24);
    }
    return sum;
  }
};

constexpr TensorCore volta{4, 0};
constexpr TensorCore ampere{8, 1};
constexpr TensorCore hopper{16, 2};

/// The mildest sum in 16 bits: in f16, and rounded only once for 16 terms.
double sum_in_f16(Terms const &terms) {
  double sum = 0;
  for (std::size_t p = 0; p < terms.size(); ++p) {
    sum += terms[p];
    if (p % 16 == 15 || p + 1 == terms.size())
      sum = half(static_cast<float>(sum));
  }
  return sum;
}

/// The verdict on a 3 × 3 product whose entries `add` has summed.
template <class Add>
Verdict verdict_on(Input const &input, Add const &add) {
  Generators const generators(input, 7);
  Generator const &a = generators.a;
  std::vector<float> c(9);
  BatchRef<float> const product = row_major(c.data(), 3, 3);
  assign_on_host(product, [&](Index /*matrix*/, Index i, Index j) {
    Terms terms(input.shape.k);
    for (Index p = 0; p < input.shape.k; ++p)
      terms[p] = a.at<double>(i, p) *
                 (input.op == Op::gemm ? generators.b.at<double>(p, j) : a.at<double>(j, p));
    return static_cast<float>(add(terms));
  });
  Backend &host = ready(test::built_backends().back());
  return Reference<float>(host, input, generators).judge(host, product.as_const());
}

class SixteenBits : public testing::TestWithParam<Index> {
protected:
  std::vector<Input> inputs() const {
    std::vector<Input> all;
    for (ScalarType const type : {ScalarType::f16, ScalarType::bf16})
      for (Op const op : {Op::gemm, Op::aat})
        all.push_back({op, type, Init::random, {3, 3, k}});
    return all;
  }

  void expect_caught(Verdict const &verdict) const {
    constexpr Index surely_wrong = 20'000; // beyond it, the verdict may be inconclusive
    EXPECT_TRUE(verdict.status == Status::wrong || (k > surely_wrong && !verdict.reason.empty()));
  }

  Index k = GetParam();
};

TEST_P(SixteenBits, PassTheSumsOfTensorCores) {
  for (Input const &input : inputs())
    for (TensorCore const &core : {volta, ampere, hopper}) {
      Verdict const verdict = verdict_on(input, core);
      EXPECT_EQ(verdict.status, Status::ok) << core.group << ": " << verdict.reason;
    }
}

TEST_P(SixteenBits, CatchADroppedTerm) {
  for (Input const &input : inputs())
    expect_caught(verdict_on(input, [](Terms terms) {
      terms.pop_back();
      return hopper(terms);
    }));
}

TEST_P(SixteenBits, CatchASumKeptIn16Bits) {
  for (Input const &input : inputs())
    EXPECT_EQ(verdict_on(input, sum_in_f16).status, Status::wrong);
}

INSTANTIATE_TEST_SUITE_P(, SixteenBits, testing::Values(1, 17, 1000, 16'384, 200'000),
                         testing::PrintToStringParamName());

TEST(NarrowTypes, DoNotWidenTheLimitOfF32) {
  EXPECT_EQ(verdict_on({Op::aat, ScalarType::f32, Init::random, {3, 3, 16'384}}, hopper).status,
            Status::wrong);
}

TEST(NarrowTypes, HoldTheSameValuesAsTheirWidenedCopies) {
  auto const check = [](auto zero, double least, double most) {
    using T = decltype(zero);
    Generator const a = Generators({Op::gemm, type_of<T>, Init::random, {}}, 1).a;
    std::vector<double> values;
    for (Index i = 0; i < 50'000; ++i) {
      auto const wide = a.at<OutputOf<T>>(i, 0);
      ASSERT_EQ(static_cast<OutputOf<T>>(static_cast<T>(wide)), wide);
      values.push_back(static_cast<T>(wide));
    }
    EXPECT_EQ(*std::min_element(values.begin(), values.end()), least);
    EXPECT_EQ(*std::max_element(values.begin(), values.end()), most);
  };
  check(half(), -1 + 0x1p-11, 1 - 0x1p-11);
  check(bfloat16(), -1 + 0x1p-8, 1 - 0x1p-8);
  check(std::int8_t(), -128, 127);
}

TEST(NarrowTypes, ServeFilesWhereTheResultIsAsGood) {
  using io::Element;
  for (std::string const &name : backend_names()) {
    Backend &backend = ready(name);
    auto const chosen = [&](Element a, Element b, ScalarType type, Kernel kernel = Kernel::tuned) {
      product::Expression expr;
      expr.a.element = a;
      expr.b = io::Array{"", {}, b, false, {}};
      return product::Multiplier(backend, backend, {{kernel}}, false).input_type(expr, type);
    };
    using S = ScalarType;
    EXPECT_EQ(chosen(Element::i8, Element::i8, S::i32), S::i8);
    EXPECT_EQ(chosen(Element::i8, Element::u8, S::i32), S::i32);
    EXPECT_EQ(chosen(Element::i8, Element::i8, S::f64), S::f64);
    EXPECT_EQ(chosen(Element::f16, Element::f16, S::f32), backend.on_host() ? S::f16 : S::f32);
    EXPECT_EQ(chosen(Element::f16, Element::f16, S::f32, Kernel::blocked), S::f16);
    EXPECT_EQ(chosen(Element::f16, Element::f16, S::f32, Kernel::split), S::f32);
    EXPECT_EQ(chosen(Element::f32, Element::f16, S::f32), S::f32);
  }
}

} // namespace
} // namespace tilemul::app
