# What an installation holds besides the libraries: the public headers, the CMake package and the manual.

# Only the headers that the manual names, and what they include.
function(ulpgate_public_header name file)
  install(CODE "ulpgate_install_header([[${PROJECT_SOURCE_DIR}/${file}]] ${name} [[${CMAKE_INSTALL_INCLUDEDIR}]])")
endfunction()
install(SCRIPT cmake/install_headers.cmake)
ulpgate_public_header(kernels.hpp device/kernels.hpp)
if(ULPGATE_GATE)
  ulpgate_public_header(gate.hpp engine/gate.hpp)
  ulpgate_public_header(gtest.hpp engine/gtest.hpp)
  ulpgate_public_header(main.hpp cli/main.hpp)
  ulpgate_public_header(properties/common/cuda_device.hpp properties/common/cuda_device.hpp)
  ulpgate_public_header(properties/common/families.hpp properties/common/families.hpp)
endif()

include(CMakePackageConfigHelpers)
configure_file(cmake/ulpgateConfig.cmake.in ulpgateConfig.cmake @ONLY)
write_basic_package_version_file(ulpgateConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ulpgateConfig.cmake ${PROJECT_BINARY_DIR}/ulpgateConfigVersion.cmake
              cmake/FindArb.cmake cmake/FindFFI.cmake cmake/FindMPFR.cmake cmake/FindSLEEF.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ulpgate)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/ulpgate)
install(FILES CONTRIBUTING.md LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/ulpgate)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
