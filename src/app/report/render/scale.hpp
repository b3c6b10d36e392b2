#pragma once

#include <app/report/render/chart.hpp>

namespace tilemul::app {

/// Maps values to pixels, over a range that it widens to round numbers.
class Scale {
public:
  /// `values` is not empty, and positive for a logarithmic axis. A linear one starts at 0.
  Scale(Axis const &axis, std::vector<double> values, double first_pixel, double last_pixel);

  double operator()(double value) const;
  std::vector<double> const &ticks() const { return ticks_; }

private:
  void tick_counts(std::vector<double> const &sorted);
  void tick_powers();
  void tick_evenly();

  bool logarithmic_;
  double first_pixel_;
  double last_pixel_;
  double least_;
  double most_;
  std::vector<double> ticks_;
};

/// Such as "0.05" or "20,000".
std::string tick_label(double value);

} // namespace tilemul::app
