#pragma once

// For instructions that need sm_90a. A newer GPU runs the same files from PTX, which must do
// without them. The planner never chooses their kernels there.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define TILEMUL_SM90A_ASM(...) asm volatile(__VA_ARGS__)
#else
#define TILEMUL_SM90A_ASM(...) __trap()
#endif
