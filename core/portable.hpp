// For arithmetic that is written once and compiled for both the CPU and the GPU. ULPGATE_LANES is for
// code over SimdLanes or ScalarLanes, which nvcc needs only on the device.
#pragma once

#ifdef __CUDACC__
#define ULPGATE_PORTABLE __host__ __device__ __forceinline__
#define ULPGATE_LANES __device__ __forceinline__
#define ULPGATE_UNROLL _Pragma("unroll")
#define ULPGATE_UNROLL_ON_GPU ULPGATE_UNROLL
#define ULPGATE_DO_NOT_UNROLL _Pragma("unroll 1")
#elif defined(ULPGATE_SANITIZED)
// With a check on every access, the unrolled kernels take over ten minutes to compile.
#define ULPGATE_PORTABLE inline
#define ULPGATE_LANES inline
#define ULPGATE_UNROLL
#define ULPGATE_UNROLL_ON_GPU
#define ULPGATE_DO_NOT_UNROLL
#else
#define ULPGATE_PORTABLE inline __attribute__((always_inline))
#define ULPGATE_LANES ULPGATE_PORTABLE
#define ULPGATE_UNROLL _Pragma("GCC unroll 72")
#define ULPGATE_UNROLL_ON_GPU
#define ULPGATE_DO_NOT_UNROLL _Pragma("GCC unroll 1")
#endif
