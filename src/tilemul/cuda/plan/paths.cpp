#include <tilemul/cuda/plan/paths.hpp>

#include <algorithm>

namespace tilemul::detail::cuda {
namespace {

namespace wg = wgmma_geometry;

std::optional<CostModel> model_mma(Request const &request, Device const &device, Speed const &speed,
                                   MmaGeometry const &geometry, int sum_bytes) {
  int const resident =
      std::min(geometry.resident, static_cast<int>(device.shared_memory / geometry.shared_bytes()));
  if (resident == 0)
    return std::nullopt;
  // The calibration is Hopper's. Other generations have about half its peak in a cycle.
  double const generation = hopper.contains(device.capability) ? 1 : 0.5;
  double const rate = speed.rate * generation * (request.wide_copies ? 1 : speed.unaligned);
  return CostModel{geometry.depth(), device.multiprocessors, resident, rate, sum_bytes};
}

std::optional<CostModel> model_wgmma(Request const &request, Device const &device,
                                     Speed const &speed, Calibration const &calibration,
                                     wg::Packing packing, int input_sweeps, int extra_launches) {
  if (request.matrices > 1) // the packing is written for one product
    return std::nullopt;
  int const parts = signature(request.type).parts();
  CostModel model{packing.depth, device.multiprocessors / wg::cluster_size, /*resident=*/1,
                  speed.rate * wg::cluster_size, /*partial_sum_bytes=*/4 * parts};
  model.packed_bytes = packing.bytes(parts * request.m, request.k) +
                       (request.is_aat ? 0 : packing.bytes(parts * request.n, request.k));
  double const traffic =
      input_sweeps * request.input_bytes() + static_cast<double>(model.packed_bytes);
  model.packing_seconds = extra_launches * calibration.launch_seconds +
                          traffic / (calibration.packing_efficiency * device.bandwidth);
  return model;
}

} // namespace

bool has_fast_dmma(ScalarType type, Device const &device) {
  // After Hopper, ordinary f32 is twice as fast as the FP64 tensor cores.
  bool const is_single = signature(type).roundoff == SignatureOf<float>::roundoff;
  return device.has_fast_f64 && !(is_single && device.capability > hopper.newest);
}

std::optional<CostModel> model_dmma(Request const &request, Device const &device,
                                    Speed const &speed, Calibration const & /*calibration*/) {
  Signature const &type = signature(request.type);
  // Where the FP64 tensor cores are slow, they still serve as the fallback of split.
  if (!has_fast_dmma(request.type, device) && !request.is_fallback)
    return std::nullopt;
  std::optional<CostModel> model = model_mma(
      request, device, speed, dmma_geometry(speed.tile, type), type.parts() * int{sizeof(double)});
  if (model)
    model->last_depth = 4;
  if (model && dmma_geometry(speed.tile, type).skips_halves) {
    constexpr double saving = 0.55; // of the time for those products: the copies remain
    auto const computed = [&](Index side) {
      return static_cast<double>(round_up(side, speed.tile / 2)) /
             static_cast<double>(round_up(side, speed.tile));
    };
    model->rate /= 1 - saving * std::min(1 - computed(request.m) * computed(request.n), 0.5);
  }
  // In the smallest tiles, a warp has no patch that lies wholly above the diagonal.
  if (model && speed.tile > 48)
    model->diagonal_saving = speed.tile == 96 ? 1.0 / 6 : 0.25;
  return model;
}

std::optional<CostModel> model_imma(Request const &request, Device const &device,
                                    Speed const &speed, Calibration const & /*calibration*/) {
  return model_mma(request, device, speed, imma_geometry(speed.tile), sizeof(std::uint32_t));
}

std::optional<CostModel> model_limbs(Request const &request, Device const &device,
                                     Speed const &speed, Calibration const &calibration) {
  return model_wgmma(request, device, speed, calibration, wg::limbs_packing, /*input_sweeps=*/1,
                     /*extra_launches=*/2);
}

std::optional<CostModel> model_split(Request const &request, Device const &device,
                                     Speed const &speed, Calibration const &calibration) {
  return model_wgmma(request, device, speed, calibration, wg::split_packing, /*input_sweeps=*/2,
                     /*extra_launches=*/5);
}

} // namespace tilemul::detail::cuda
