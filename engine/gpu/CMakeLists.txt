ulpgate_room(gpu SOURCES driver_device.cpp PUBLIC ulpgate::gate PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
# Python's worker links only this one, and so no CUDA runtime.
ulpgate_separate_sources(driver_device.cpp)
if(NOT ULPGATE_HAS_CUDA)
  return()
endif()
target_sources(ulpgate_gpu PRIVATE cuda_device.cu cuda_screen.cu)
target_link_libraries(ulpgate_gpu PRIVATE ulpgate::reference)
target_compile_definitions(ulpgate_gpu PUBLIC ULPGATE_HAS_CUDA)
ulpgate_cuda(ulpgate_gpu)
# The screen tells an exact sum or product by what its rounding left.
target_compile_options(ulpgate_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
