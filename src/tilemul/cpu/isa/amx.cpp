// AMX: one instruction multiplies two tiles. These are in assembly, because GCC's intrinsics take
// no template argument as a register, and do not tell the optimizer what memory they read.

#include <tilemul/cpu/isa/avx512_words.hpp>
#include <tilemul/cpu/isa/tile_kernels.hpp>

#include <sys/syscall.h>
#include <unistd.h>

namespace tilemul::detail::cpu {
namespace {

constexpr Index row_bytes = tile_side * sizeof(Word);

/// The operand of ldtilecfg, for eight whole tiles.
struct alignas(64) TileConfig {
  std::uint8_t palette = 1;
  std::uint8_t reserved[15] = {};
  std::uint16_t bytes_per_row[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  std::uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};

struct Amx : simd::Avx512Words<struct AmxTag> {
  static constexpr bool has_unsigned_a = false;

  /// Linux keeps the tiles from a process until it asks. It refuses if it is too old, or if a
  /// thread has an alternate signal stack that could not hold them.
  static bool request_tiles() {
    constexpr int request_permission = 0x1023; // ARCH_REQ_XCOMP_PERM
    constexpr int tile_data = 18;              // XFEATURE_XTILEDATA
    static bool const is_granted = syscall(SYS_arch_prctl, request_permission, tile_data) == 0;
    return is_granted;
  }

  static void configure_tiles() {
    static constexpr TileConfig config;
    asm volatile("ldtilecfg %0" : : "m"(config));
  }

  /// Until then, every context switch and signal must save 8 KiB of tiles.
  static void release_tiles() { asm volatile("tilerelease"); }

  template <int Tile>
  static void zero_tile() {
    asm volatile("tilezero %%tmm%c0" : : "i"(Tile));
  }

  template <int... Tile>
  static void zero_tiles() {
    (zero_tile<Tile>(), ...);
  }

  template <int Tile>
  static void load_tile(Word const *from) {
    asm volatile("tileloadd (%0,%1), %%tmm%c2" : : "r"(from), "r"(row_bytes), "i"(Tile) : "memory");
  }

  /// With the hint that the tile will not be used again soon.
  template <int Tile>
  static void stream_tile(Word const *from) {
    asm volatile("tileloaddt1 (%0,%1), %%tmm%c2"
                 :
                 : "r"(from), "r"(row_bytes), "i"(Tile)
                 : "memory");
  }

  template <int Tile>
  static void store_tile(Word *to, Index row_stride) { // NOLINT(readability-non-const-parameter)
    asm volatile("tilestored %%tmm%c2, (%0,%1)"
                 :
                 : "r"(to), "r"(row_stride * sizeof(Word)), "i"(Tile)
                 : "memory");
  }

  template <class T, int C, int A, int B>
  static void dot_tiles() {
    if constexpr (std::is_same_v<T, bfloat16>) // NOLINT(bugprone-branch-clone): they differ
      asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(C), "i"(A), "i"(B));
    else
      asm volatile("tdpbssd %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(C), "i"(A), "i"(B));
  }
};

} // namespace

constexpr Engine amx_engine = simd::amx_engine_of<Amx>();

} // namespace tilemul::detail::cpu
