cmake_minimum_required(VERSION 3.25)
project(sinc LANGUAGES CXX)

if(NOT TARGET ulpgate::main)
  find_package(ulpgate REQUIRED)
endif()
add_executable(sinc_gate main.cpp)
target_link_libraries(sinc_gate PRIVATE ulpgate::main)

find_package(GTest)
if(GTest_FOUND)
  add_executable(sinc_gtest gate_test.cpp)
  target_link_libraries(sinc_gtest PRIVATE ulpgate::gate GTest::gtest_main)
endif()
