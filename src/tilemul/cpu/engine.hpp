#pragma once

// The interface between the engine driver and the kernels of a matrix engine: AMX, or VNNI in the
// vector units. The rule at the top of microkernels.hpp holds here too.
//
// Both engines take dot products of 32-bit words, which hold four i8 or two bf16 that are
// neighbours along k. A tile is 16 × 16 words. A row of A's tile belongs to one row of A, and a
// column of B's tile to one column of B, so the two formats are each other's transposes.
//
// An i32 is split into four signed 8-bit limbs, and each limb is packed like a matrix of i8.

#include <tilemul/cpu/microkernels.hpp>

namespace tilemul {
class bfloat16;
}

namespace tilemul::detail::cpu {

using Word = std::uint32_t;

inline constexpr Index tile_side = 16;
inline constexpr Index tile_words = tile_side * tile_side;

/// MR and NR: a micro-tile of C is 2 × 2 tiles.
inline constexpr Index engine_mr = 2 * tile_side;
inline constexpr Index microtile_words = engine_mr * engine_mr;

/// A step along k reads two tiles from a micro-panel of A, and two from one of B.
inline constexpr Index step_words = 2 * tile_words;

template <class T>
inline constexpr int limbs_of = sizeof(T) == sizeof(Word) ? 4 : 1;

/// The entries along k in one step.
template <class T>
inline constexpr Index step_depth = tile_side * sizeof(Word) * limbs_of<T> / sizeof(T);

/// Micro-panels of MR rows of A, or of NR columns of B. Each holds all the steps of its first
/// limb, then those of the second, and so on.
struct TilePanels {
  Word *data;
  Index steps;
  Index panel_stride;
  /// What packing has seen. For i32, byte l is nonzero if any limb l is. For bf16, it is nonzero
  /// if an entry is so small that AMX might flush it, or a sum, to zero.
  Word summary;
};

enum class Operand { a, b };

/// C = alpha·A·B + beta·C, for one micro-panel of A and a C with contiguous rows.
template <class Output>
struct EngineArgs {
  Index rows;
  Index cols;
  Output alpha;
  Output beta;
  TilePanels a;
  TilePanels b;
  Output *c;
  Index c_row_stride;
  Word *sums; // room for one micro-tile for each limb
  PrefetchPlan *prefetch;
};

template <class T, class Output>
struct EngineKernels {
  /// Packs A or Bᵀ, pads it with zeros to whole micro-panels and steps, and sets the summary.
  void (*pack)(Operand operand, Index rows, Index depth, Strided<T const> const &from,
               TilePanels &to);
  /// Null if the engine does not multiply T.
  void (*macrokernel)(EngineArgs<Output> const &args);
};

struct Engine {
  char const *name;
  /// Whether the operating system lets this process use the engine. It may have to be asked.
  bool (*is_permitted)();
  /// A thread calls these before and after it runs the kernels.
  void (*acquire)();
  void (*release)();
  EngineKernels<std::int8_t, std::uint32_t> i8;
  EngineKernels<bfloat16, float> bf16;
  EngineKernels<std::uint32_t, std::uint32_t> i32;
};

extern Engine const amx_engine;
extern Engine const vnni_engine;

} // namespace tilemul::detail::cpu
