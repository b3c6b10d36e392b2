#include <tilemul/cuda/plan/paths.hpp>

#include <tilemul/core/tile_grid.hpp>
#include <tilemul/cuda/wgmma/moduli.hpp>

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
  bool const is_aligned = request.wide_copies || signature(request.type).is_narrow(); // by a copy
  double const rate = speed.rate * generation * (is_aligned ? 1 : speed.unaligned);
  return CostModel{geometry.depth(), device.multiprocessors, resident, rate, sum_bytes};
}

std::size_t share_of_inputs(Path path, Request const &request) {
  return static_cast<std::size_t>(row(path).workspace_share * request.input_bytes());
}

/// The packed rows, padding included, if each row of a matrix gives `rows_per_value` of them.
Index packed_rows(Request const &request, int rows_per_value) {
  return round_up(rows_per_value * request.m, wg::edge) +
         (request.is_aat ? 0 : round_up(rows_per_value * request.n, wg::edge));
}

std::size_t guard_bytes(Request const &request, int rows_per_value) {
  return packed_rows(request, rows_per_value) *
         (ceil_div(request.k, wg::packed_depth) * guard_bytes_per_segment + guard_bytes_per_row);
}

std::size_t packed_residues_bytes(Request const &request) {
  int const parts = signature(request.type).parts();
  return wg::residues_packing.bytes(parts * packed_rows(request, 1), request.k) +
         guard_bytes(request, 1);
}

Index tile_residues_bytes(Request const &request) {
  return Index{signature(request.type).parts()} * wg::residues_packing.value_bytes * wg::edge *
         wg::edge;
}

std::optional<CostModel> model_wgmma(Request const &request, Device const &device,
                                     Speed const &speed, Calibration const &calibration,
                                     wg::Packing packing, int input_sweeps, int extra_launches) {
  if (request.matrices > 1) // the packing is written for one product
    return std::nullopt;
  int const parts = signature(request.type).parts();
  CostModel model{packing.depth, device.multiprocessors / wg::cluster_size, /*resident=*/1,
                  speed.rate * wg::cluster_size, /*partial_sum_bytes=*/4 * parts};
  model.packed_bytes = packing.bytes(packed_rows(request, parts), request.k);
  double const traffic =
      input_sweeps * request.input_bytes() + static_cast<double>(model.packed_bytes);
  model.packing_seconds = extra_launches * calibration.launch_seconds +
                          traffic / (calibration.packing_efficiency * device.bandwidth);
  return model;
}

/// Adds the copies of the narrow operands that a kernel cannot read in place.
void add_aligned_copies(CostModel &model, Request const &request, Device const &device,
                        Calibration const &calibration, bool takes_mn_major) {
  Index const line_bytes = aligned_line_bytes(request.k, signature(request.type).input_bytes);
  auto const add = [&](Major major, bool is_shared, Index rows) {
    if (is_read_in_place(major, takes_mn_major))
      return;
    Index const bytes = (is_shared ? 1 : request.matrices) * rows * line_bytes;
    model.packed_bytes += bytes;
    constexpr int launches = 3; // with the allocation, which a small product waits for
    model.packing_seconds += launches * calibration.launch_seconds +
                             2.0 * bytes / (calibration.packing_efficiency * device.bandwidth);
  };
  add(request.a_major, request.shares_a, request.m);
  if (!request.is_aat)
    add(request.b_major, request.shares_b, request.n);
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
  // On the diagonal, tiles of 64 and 128 skip a quarter of their products, 96 a sixth, and smaller
  // ones none. With real values, loads then limit the tile of 64, which saves only about a sixth.
  if (model && speed.tile > 48)
    model->diagonal_saving = speed.tile == 128 || type.is_complex ? 0.25 : 1.0 / 6;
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
  std::optional<CostModel> model =
      model_wgmma(request, device, speed, calibration, wg::split_packing, /*input_sweeps=*/2,
                  /*extra_launches=*/9);
  if (model)
    model->packed_bytes += guard_bytes(request, signature(request.type).parts());
  return model;
}

std::optional<CostModel> model_narrow_mma(Request const &request, Device const &device,
                                          Speed const &speed, Calibration const &calibration) {
  Signature const &type = signature(request.type);
  std::optional<CostModel> model = model_mma(
      request, device, speed, narrow_mma_geometry(speed.tile, type.input_bytes), type.output_bytes);
  if (model)
    add_aligned_copies(*model, request, device, calibration, /*takes_mn_major=*/false);
  return model;
}

std::optional<CostModel> model_narrow_wgmma(Request const &request, Device const &device,
                                            Speed const &speed, Calibration const &calibration) {
  // The coordinates of a tensor map have 32 bits.
  if (std::max({request.m, request.n, request.k}) > std::numeric_limits<int>::max() - wg::edge)
    return std::nullopt;
  Signature const &type = signature(request.type);
  CostModel model{wg::slab_row_bytes / type.input_bytes, device.multiprocessors / wg::cluster_size,
                  /*resident=*/1, speed.rate * wg::cluster_size, type.output_bytes};
  add_aligned_copies(model, request, device, calibration, wg::takes_mn_major(type.input_bytes));
  return model;
}

Index residue_panel_tiles(Request const &request, Device const &device) {
  constexpr Index most_waves = 8; // which make the cost of a launch negligible
  Index const clusters = device.multiprocessors / wg::cluster_size;
  Index const spare = static_cast<Index>(share_of_inputs(Path::residues, request)) -
                      static_cast<Index>(packed_residues_bytes(request));
  Index const fitting =
      std::clamp<Index>(spare / tile_residues_bytes(request), 1, most_waves * clusters);
  Index const tiles = TileGrid(request.m, request.n, wg::edge, request.has_symmetry).count();
  // With a multiple of the clusters, no cluster idles at the end of a panel.
  return tiles <= fitting ? tiles : fitting < clusters ? fitting : fitting / clusters * clusters;
}

std::optional<CostModel> model_residues(Request const &request, Device const &device,
                                        Speed const &speed, Calibration const &calibration) {
  // From about half of this on, the error bound is better than that of an ordinary sum.
  constexpr Index shortest_k = 128;
  Index const tiles = TileGrid(request.m, request.n, wg::edge, request.has_symmetry).count();
  Index const panel_tiles = residue_panel_tiles(request, device);
  auto const panels = static_cast<int>(std::min<Index>(ceil_div(tiles, panel_tiles), 1 << 20));
  std::optional<CostModel> model =
      model_wgmma(request, device, speed, calibration, wg::residues_packing,
                  /*input_sweeps=*/2, /*extra_launches=*/8 + 8 * panels);
  if (!model || request.k < shortest_k)
    return std::nullopt;
  model->planes = signature(request.type).is_complex ? Moduli<scalars::cf64>::planes(0)
                                                     : Moduli<double>::planes(0);
  model->packed_bytes = packed_residues_bytes(request) + panel_tiles * tile_residues_bytes(request);
  // The reconstruction reads the residues and writes C.
  double const traffic =
      1.0 * tiles * wg::edge * wg::edge * (model->planes + signature(request.type).output_bytes);
  model->packing_seconds += traffic / (calibration.packing_efficiency * device.bandwidth);
  return model;
}

std::size_t workspace_limit(Path path, Request const &request) {
  constexpr std::size_t allowance = std::size_t{16} << 20; // for the padding of small products
  return share_of_inputs(path, request) + allowance;
}

} // namespace tilemul::detail::cuda
