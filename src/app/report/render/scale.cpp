#include <app/report/render/scale.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tilemul::app {

Scale::Scale(Axis const &axis, std::vector<double> values, double first_pixel, double last_pixel)
    : logarithmic_(axis.logarithmic), first_pixel_(first_pixel), last_pixel_(last_pixel) {
  constexpr double extreme = 1e30; // beyond any measurement, and far from overflow
  std::sort(values.begin(), values.end());
  least_ = logarithmic_ ? std::clamp(values.front(), 1 / extreme, extreme) : 0;
  most_ = std::clamp(values.back(), 1 / extreme, extreme);
  if (axis.of_counts)
    tick_counts(values);
  else if (logarithmic_)
    tick_powers();
  else
    tick_evenly();
}

double Scale::operator()(double value) const {
  double const fraction =
      logarithmic_ ? std::log(value / least_) / std::log(most_ / least_) : value / most_;
  return first_pixel_ + std::clamp(fraction, 0.0, 1.0) * (last_pixel_ - first_pixel_);
}

void Scale::tick_counts(std::vector<double> const &sorted) {
  constexpr double label_room = 44;
  double const margin = std::max(1.05, std::pow(most_ / least_, 0.03));
  least_ /= margin;
  most_ *= margin;
  for (double const value : sorted)
    if (ticks_.empty() || (*this)(value) - (*this)(ticks_.back()) >= label_room)
      ticks_.push_back(value);
}

void Scale::tick_powers() {
  double const decades = std::log10(most_ / least_);
  std::vector<double> const mantissas =
      decades < 2.5 ? std::vector<double>{1, 2, 5} : std::vector<double>{1};
  int const stride = 1 + static_cast<int>(decades / 8);
  for (int power = static_cast<int>(std::floor(std::log10(least_)));; power += stride)
    for (double const mantissa : mantissas) {
      double const tick = mantissa * std::pow(10, power);
      if (tick <= least_)
        ticks_.clear();
      ticks_.push_back(tick);
      if (tick >= most_ && ticks_.size() > 1) {
        least_ = ticks_.front();
        most_ = tick;
        return;
      }
    }
}

void Scale::tick_evenly() {
  constexpr int most_steps = 5;
  double step = std::pow(10, std::floor(std::log10(most_ / most_steps)));
  for (double const factor : {2.0, 2.5, 2.0})
    if (most_ > step * most_steps * (1 + 1e-9))
      step *= factor;
  for (int at = 0; ticks_.empty() || ticks_.back() < most_ * (1 - 1e-9); ++at)
    ticks_.push_back(at * step);
  most_ = ticks_.back();
}

std::string tick_label(double value) {
  if (value < 10'000 || value >= 1e9)
    return fmt::format("{:g}", value);
  std::string digits = fmt::format("{:.0f}", value);
  for (std::size_t end = digits.size(); end > 3; end -= 3)
    digits.insert(end - 3, ",");
  return digits;
}

} // namespace tilemul::app
