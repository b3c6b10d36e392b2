#include <app/validation/spot_checks.hpp>

#include <algorithm>

namespace tilemul::app {
namespace {

template <class T>
Spot<T> dot_product(Input const &input, Factors const &factors, Index i, Index j) {
  Spot<T> spot{i, j, 0, 0};
  using Sum = decltype(spot.value);
  for (Index p = 0; p < input.shape.k; ++p) {
    T const right = input.op == Op::aat ? factors.a.at<T>(j, p) : factors.b.at<T>(p, j);
    Sum const term = Sum(factors.a.at<T>(i, p)) * Sum(right);
    spot.value += term;
    spot.magnitude += std::fabs(static_cast<double>(term));
  }
  return spot;
}

} // namespace

template <class T>
std::vector<Spot<T>> choose_spots(Input const &input, Factors const &factors) {
  constexpr Index corners = 4;
  constexpr Index most_spots = 64;
  constexpr Index most_terms = 8'000'000;
  auto const [m, n, k] = input.shape;
  std::vector<Spot<T>> spots;
  for (Index at = 0; at < std::clamp(most_terms / k, corners, most_spots); ++at) {
    std::uint64_t const bits = scramble(~factors.a.key + at);
    Index const i = at < corners ? at / 2 * (m - 1) : Index(bits >> 32) % m;
    Index const j = at < corners ? at % 2 * (n - 1) : Index(bits & 0xffffffff) % n;
    spots.push_back(dot_product<T>(input, factors, i, j));
  }
  return spots;
}

template std::vector<Spot<float>> choose_spots(Input const &, Factors const &);
template std::vector<Spot<double>> choose_spots(Input const &, Factors const &);
template std::vector<Spot<std::uint32_t>> choose_spots(Input const &, Factors const &);

} // namespace tilemul::app
