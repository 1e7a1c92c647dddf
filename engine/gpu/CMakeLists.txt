if(NOT ULPGATE_HAS_CUDA)
  ulpgate_room(gpu PUBLIC ulpgate::gate)
  return()
endif()
ulpgate_room(gpu
  SOURCES cuda_device.cpp cuda_probe.cu cuda_screen.cu cuda_sparse_memory.cpp
  PUBLIC ulpgate::gate
  PRIVATE ulpgate::reference fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(ulpgate_gpu PUBLIC ULPGATE_HAS_CUDA)
# Python's worker links only the second.
ulpgate_separate_sources(cuda_device.cpp cuda_sparse_memory.cpp)
ulpgate_cuda(ulpgate_gpu)
# The screen tells an exact sum or product by what its rounding left.
target_compile_options(ulpgate_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
