#pragma once

// The interface between the drivers and an instruction set's kernels. The files in isa/ include
// no header of the library that defines a function, unless it is always inlined: the linker could
// pick the AVX-512 copy of a function for everyone, which would crash an older CPU.

#include <tilemul/core/complex.hpp>

#include <cstdint>

namespace tilemul::detail {
using Index = std::int64_t;
}

namespace tilemul::detail::cpu {

/// Bounds on every instruction set's MR × NR micro-tile, for buffers on the stack.
inline constexpr Index max_mr = 8;
inline constexpr Index max_nr_bytes = 192;

inline constexpr Index cache_line_bytes = 64;

/// Entry (i, j) is at data[i·row_stride + j·col_stride].
template <class T>
struct Strided {
  T *data;
  Index row_stride;
  Index col_stride;
};

/// A matrix as micro-panels, with entry (i, j) at
///     data[i·row_stride + j/lanes·panel_stride + j%lanes].
/// A packed matrix has row_stride = lanes, and a row-major one panel_stride = lanes.
///
/// Unlike BLIS's, these micro-panels are one SIMD vector wide rather than NR, and a micro-kernel
/// reads several side by side. That lets A and B share one packed format.
template <class T>
struct Micropanels {
  T *data;
  Index row_stride;
  Index panel_stride;
};

/// Step s of k in micro-tile t prefetches the address first + t·per_tile + s·per_step.
struct StridedPrefetch {
  char const *first;
  Index per_tile;
  Index per_step;
};

/// The memory that the next rank-k update needs, which the micro-kernels prefetch into L2 while
/// they compute this one. They do so in bursts, or in every step of k if there is a line to fetch
/// for nearly every step. PrefetchPlanner builds the plan, and the micro-kernels consume it.
struct PrefetchPlan {
  /// `runs` contiguous runs of memory, `stride` bytes apart.
  struct Region {
    char const *first;
    Index run_bytes;
    Index runs;
    Index stride;
  };

  Region regions[3];        // fetched from the last to the first
  int count = 0;            // of regions not yet finished
  Index burst_interval = 0; // in steps of k
  Index burst_lines = 0;    // cache lines per burst
  Index offset = 0;         // the next byte to prefetch, within the last region's first run

  bool is_every_step = false; // then `strided` is used, and not the fields above
  StridedPrefetch strided[2];
};

/// The entries (i, j) with lowest ≤ j − i ≤ highest.
struct Diagonals {
  Index lowest;
  Index highest;
};

/// C = alpha·A·B + beta·C, for a C with contiguous rows.
template <class T>
struct MacrokernelArgs {
  Index rows;
  Index cols;
  Index depth;
  T alpha;
  T beta;
  Strided<T const> a;
  Micropanels<T const> b;
  T *c;
  Index c_row_stride;
  PrefetchPlan *prefetch; // may be null
  bool conjugates_a;
  bool conjugates_b;
  /// Whether micro-tiles may use streaming (non-temporal) stores. If so, each vector of C must be a
  /// cache line, and the caller must finish with store_fence.
  bool streams_c = false;
};

/// C = alpha·A·B + beta·C, for a row-major A and C and a column-major B.
template <class T>
struct DotArgs {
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
  PrefetchPlan *prefetch;
};

/// sums = A·B for `count` products, which lie a_stride, b_stride and sums_stride apart. It may
/// write up to a vector past the end of each row of sums. A later row still ends up correct.
template <class T>
struct StripArgs {
  Index count;
  Index rows;
  Index cols;
  Index depth;
  Strided<T const> a;
  Micropanels<T const> b;
  T *sums;
  Index sums_row_stride;
  Index a_stride;
  Index b_stride;
  Index sums_stride;
  bool conjugates_a;
  bool conjugates_b;
  StridedPrefetch prefetch[2]; // advanced by the kernel
  T const *next_c;             // to prefetch, laid out like the sums; may be null
};

/// c = alpha·sums + beta·c, for `count` contiguous entries.
template <class T>
struct RunArgs {
  Index count;
  T alpha;
  T beta;
  T const *sums;
  T *c;
  T const *next_c; // a run to prefetch; may be null
  /// Whether to use streaming (non-temporal) stores. If so, beta must be 0, the run must be whole
  /// cache lines, and the caller must finish with store_fence.
  bool streams;
};

/// The rows and columns of C in a micro-tile of an interleaved batch.
template <class T>
inline constexpr int interleaved_mr = is_complex<T> ? 2 : 3;

/// One micro-tile of `count` interleaved products. Each entry of a matrix is a run of `count`
/// values, one for each product, which is padded to whole vectors. The runs of a row of A, of a
/// column of B and of the row-major sums are `run_stride` apart.
template <class T>
struct InterleavedArgs {
  Index count;
  Index depth;
  Index run_stride;
  T const *a_rows[interleaved_mr<T>];
  T const *b_cols[interleaved_mr<T>];
  T *sums;
  bool conjugates_a;
  bool conjugates_b;
};

template <class T>
struct Microkernels {
  Index lanes; // the entries in a SIMD vector; a power of two
  Index mr;    // the micro-tile's rows; divides lanes, so no tile straddles two packed panels of A
  Index nr;    // its columns; a multiple of lanes
  /// The two loops around the micro-kernel, over all the micro-tiles of a rank-k update.
  void (*macrokernel)(MacrokernelArgs<T> const &args);
  /// The same for a part of a triangle, like BLIS's gemmt.
  void (*macrokernel_triangle)(MacrokernelArgs<T> const &args, Diagonals written);
  void (*macrokernel_dots)(DotArgs<T> const &args); // null for complex entries
  void (*macrokernel_strips)(StripArgs<T> &args);
  /// The number of micro-tiles that macrokernel_strips cuts one product into.
  Index (*strip_tiles)(Index rows, Index cols);
  void (*microkernel_interleaved)(InterleavedArgs<T> const &args);
  void (*write_run)(RunArgs<T> const &args);
  void (*pack)(Index rows, Index cols, Strided<T const> const &from, Micropanels<T> const &to);
  /// Makes streaming stores visible to other threads. Null if there are no such stores.
  void (*store_fence)();
};

struct MicrokernelSet {
  Microkernels<float> f32;
  Microkernels<double> f64;
  Microkernels<std::uint32_t> i32;
  Microkernels<Complex<float>> cf32;
  Microkernels<Complex<double>> cf64;
};

extern MicrokernelSet const avx512_microkernels;
extern MicrokernelSet const avx2_microkernels;
extern MicrokernelSet const neon_microkernels;
extern MicrokernelSet const generic_microkernels;

} // namespace tilemul::detail::cpu
