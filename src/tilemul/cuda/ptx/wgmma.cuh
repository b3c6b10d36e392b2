#pragma once

// Hopper's asynchronous products by a warpgroup of four warps. Each warp holds
// 16 of the 64 rows, as the fragments of mma.cuh side by side.

#include <tilemul/cuda/ptx/async_copy.cuh>
#include <tilemul/cuda/ptx/sm90a.cuh>
#include <tilemul/half.hpp>

#include <type_traits>

namespace tilemul::detail::cuda::ptx {

inline constexpr int warpgroup_size = 128;

/// A matrix in shared memory with lines of 128 bytes, whose 16-byte chunks lie at
/// chunk ^ line % 8. If it is k-major, an instruction reads 32 bytes of each line. Otherwise it
/// reads 16 whole lines of each block of 64 rows.
class MatrixDescriptor {
public:
  static constexpr int mn_block_bytes = 64 * 128;

  __device__ explicit MatrixDescriptor(SharedAddress start) : start_((start & 0x3FFFF) / unit) {}

  __device__ MatrixDescriptor operator+(int bytes) const {
    MatrixDescriptor moved = *this;
    moved.start_ += bytes / unit;
    return moved;
  }

  __device__ std::uint64_t bits(bool is_k_major = true) const {
    constexpr std::uint64_t next_block = std::uint64_t{mn_block_bytes / unit} << 16;
    constexpr std::uint64_t eight_lines = std::uint64_t{8 * 128 / unit} << 32;
    constexpr std::uint64_t swizzle_128_bytes = std::uint64_t{1} << 62;
    return swizzle_128_bytes | eight_lines | (is_k_major ? 0 : next_block) | start_;
  }

private:
  static constexpr int unit = 16;
  std::uint32_t start_;
};

/// Must precede products whose sums ordinary instructions have touched.
__device__ inline void wgmma_fence() {
  TILEMUL_SM90A_ASM("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void wgmma_commit() {
  TILEMUL_SM90A_ASM("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits until at most `Pending` committed groups are unfinished.
template <int Pending>
__device__ void wgmma_wait() {
  TILEMUL_SM90A_ASM("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Keeps the compiler from moving uses of the sums across a fence or a wait.
template <class Sum, int Fragments>
__device__ void pin(Sum (&sums)[Fragments][4]) {
#pragma unroll
  for (int entry = 0; entry < Fragments * 4; ++entry) {
    if constexpr (std::is_same_v<Sum, float>)
      asm volatile("" : "+f"(sums[entry / 4][entry % 4])::"memory");
    else
      asm volatile("" : "+r"(sums[entry / 4][entry % 4])::"memory");
  }
}

/// These move registers between the warpgroups of a block.
template <int Registers>
__device__ void shrink_registers() {
  TILEMUL_SM90A_ASM("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
__device__ void grow_registers() {
  TILEMUL_SM90A_ASM("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

// Inline PTX has to name every register.
#define TILEMUL_FIRST_64                                                                           \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"         \
  "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"       \
  "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define TILEMUL_SECOND_64                                                                          \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,"       \
  "%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,"         \
  "%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,"          \
  "%123,%124,%125,%126,%127"
#define TILEMUL_SUMS_4(kind, f)                                                                    \
  kind(sums[f][0]), kind(sums[f][1]), kind(sums[f][2]), kind(sums[f][3])
#define TILEMUL_SUMS_16(kind, f)                                                                   \
  TILEMUL_SUMS_4(kind, f), TILEMUL_SUMS_4(kind, f + 1), TILEMUL_SUMS_4(kind, f + 2),               \
      TILEMUL_SUMS_4(kind, f + 3)
#define TILEMUL_SUMS_64(kind, f)                                                                   \
  TILEMUL_SUMS_16(kind, f), TILEMUL_SUMS_16(kind, f + 4), TILEMUL_SUMS_16(kind, f + 8),            \
      TILEMUL_SUMS_16(kind, f + 12)

/// Halves: 64 × 128 sums, 16 deep. Without `Add`, the product replaces the sums.
template <bool Add>
__device__ void wgmma_halves(float (&sums)[16][4], MatrixDescriptor a, MatrixDescriptor b) {
  TILEMUL_SM90A_ASM("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" TILEMUL_FIRST_64
                    "}, %64, %65, %66, 1, 1, 0, 0;"
                    : TILEMUL_SUMS_64("+f", 0)
                    : "l"(a.bits()), "l"(b.bits()), "n"(int{Add}));
}

#define TILEMUL_WGMMA_16_BITS(types)                                                               \
  TILEMUL_SM90A_ASM("wgmma.mma_async.sync.aligned.m64n256k16.f32." types " {" TILEMUL_FIRST_64     \
                    "," TILEMUL_SECOND_64 "}, %128, %129, 1, 1, 1, %130, %131;"                    \
                    : TILEMUL_SUMS_64("+f", 0), TILEMUL_SUMS_64("+f", 16)                          \
                    : "l"(a.bits(AKMajor)), "l"(b.bits(BKMajor)), "n"(int{!AKMajor}),              \
                      "n"(int{!BKMajor}))

/// half or bfloat16: 64 × 256 sums, 16 deep.
template <class T, bool AKMajor, bool BKMajor>
__device__ void wgmma_16_bits(float (&sums)[32][4], MatrixDescriptor a, MatrixDescriptor b) {
  if constexpr (std::is_same_v<T, half>)
    TILEMUL_WGMMA_16_BITS("f16.f16");
  else
    TILEMUL_WGMMA_16_BITS("bf16.bf16");
}

#define TILEMUL_WGMMA_BYTES(types)                                                                 \
  TILEMUL_SM90A_ASM("wgmma.mma_async.sync.aligned.m64n256k32.s32." types " {" TILEMUL_FIRST_64     \
                    "," TILEMUL_SECOND_64 "}, %128, %129, 1;"                                      \
                    : TILEMUL_SUMS_64("+r", 0), TILEMUL_SUMS_64("+r", 16)                          \
                    : "l"(a.bits()), "l"(b.bits()))

/// Bytes: 64 × 256 sums, 32 deep. The sums wrap.
template <bool SignedA, bool SignedB>
__device__ void wgmma_bytes(std::uint32_t (&sums)[32][4], MatrixDescriptor a, MatrixDescriptor b) {
  if constexpr (SignedA && SignedB)
    TILEMUL_WGMMA_BYTES("s8.s8");
  else if constexpr (SignedA)
    TILEMUL_WGMMA_BYTES("s8.u8");
  else if constexpr (SignedB)
    TILEMUL_WGMMA_BYTES("u8.s8");
  else
    TILEMUL_WGMMA_BYTES("u8.u8");
}

#undef TILEMUL_WGMMA_BYTES
#undef TILEMUL_WGMMA_16_BITS
#undef TILEMUL_SUMS_64
#undef TILEMUL_SUMS_16
#undef TILEMUL_SUMS_4
#undef TILEMUL_SECOND_64
#undef TILEMUL_FIRST_64

} // namespace tilemul::detail::cuda::ptx
