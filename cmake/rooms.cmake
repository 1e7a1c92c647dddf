# How a folder becomes a library or a test program.

function(ulpgate_warnings target)
  set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND warnings -Wno-restrict) # GCC bug 105329: it fires inside std::string.
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>")
endfunction()

# ulpgate_room(NAME [SOURCES ...] [PUBLIC libraries...] [PRIVATE libraries...] [FOLDERS ...] [FRONT ...])
#
# Makes the current folder, or the listed ones in it, the library ulpgate::NAME. Its headers are visible as
# <ulpgate/FOLDER/...> through an include path of its own, so a room can include only what it links.
# FRONT headers are also visible directly, as <ulpgate/HEADER>.
function(ulpgate_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "SOURCES;PUBLIC;PRIVATE;FOLDERS;FRONT")
  set(target ulpgate_${name})
  set(scope INTERFACE)
  if(room_SOURCES)
    set(scope PUBLIC)
    add_library(${target} STATIC ${room_SOURCES})
    target_link_libraries(${target} PRIVATE ${room_PRIVATE})
    # Error-free sums and repeatable cases need each operation rounded as it is written.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-fast-math>)
    ulpgate_warnings(${target})
    ulpgate_join_sources(${target})
  else()
    add_library(${target} INTERFACE)
  endif()
  add_library(ulpgate::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(${target} ${scope} ${room_PUBLIC})
  target_compile_features(${target} ${scope} cxx_std_20)

  set(root ${PROJECT_BINARY_DIR}/include/${name})
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${root}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(NOT room_FOLDERS)
    set(room_FOLDERS .)
  endif()
  foreach(folder ${room_FOLDERS})
    file(REAL_PATH ${folder} source)
    file(REAL_PATH ${PROJECT_SOURCE_DIR} top)
    file(RELATIVE_PATH relative ${top} ${source})
    cmake_path(GET relative PARENT_PATH parent)
    file(MAKE_DIRECTORY ${root}/ulpgate/${parent})
    file(CREATE_LINK ${source} ${root}/ulpgate/${relative} SYMBOLIC)
  endforeach()
  foreach(header ${room_FRONT})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${root}/ulpgate/${header} SYMBOLIC)
  endforeach()
  install(TARGETS ${target} EXPORT ulpgate_${name})
  install(EXPORT ulpgate_${name} NAMESPACE ulpgate:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ulpgate)
endfunction()

# ulpgate_tests(NAME SOURCES ... LIBRARIES ...) makes one GoogleTest program, and one CTest test of it.
function(ulpgate_tests name)
  if(NOT ULPGATE_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${tests_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${tests_LIBRARIES} GTest::gmock fmt::fmt)
  target_compile_options(${name}_test PRIVATE ${ULPGATE_COLD} -ffp-contract=off)
  ulpgate_warnings(${name}_test)
  ulpgate_join_sources(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

function(ulpgate_cuda target)
  target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY None)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # It does not know nvcc's flag yet.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  endif()
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
endfunction()

# Makes a text file the string constant NAME, in the generated header "NAME.hpp".
function(ulpgate_embed target name file)
  file(READ ${file} content)
  file(CONFIGURE OUTPUT ${name}.hpp CONTENT "#pragma once\ninline constexpr const char* @name@ = R\"~(@content@)~\";\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
