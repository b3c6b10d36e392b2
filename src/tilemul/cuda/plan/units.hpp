#pragma once

namespace tilemul::detail::cuda {

/// The kinds of tensor-core instruction, each of which has a peak rate of its own.
enum class Units { fp64_mma, int8_mma, int8_wgmma, fp16_wgmma, fp16_mma };

} // namespace tilemul::detail::cuda
