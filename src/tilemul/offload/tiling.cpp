#include <tilemul/offload/tiling.hpp>

#include <tilemul/cuda/plan/paths.hpp>

#include <algorithm>
#include <limits>
#include <vector>

namespace tilemul::detail::offload {
namespace {

constexpr Index slot_alignment = 128;
constexpr Index longest_edge = 65536;    // so that a line of a tile fits a staging buffer
constexpr Index streaming_slots = 3;     // one in use, one arriving, one to absorb jitter
constexpr double most_kernels = 1 << 22; // bounds the host memory of the graph

// An H100 on PCIe 5. Only the ratios matter, and they vary little between machines.
constexpr double link_bytes_per_second = 45e9;
constexpr double device_bytes_per_second = 2e12;
constexpr double operations_per_second = 55e12;
constexpr double narrow_operations_per_second = 1300e12; // for inputs of one byte
constexpr double seconds_per_task = 15e-6;
constexpr double entries_to_fill_device = 132 * 128 * 128;

/// The lengths that cut `extent` into 1, 2, 3, 4, 6, 8, 12, … nearly equal parts.
std::vector<Index> edges(Index extent, Index shortest) {
  std::vector<Index> all;
  for (Index parts = 1; all.empty() || all.back() > shortest;) {
    Index const exact = ceil_div(extent, parts);
    Index const grain = exact >= 256 ? 128 : exact >= 32 ? 16 : 1; // whole kernel tiles
    Index const edge = std::min(extent, round_up(exact, grain));
    if (edge <= longest_edge && (all.empty() || edge < all.back()))
      all.push_back(edge);
    bool const is_power_of_two = (parts & (parts - 1)) == 0;
    parts += is_power_of_two ? ceil_div(parts, 2) : parts / 3;
  }
  return all;
}

/// Tensor-core kernels may keep a padded copy of both their inputs.
std::size_t needed_bytes(Dimensions const &dims, Tiling const &tiling) {
  double const copies = std::max(9.0 / 8, dims.packing_kernel.workspace);
  std::size_t const inputs =
      slot_bytes(dims, tiling, Operand::a) + slot_bytes(dims, tiling, Operand::b);
  return tile_bytes(dims, tiling) + std::size_t(copies * double(inputs));
}

double transfer_seconds(Index rows, Index cols, Index entry_bytes) {
  return double(rows * cols * entry_bytes) / link_bytes_per_second + seconds_per_task;
}

double kernel_seconds(Dimensions const &dims, Tiling const &tiling) {
  double const entries = double(tiling.rows * tiling.cols);
  double const efficiency = entries < 0.9 * entries_to_fill_device ? 0.8 : 1;
  double const operations = 2 * entries * double(tiling.depth);
  double const rate = dims.input_bytes < dims.output_bytes
                          ? narrow_operations_per_second / double(dims.input_bytes)
                          : operations_per_second;
  double seconds = operations / (efficiency * rate);
  if (PackingKernel const &other = dims.packing_kernel; other.operations_per_second > 0) {
    double const inputs = double((tiling.rows + tiling.cols) * tiling.depth * dims.input_bytes);
    seconds = std::min(seconds, operations / other.operations_per_second +
                                    other.traffic * inputs / device_bytes_per_second);
  }
  return seconds + 2 * entries * double(dims.output_bytes) / device_bytes_per_second +
         seconds_per_task;
}

/// The longest of the paths through the graph that are likely to be critical.
double estimate_seconds(Dimensions const &dims, Tiling const &tiling) {
  Grid const grid(dims, tiling);
  double const a_tile = transfer_seconds(tiling.rows, tiling.depth, dims.input_bytes);
  double const b_tile = transfer_seconds(tiling.depth, tiling.cols, dims.input_bytes);
  double const c_tile = transfer_seconds(tiling.rows, tiling.cols, dims.output_bytes);
  double const kernel = kernel_seconds(dims, tiling);
  double const uploads = uploaded_bytes(dims, tiling) * (a_tile + b_tile) /
                         double((tiling.rows + tiling.cols) * tiling.depth * dims.input_bytes);

  // A path: some uploads, then the kernel that waits for the last of them, then all later kernels.
  auto const path = [&](double uploading, Index c_tiles_left) {
    return uploading + double((c_tiles_left - 1) * grid.depth + 1) * kernel;
  };
  auto const panels = [&](Index of_a, Index of_b) {
    return double(grid.depth) * (double(of_a) * a_tile + double(of_b) * b_tile);
  };
  double longest = a_tile + b_tile + double(grid.c_tiles * grid.depth) * kernel;
  if (dims.symmetric) {
    Index const half = grid.rows / 2;
    longest = std::max({longest, path(panels(half + 1, 0), grid.c_tiles - half * (half + 1) / 2),
                        path(uploads, holds_inputs(dims, tiling) ? grid.cols : 1)});
  } else if (holds_inputs(dims, tiling)) {
    Index const side = std::min(grid.rows, grid.cols);
    Index const half = side / 2;
    longest = std::max({longest, path(panels(half + 1, half + 1), grid.c_tiles - half * (half + 1)),
                        path(uploads, side)});
  } else {
    bool const holds_b = tiling.b_slots >= grid.cols * grid.depth && grid.rows > 1;
    longest = std::max({longest, path(panels(1, 1), grid.c_tiles),
                        path(panels(1, grid.cols), grid.c_tiles - grid.cols + 1),
                        path(uploads, holds_b ? grid.cols : 1)});
  }
  // PCIe carries both directions at once, but the same host threads stage them.
  longest = std::max(longest, uploads + double(grid.c_tiles - 1) * c_tile / 2 + kernel);
  double const allocating = double(tile_bytes(dims, tiling)) / device_bytes_per_second;
  return allocating + longest + c_tile;
}

class Search {
public:
  Search(Dimensions const &dims, std::size_t budget) : dims_(dims), budget_(budget) {}

  /// Tries A streamed, held a row of tiles at a time, or held whole; and B streamed or held.
  void try_tile(Index rows, Index cols, Index depth) {
    Grid const grid(dims_, {rows, cols, depth});
    if (double(grid.rows) * double(grid.cols) * double(grid.depth) > most_kernels)
      return;
    Index const a_tiles = grid.rows * grid.depth;
    Index const b_tiles = grid.cols * grid.depth;
    Index const c_slots = std::min<Index>(2, grid.c_tiles);
    for (Index a_slots : {streaming_slots, grid.depth + 1, a_tiles}) {
      a_slots = std::min(std::max(a_slots, streaming_slots), a_tiles);
      bool const needs_b = !dims_.symmetric || (grid.rows > 1 && a_slots < a_tiles);
      consider(
          {rows, cols, depth, a_slots, needs_b ? std::min(streaming_slots, b_tiles) : 0, c_slots});
      if (!dims_.symmetric)
        consider({rows, cols, depth, a_slots, b_tiles, c_slots});
    }
  }

  Tiling const &best() const { return best_; }

private:
  void consider(Tiling const &tiling) {
    if (needed_bytes(dims_, tiling) > budget_)
      return;
    if (double const seconds = estimate_seconds(dims_, tiling); seconds < best_seconds_) {
      best_ = tiling;
      best_seconds_ = seconds;
    }
  }

  Dimensions dims_;
  std::size_t budget_;
  Tiling best_;
  double best_seconds_ = std::numeric_limits<double>::infinity();
};

/// Spends spare memory on slots for C, so that kernels need not stall while the host is too busy
/// with uploads to download finished tiles.
Tiling with_spare_c_slots(Dimensions const &dims, Tiling tiling, std::size_t budget) {
  Grid const grid(dims, tiling);
  Index const useful = std::min(grid.c_tiles, 2 * (std::min(grid.rows, grid.cols) + 1));
  std::size_t const spare =
      (budget - needed_bytes(dims, tiling)) / slot_bytes(dims, tiling, Operand::c);
  tiling.c_slots += Index(std::min(spare, std::size_t(useful - tiling.c_slots)));
  return tiling;
}

} // namespace

PackingKernel residues_kernel() {
  constexpr double workspace = cuda::row(cuda::Path::residues).workspace_share;
  return {1.9 * operations_per_second, /*traffic=*/4, workspace};
}

std::size_t slot_bytes(Dimensions const &dims, Tiling const &tiling, Operand operand) {
  Index const rows = operand == Operand::b ? tiling.depth : tiling.rows;
  Index const cols = operand == Operand::a ? tiling.depth : tiling.cols;
  Index const bytes = entry_bytes(dims, operand);
  return round_up(padded(rows, bytes) * padded(cols, bytes) * bytes, slot_alignment);
}

std::size_t ring_bytes(Dimensions const &dims, Tiling const &tiling, Operand operand) {
  Index const slots = operand == Operand::a   ? tiling.a_slots
                      : operand == Operand::b ? tiling.b_slots
                                              : tiling.c_slots;
  return slots * slot_bytes(dims, tiling, operand);
}

std::size_t tile_bytes(Dimensions const &dims, Tiling const &tiling) {
  return ring_bytes(dims, tiling, Operand::a) + ring_bytes(dims, tiling, Operand::b) +
         ring_bytes(dims, tiling, Operand::c);
}

bool holds_inputs(Dimensions const &dims, Tiling const &tiling) {
  Grid const grid(dims, tiling);
  return tiling.a_slots >= grid.rows * grid.depth &&
         (dims.symmetric || tiling.b_slots >= grid.cols * grid.depth);
}

double uploaded_bytes(Dimensions const &dims, Tiling const &tiling) {
  Grid const grid(dims, tiling);
  double const a_bytes = double(dims.m) * double(dims.k) * double(dims.input_bytes);
  double const b_bytes = double(dims.n) * double(dims.k) * double(dims.input_bytes);
  double const tiles_in_row = double(grid.c_tiles) / double(grid.rows);
  double const a_trips = tiling.a_slots >= grid.depth ? 1 : tiles_in_row;
  if (dims.symmetric)
    return a_bytes * (holds_inputs(dims, tiling) ? 1 : a_trips + tiles_in_row - 1);
  double const b_trips = tiling.b_slots >= grid.cols * grid.depth ? 1 : double(grid.rows);
  return a_bytes * a_trips + b_bytes * b_trips;
}

Tiling choose_tiling(Dimensions const &dims, std::size_t budget) {
  // Small tiles are many to try, and never win where large ones fit.
  for (Index const shortest : {512, 64, 1}) {
    Search search(dims, budget);
    std::vector<Index> const widths = edges(dims.n, shortest);
    std::vector<Index> const depths = edges(dims.k, shortest);
    for (Index const rows : edges(dims.m, shortest))
      for (Index const cols : widths)
        if (!dims.symmetric || rows == cols)
          for (Index const depth : depths)
            search.try_tile(rows, cols, depth);
    if (search.best().rows > 0)
      return with_spare_c_slots(dims, search.best(), budget);
  }
  return {};
}

std::string to_string(Tiling const &tiling) {
  using std::to_string;
  return "tiles " + to_string(tiling.rows) + "x" + to_string(tiling.cols) + "x" +
         to_string(tiling.depth) + ", slots " + to_string(tiling.a_slots) + "+" +
         to_string(tiling.b_slots) + "+" + to_string(tiling.c_slots);
}

} // namespace tilemul::detail::offload
