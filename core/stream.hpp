// `cudaStream_t`, without CUDA's headers.
#pragma once

struct CUstream_st;

namespace ulpgate {

using Stream = CUstream_st*;

}  // namespace ulpgate
