ulpgate_room(kernels
  FRONT kernels.hpp
  SOURCES clover/simd.cpp common/chunks.cpp common/target.cpp edges/simd.cpp edges/table.cpp phylo/simd.cpp stout/simd.cpp
          stout/smearer_simd.cpp
  PUBLIC ulpgate::core
  PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
# Highway includes each of these again for every target.
ulpgate_separate_sources(clover/simd.cpp edges/simd.cpp phylo/simd.cpp stout/simd.cpp stout/smearer_simd.cpp)
# Otherwise GCC moves the arithmetic past the prefetches, and the two no longer overlap.
set_property(SOURCE clover/simd.cpp APPEND PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter;-fno-schedule-insns2>")

# Compile the targets that have a backend, whatever -march says, and none of the others.
set(unused_targets HWY_SSSE3 HWY_AVX3_DL HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2 HWY_NEON_BF16
                   HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128)
file(STRINGS ${ULPGATE_HIGHWAY_TARGETS_HEADER} known_targets REGEX "^#define HWY_[A-Z0-9_]+ \\(1LL")
set(disabled 0)
foreach(target ${unused_targets})
  if(known_targets MATCHES "#define ${target} ")
    string(APPEND disabled "|${target}")
  endif()
endforeach()
target_compile_definitions(ulpgate_kernels PRIVATE HWY_COMPILE_ALL_ATTAINABLE "HWY_DISABLED_TARGETS=(${disabled})")
# Highway 1.0.3 gives NEON code a target attribute that GCC leaves off implicit constructors, which then
# do not compile. Every AArch64 processor has NEON, so this turns that attribute off.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND NOT known_targets MATCHES HWY_NEON_WITHOUT_AES)
  target_compile_definitions(ulpgate_kernels PRIVATE TOOLCHAIN_MISS_SYS_AUXV_H)
endif()
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
  target_compile_definitions(ulpgate_kernels PUBLIC $<BUILD_INTERFACE:ULPGATE_SANITIZED>)
endif()

if(ULPGATE_HAS_CUDA)
  target_sources(ulpgate_kernels PRIVATE clover/cuda.cu edges/cuda.cu phylo/cuda.cu stout/cuda.cu stout/smearer.cu)
  target_compile_definitions(ulpgate_kernels PUBLIC ULPGATE_HAS_CUDA)
  ulpgate_cuda(ulpgate_kernels)
  # Fused multiply-adds are written out, as in the SIMD kernels, so that compensated sums stay exact.
  target_compile_options(ulpgate_kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
endif()
