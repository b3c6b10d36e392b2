#pragma once

// The products that kokkos_blas_benchmark times, and what it times them beside.

#include <app/results/names.hpp>
#include <tilemul/core/index.hpp>
#include <tilemul/options.hpp>

#include <string>
#include <vector>

namespace tilemul::bench {

using app::Layout;
using app::Op;
using app::ScalarType;
using app::Trans;
using detail::Index;

enum class Peer {
  kokkosblas, // on the same Views, whatever path that takes
  vendor,     // KokkosBlas on row-major copies, where it calls cuBLAS or the host's BLAS
  syrk,       // cuBLAS's syrk or herk, which write only one triangle
  own_naive,
  own_tuned,
  own_gemm, // the same kernel, not told that the product is symmetric
};

/// What is done to entries that start uniform in (−1, 1).
enum class Data {
  uniform,
  log_normal, // each is multiplied by e to a normal power
  triangular, // A is lower triangular
  opposed,    // large entries of A meet small ones of B, which no guard can certify
};

struct Size {
  Index m;
  Index n;
  Index k;
};

struct Case {
  std::string group;
  Op op;
  Options options;
  ScalarType type;
  Size size;
  std::vector<Peer> peers;
  Layout layout = Layout::row;
  Trans trans = Trans::nn;
  int integer_bits = 32;
  Data data = Data::uniform;
};

/// Such as "large/gemm/tuned/f32/row/NN/4096x4096x4096".
std::string name(Case const &c);

std::vector<Case> host_cases();
std::vector<Case> gpu_cases(int capability);

} // namespace tilemul::bench
