// i32 on Hopper's INT8 tensor cores, exact modulo 2³².
//
// Packing cuts each value into four byte limbs, a plane each. As in imma.cu, the
// product is the sum of Aᵢ·Bⱼ·256^(i+j) over i + j < 4. Horner's rule over i + j
// keeps that in one set of sums. Packing also finds how many limbs the values
// need: ten products become four for 16 bits and one for 8.

#include <tilemul/cuda/bytes.cuh>
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/reduce.cuh>
#include <tilemul/cuda/wgmma/mainloop.cuh>

namespace tilemul::detail::cuda {
namespace {

/// The OR of all values of an operand, with negative ones complemented but for
/// their sign. Its highest bits tell what integer type would hold them all.
struct ValueBits {
  static constexpr std::uint32_t sign = 1U << 31;
  std::uint32_t bits;

  __device__ static std::uint32_t bits_of(std::uint32_t value) {
    return (value & sign) != 0 ? ~value | sign : value;
  }

  __device__ bool has_negatives() const { return (bits & sign) != 0; }

  __device__ int limbs() const {
    int const width = 32 - __clz(bits & ~sign) + (has_negatives() ? 1 : 0);
    return max(1, (width + limb_bits - 1) / limb_bits);
  }

  /// In two's complement only the top limb carries the sign.
  __device__ bool is_signed(int limb) const { return has_negatives() && limb == limbs() - 1; }
};

struct PackLimbs {
  using Value = std::uint32_t;
  static constexpr bool backwards = true;
  PackedOperand packed;
  ValueBits *seen;

  __device__ void operator()(Index x, Index p,
                             std::uint32_t const (&v)[sweep_patch::run_length<Value>]) const {
    Limbs const words[4] = {{v[0], v[1], v[2], v[3]},
                            {v[4], v[5], v[6], v[7]},
                            {v[8], v[9], v[10], v[11]},
                            {v[12], v[13], v[14], v[15]}};
#pragma unroll
    for (int limb = 0; limb < limb_count; ++limb)
      *reinterpret_cast<uint4 *>(packed.byte(limb, x, p)) = {
          words[0].limbs[limb], words[1].limbs[limb], words[2].limbs[limb], words[3].limbs[limb]};

    std::uint32_t bits = 0;
#pragma unroll
    for (std::uint32_t const value : v)
      bits |= ValueBits::bits_of(value);
    bits = __reduce_or_sync(~0U, bits);
    // A stale read only costs an atomic that was not needed.
    if (threadIdx.x % warp_size == 0 && (bits & ~seen->bits) != 0)
      atomicOr(&seen->bits, bits);
  }
};

struct LimbsMethod : ScheduledItems {
  using Value = std::uint32_t;
  using Sum = std::uint32_t;
  using Sums = ByteSums;
  static constexpr int rows_per_value = 1;
  Both<ValueBits const *> value_bits;

  /// The pairs of limbs, heaviest first.
  template <class Visit>
  __device__ void for_each_pass(WorkItem const & /*item*/, Visit const &visit) const {
    int const a_limbs = value_bits.a->limbs();
    int const b_limbs = value_bits.b->limbs();
#pragma unroll 1
    for (int weight = min(limb_count - 1, a_limbs + b_limbs - 2); weight >= 0; --weight)
#pragma unroll 1
      for (int i = max(0, weight - b_limbs + 1); i <= min(weight, a_limbs - 1); ++i)
        visit(i, weight - i);
  }

  __device__ void consume(Consumer &consumer, WorkItem const &item, Sums &sums) const {
    ValueBits const a = *value_bits.a;
    ValueBits const b = *value_bits.b;
    int const steps = static_cast<int>(item.steps);
    int weight = limb_count - 1;
    for_each_pass(item, [&](int i, int j) {
#pragma unroll
      for (int entry = 0; entry < wg::edge / 2; ++entry)
        sums.fragments[0][entry / 4][entry % 4] <<= limb_bits * (weight - (i + j));
      weight = i + j;
      if (a.is_signed(i))
        b.is_signed(j) ? multiply_bytes<true, true>(consumer, steps, sums)
                       : multiply_bytes<true, false>(consumer, steps, sums);
      else
        b.is_signed(j) ? multiply_bytes<false, true>(consumer, steps, sums)
                       : multiply_bytes<false, false>(consumer, steps, sums);
    });
  }

  __device__ void epilogue(Params<Value, Sum> const &params, WorkItem const &item, int warp_row,
                           Sums const &sums) const {
    write_sums(params, item, warp_row, 0, sums);
  }
};

} // namespace

template <>
void run<Path::limbs>(Problem<TILEMUL_SCALAR> const &problem, Plan const &plan,
                      Stream const &stream, FallbackReport * /*report*/) {
  Schedule const schedule = schedule_for(problem, plan, wg::limbs_packing.depth);
  PackedLayout<std::uint32_t, std::uint32_t> const layout(problem, wg::limbs_packing);
  std::size_t const bits_offset = layout.bytes() + schedule.partial_sums() * sizeof(std::uint32_t);
  Workspace const workspace(bits_offset + 2 * sizeof(ValueBits), stream);
  Both<PackedOperand> const packed = layout.in(workspace);
  ValueBits *const a_bits = workspace.at<ValueBits>(bits_offset);
  ValueBits *const b_bits = problem.is_aat() ? a_bits : a_bits + 1;

  check(cudaMemsetAsync(a_bits, 0, 2 * sizeof(ValueBits), stream.handle), "clearing workspace");
  sweep(problem, Both<PackLimbs>{{packed.a, a_bits}, {packed.b, b_bits}}, stream);
  Params<std::uint32_t, std::uint32_t> const params{
      problem, schedule, workspace.at<std::uint32_t>(layout.bytes()), Predicate{}};
  run_wgmma(params, packed, LimbsMethod{{}, {a_bits, b_bits}}, schedule.count(), stream);
  reduce(params, stream);
}

} // namespace tilemul::detail::cuda
