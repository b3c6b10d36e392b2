#pragma once

// What an instruction set gives the drivers. The files in isa/ include nothing
// else of the library's, and this header holds no function: an inline one
// compiled with AVX-512 could win at link time and crash an older CPU.

#include <cstdint>

namespace tilemul::detail {
using Index = std::int64_t;
}

namespace tilemul::detail::cpu {

/// Bounds on every instruction set's tile, for buffers on the stack.
inline constexpr Index max_tile_rows = 8;
inline constexpr Index max_tile_row_bytes = 192;

inline constexpr Index cache_line_bytes = 64;

/// Entry (i, j) is at data[i·row_stride + j·col_stride].
template <class T>
struct Strided {
  T *data;
  Index row_stride;
  Index col_stride;
};

/// A matrix as slivers, each one SIMD vector wide: entry (i, j) is at
/// data[i·row_stride + j/lanes·sliver_stride + j%lanes]. A packed matrix has
/// row_stride = lanes, and a row-major one sliver_stride = lanes.
template <class T>
struct Slivers {
  T *data;
  Index row_stride;
  Index sliver_stride;
};

/// A prefetch in each step of k: in step s of tile t, of first + t·per_tile + s·per_step.
struct Trickle {
  char const *first;
  Index per_tile;
  Index per_step;
};

/// Memory that is needed soon. Micro-kernels fetch it into L2 while they multiply: `pace` cache
/// lines at the start of each lap of k or, where there is a line for nearly every step, by
/// trickles.
struct Lookahead {
  /// `runs` stretches of memory, `stride` bytes apart.
  struct Region {
    char const *first;
    Index run_bytes;
    Index runs;
    Index stride;
  };

  Region regions[3]; // fetched from the last to the first
  int count = 0;
  Index lap_steps = 0;
  Index pace = 0;
  Index offset = 0; // within the last region's first run

  bool is_trickled = false;
  Trickle trickles[2];
};

/// The entries (i, j) with lowest ≤ j − i ≤ highest.
struct Diagonals {
  Index lowest;
  Index highest;
};

/// C = alpha·A·B + beta·C, for a C with contiguous rows.
template <class T>
struct Block {
  Index rows;
  Index cols;
  Index depth;
  T alpha;
  T beta;
  Strided<T const> a;
  Slivers<T const> b;
  T *c;
  Index c_row_stride;
  Lookahead *lookahead; // may be null
  /// Whether C may bypass the caches. Then beta is 0, its rows start on cache lines, and
  /// the caller ends with end_streams.
  bool streams_c;
};

/// The same for a row-major A and a column-major B.
template <class T>
struct Dots {
  Index rows;
  Index cols;
  Index depth;
  T alpha;
  T beta;
  T const *a;
  Index a_row_stride;
  T const *b;
  Index b_col_stride;
  T *c;
  Index c_row_stride;
  Diagonals written;
  Lookahead *lookahead;
};

template <class T>
struct Microkernels {
  Index lanes;     // a power of two
  Index tile_rows; // divides lanes, so that a sliver of Aᵀ holds whole strips of A
  Index tile_cols; // a multiple of lanes
  void (*multiply)(Block<T> const &block);
  void (*multiply_triangle)(Block<T> const &block, Diagonals written);
  void (*multiply_dots)(Dots<T> const &dots);
  void (*copy)(Index rows, Index cols, Strided<T const> const &from, Slivers<T> const &to);
  /// Makes a streamed C visible to other threads. Null if streams_c has no effect.
  void (*end_streams)();
};

struct MicrokernelSet {
  Microkernels<float> f32;
  Microkernels<double> f64;
  Microkernels<std::uint32_t> i32;
};

extern MicrokernelSet const avx512_microkernels;
extern MicrokernelSet const avx2_microkernels;
extern MicrokernelSet const neon_microkernels;
extern MicrokernelSet const generic_microkernels;

} // namespace tilemul::detail::cpu
