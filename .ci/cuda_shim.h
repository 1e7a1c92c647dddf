// Lets clang-tidy read CUDA sources as plain C++, since it does not know this CUDA version.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <ulpgate/core/portable.hpp>

#define __CUDACC__
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__
#undef __noinline__
#define __noinline__
#undef __shared__
#define __shared__ static

extern const uint3 threadIdx, blockIdx, blockDim, gridDim;
using std::max, std::min;

template <class T>
T __ldg(const T*);
template <class T>
T __shfl_xor_sync(unsigned, T, int);
template <class T>
T atomicAdd(T*, std::type_identity_t<T>);
template <class T>
T atomicSub(T*, T);
template <class T>
T atomicMin(T*, T);
template <class T>
T atomicMax(T*, T);
unsigned __float_as_uint(float);
long long __double_as_longlong(double);
float __uint_as_float(unsigned);
unsigned __ballot_sync(unsigned, int);
int __popc(unsigned);
int __float_as_int(float);
int __float2int_rn(float);
float __int_as_float(int);
void __syncthreads();
void __syncwarp();
