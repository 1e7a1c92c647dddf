#pragma once

// For arithmetic that is written once and compiled for both the CPU and the GPU.
#ifdef __CUDACC__
#define ULPGATE_PORTABLE __host__ __device__ __forceinline__
#define ULPGATE_UNROLL _Pragma("unroll")
#else
#define ULPGATE_PORTABLE inline __attribute__((always_inline))
#define ULPGATE_UNROLL _Pragma("GCC unroll 72")
#endif
