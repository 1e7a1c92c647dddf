// A CUDA kernel as a plug-in. The name's _device ending makes ulpgate pass device pointers and a stream, so
// the kernel is guarded and timed without any copies.
//
//   nvcc -O2 -shared -Xcompiler -fPIC phylo_sum.cu -o phylo_sum.so
//   ulpgate verify --plugin ./phylo_sum.so
#include <cuda_runtime.h>

static __global__ void multiply(size_t pairs, const double2* x1, const double2* x2, double2* table) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i < pairs) table[i] = {x1[i].x * x2[i].x, x1[i].y * x2[i].y};
}

// double2 needs this.
extern "C" size_t ulpgate_alignment() { return 16; }

extern "C" int ulpgate_phylo_sum_f64_device(size_t n, const double* x1, const double* x2, double* table,
                                            cudaStream_t stream) {
  size_t pairs = 8 * n;
  void* arguments[] = {&pairs, &x1, &x2, &table};
  return cudaLaunchKernel(multiply, dim3(static_cast<unsigned>(pairs / 256 + 1)), dim3(256), arguments, 0,
                          stream);
}
