#include <app/validation/spot_checks.hpp>

#include <algorithm>

namespace tilemul::app {
namespace {

template <class T>
SpotCheck<T> dot_product(Input const &input, Generators const &of_batch, Index matrix, Index i,
                         Index j) {
  Generators const generators = of_batch.of_matrix(matrix);
  SpotCheck<T> spot{matrix, i, j, 0, 0};
  using Sum = decltype(spot.value);
  for (Index p = 0; p < input.shape.k; ++p) {
    T const right = input.op != Op::gemm
                        ? conjugate_if(input.op == Op::aah, generators.a.at<T>(j, p))
                        : generators.b.at<T>(p, j);
    Sum const term = Sum(generators.a.at<T>(i, p)) * Sum(right);
    spot.value += term;
    spot.magnitude += static_cast<double>(one_norm(term));
  }
  Sum const scaled_c = Sum(scalar_as<T>(input.beta)) * Sum(generators.c.at<T>(i, j));
  spot.value = Sum(scalar_as<T>(input.alpha)) * spot.value + scaled_c;
  spot.magnitude =
      std::fabs(input.alpha) * spot.magnitude + static_cast<double>(one_norm(scaled_c));
  return spot;
}

} // namespace

template <class T>
Spots<T> choose_spots(Input const &input, Generators const &generators) {
  constexpr Index corners = 4;
  constexpr Index most_spots = 64;
  constexpr Index most_terms = 8'000'000;
  auto const [m, n, k] = input.shape;
  Index const count = input.matrices();
  Spots<T> spots;
  for (Index at = 0; at < std::clamp(most_terms / k, corners, most_spots); ++at) {
    std::uint64_t const bits = scramble(~generators.a.key + at);
    Index const i = at < corners ? at / 2 * (m - 1) : Index(bits >> 32) % m;
    Index const j = at < corners ? at % 2 * (n - 1) : Index(bits & 0xffffffff) % n;
    Index const matrix = at < corners ? at / 2 * (count - 1) : Index(scramble(bits) >> 1) % count;
    spots.push_back(dot_product<T>(input, generators, matrix, i, j));
  }
  return spots;
}

#define TILEMUL_INSTANTIATE(T) template Spots<T> choose_spots(Input const &, Generators const &);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app
