cmake_minimum_required(VERSION 3.25)
project(kernels_only LANGUAGES CXX)

if(NOT TARGET ulpgate::kernels)
  find_package(ulpgate REQUIRED COMPONENTS kernels)
endif()
add_executable(kernels_only main.cpp)
target_link_libraries(kernels_only PRIVATE ulpgate::kernels)
