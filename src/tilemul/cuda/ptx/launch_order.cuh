#pragma once

namespace tilemul::detail::cuda::ptx {

/// On Hopper, launch() lets a kernel start while the one before it drains. So
/// every kernel must call this before it touches memory or returns.
__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// The same, and lets the next kernel be launched meanwhile. In a chain of short kernels, that
/// hides the cost of the launches.
__device__ inline void wait_and_admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  wait_for_earlier_kernels();
}

} // namespace tilemul::detail::cuda::ptx
