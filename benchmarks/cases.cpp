#include "cases.hpp"

#include <tilemul/core/kernels.hpp>
#include <tilemul/portable/blocked/tilings.hpp>

#include <cmath>
#include <random>

namespace tilemul::bench {
namespace {

constexpr ScalarType f32 = ScalarType::f32;
constexpr ScalarType f64 = ScalarType::f64;
constexpr ScalarType i32 = ScalarType::i32;
constexpr std::array floats{f32, f64};
constexpr std::array odd_layouts{Layout::mixed, Layout::strided};

Size cube(Index n) { return {n, n, n}; }

Case gemm(char const *group, Kernel kernel, ScalarType type, Size size,
          Layout layout = Layout::row) {
  return {group, Op::gemm, {kernel}, type, size, {Peer::kokkosblas}, layout};
}

Case aat(char const *group, Kernel kernel, ScalarType type, Size size, std::vector<Peer> peers) {
  return {group, Op::aat, {kernel}, type, size, std::move(peers)};
}

/// Every row of the table of kernels that runs on such a device, on both operations.
void add_every_kernel(std::vector<Case> &cases, Index n, int capability) {
  for (detail::KernelRow const &row : detail::kernel_table)
    if (row.serves(detail::ScalarType::f32, capability)) {
      cases.push_back(gemm("kernels", row.kernel, f32, cube(n)));
      cases.push_back(aat("kernels", row.kernel, f32, cube(n), {Peer::kokkosblas}));
    }
}

void add_portable(std::vector<Case> &cases) {
  cases.push_back(gemm("portable", Kernel::naive, f32, cube(4096)));
  cases.push_back(gemm("portable", Kernel::tiled, f32, cube(4096)));
  cases.push_back(aat("portable", Kernel::tiled, f32, cube(2048), {Peer::own_naive}));
  cases.push_back(aat("portable", Kernel::blocked, f32, cube(2048), {Peer::own_gemm}));
  cases.push_back(gemm("portable", Kernel::blocked, f32, cube(8192)));
  cases.push_back(gemm("portable", Kernel::blocked, f64, cube(4096)));
  cases.push_back(gemm("portable", Kernel::blocked, i32, cube(4096)));
  for (ScalarType const type : floats)
    cases.push_back(gemm("portable", Kernel::blocked, type, cube(4096), Layout::mixed));
  for (Layout const layout : {Layout::row, Layout::col, Layout::mixed, Layout::strided})
    for (Trans const trans : {Trans::nn, Trans::nt, Trans::tn, Trans::tt})
      cases.push_back(
          {"layouts", Op::gemm, {Kernel::blocked}, f32, cube(4096), {Peer::vendor}, layout, trans});
  for (detail::blocked::Tiling const &tiling : detail::blocked::tilings) {
    if (!is_compiled(tiling, /*on_host=*/false, signature(f32)))
      continue;
    cases.push_back(gemm("blocks", Kernel::blocked, f32, cube(4096)));
    cases.back().options = {Kernel::blocked, Fill::full, tiling.tile, tiling.rows, tiling.cols};
  }
}

void add_large(std::vector<Case> &cases) {
  for (Index const n : {4096, 8192}) {
    cases.push_back(gemm("large", Kernel::split, f32, cube(n)));
    cases.push_back(aat("large", Kernel::split, f32, cube(n), {Peer::syrk}));
    for (ScalarType const type : floats) {
      cases.push_back(gemm("large", Kernel::tuned, type, cube(n)));
      cases.push_back(aat("large", Kernel::tuned, type, cube(n), {Peer::syrk}));
    }
    cases.push_back(gemm("large", Kernel::tuned, i32, cube(n)));
  }
  for (int const bits : {16, 8}) {
    cases.push_back(gemm("large", Kernel::tuned, i32, cube(8192)));
    cases.back().integer_bits = bits;
  }
  for (ScalarType const type : floats) {
    cases.push_back(gemm("large", Kernel::tuned, type, cube(4095)));
    for (Layout const layout : odd_layouts)
      cases.push_back(gemm("large", Kernel::tuned, type, cube(4096), layout));
  }
}

void add_split(std::vector<Case> &cases) {
  for (Index const n : {3072, 4096, 8192, 16384})
    cases.push_back(gemm("split", Kernel::split, f64, cube(n)));
  cases.push_back(aat("split", Kernel::split, f64, cube(8192), {Peer::syrk}));
  for (ScalarType const type : floats)
    for (Data const data : {Data::log_normal, Data::triangular, Data::opposed})
      cases.push_back({"split",
                       Op::gemm,
                       {Kernel::split},
                       type,
                       cube(4096),
                       {Peer::kokkosblas, Peer::own_tuned},
                       Layout::row,
                       Trans::nn,
                       32,
                       data});
}

void add_narrow(std::vector<Case> &cases) {
  for (ScalarType const type : {ScalarType::f16, ScalarType::bf16})
    for (Index const n : {1024, 2048, 4095, 4096, 8192})
      cases.push_back(gemm("narrow", Kernel::tuned, type, cube(n)));
  cases.push_back(aat("narrow", Kernel::tuned, ScalarType::f16, cube(8192), {Peer::kokkosblas}));
  auto const add_i8 = [&](Layout layout, Trans trans) {
    cases.push_back(
        {"narrow", Op::gemm, {}, ScalarType::i8, cube(8192), {Peer::vendor}, layout, trans});
  };
  for (Trans const trans : {Trans::nn, Trans::nt, Trans::tn, Trans::tt})
    add_i8(Layout::row, trans);
  add_i8(Layout::col, Trans::nn);
  for (Layout const layout : odd_layouts)
    add_i8(layout, Trans::nn);
}

// Sides from 16 to 6000: half of the shapes uniform in them, half in their logarithms.
void add_random(std::vector<Case> &cases, char const *group, ScalarType type) {
  std::mt19937 random(1);
  for (int shape = 0; shape < 30; ++shape) {
    auto const side = [&] {
      double const place = static_cast<double>(random()) / std::mt19937::max();
      return std::lround(shape % 2 == 0 ? 16 + (6000 - 16) * place
                                        : 16 * std::pow(6000.0 / 16, place));
    };
    cases.push_back(gemm(group, Kernel::tuned, type, {side(), side(), side()}));
  }
}

// Sides from 1 to 10⁷, uniform in their logarithms, as far as the matrices fit a small GPU.
void add_wide_range(std::vector<Case> &cases, ScalarType type) {
  constexpr double most_entries = 4e8;
  std::mt19937 random(2);
  auto const side = [&] {
    return std::round(std::pow(1e7, static_cast<double>(random()) / std::mt19937::max()));
  };
  for (int shapes = 0; shapes < 100;) {
    double const m = side();
    double const n = side();
    double const k = side();
    if (m * n + m * k + k * n <= most_entries) {
      cases.push_back(gemm("random-wide", Kernel::tuned, type, {Index(m), Index(n), Index(k)}));
      ++shapes;
    }
  }
}

void add_shapes(std::vector<Case> &cases, ScalarType type) {
  for (Size const size : {Size{64, 64, 1'000'000}, Size{256, 256, 262'144}})
    for (auto const &[group, peer] :
         {std::pair("covariance", Peer::kokkosblas), std::pair("covariance-syrk", Peer::syrk)})
      cases.push_back(aat(group, Kernel::tuned, type, size, {peer}));
  for (Index const n : {10, 100, 256, 512, 1000, 2000, 3000})
    cases.push_back(gemm("shapes", Kernel::tuned, type, cube(n)));
  for (Size const size : {Size{1'000'000, 32, 32}, Size{8192, 8192, 128}})
    cases.push_back(gemm("shapes", Kernel::tuned, type, size));
  add_random(cases, "random", type);
  add_wide_range(cases, type);
}

void add_complex(std::vector<Case> &cases, ScalarType type) {
  for (Index const n : {4096, 8192}) {
    cases.push_back(gemm("complex", Kernel::tuned, type, cube(n)));
    cases.push_back(gemm("complex", Kernel::split, type, cube(n)));
  }
  cases.push_back(gemm("complex", Kernel::tuned, type, cube(4096), Layout::mixed));
  cases.push_back(gemm("complex", Kernel::split, type, cube(4096), Layout::mixed));
  cases.push_back(gemm("complex", Kernel::blocked, type, cube(4096)));
  cases.push_back({"complex", Op::aah, {}, type, cube(4096), {Peer::syrk}});
  cases.push_back(
      {"complex", Op::aah, {}, type, {64, 64, 1'000'000}, {Peer::kokkosblas, Peer::syrk}});
  add_random(cases, "complex-random", type);
}

} // namespace

std::string name(Case const &c) {
  std::string kernel(detail::name(c.options.kernel));
  if (c.options.tile > 0)
    kernel += ":" + std::to_string(c.options.tile) + ":" + std::to_string(c.options.block_rows) +
              "x" + std::to_string(c.options.block_cols);
  std::string type(name(c.type));
  if (c.integer_bits != 32)
    type += ":" + std::to_string(c.integer_bits) + "bit";
  type += std::array{"", ":log-normal", ":triangular", ":opposed"}[static_cast<int>(c.data)];
  return c.group + "/" + std::string(name(c.op)) + "/" + kernel + "/" + type + "/" +
         std::string(name(c.layout)) + "/" + std::string(name(c.trans)) + "/" +
         std::to_string(c.size.m) + "x" + std::to_string(c.size.n) + "x" + std::to_string(c.size.k);
}

std::vector<Case> host_cases() {
  std::vector<Case> cases;
  add_every_kernel(cases, 512, 0);
  for (ScalarType const type : floats) {
    cases.push_back(gemm("vendor", Kernel::tuned, type, cube(2048)));
    for (Layout const layout : odd_layouts)
      cases.push_back(gemm("native", Kernel::tuned, type, cube(2048), layout));
    for (Kernel const kernel : {Kernel::tiled, Kernel::blocked})
      cases.push_back(gemm("portable", kernel, type, cube(1024), Layout::mixed));
  }
  cases.push_back(gemm("native", Kernel::tuned, i32, cube(2048)));
  return cases;
}

std::vector<Case> gpu_cases(int capability) {
  std::vector<Case> cases;
  add_portable(cases);
  add_large(cases);
  add_split(cases);
  add_narrow(cases);
  for (ScalarType const type : floats)
    add_shapes(cases, type);
  for (ScalarType const type : {ScalarType::cf32, ScalarType::cf64})
    add_complex(cases, type);
  add_every_kernel(cases, 4096, capability);
  return cases;
}

} // namespace tilemul::bench
