ulpgate_room(reports
  SOURCES
    record/files.cpp record/json.cpp record/number_text.cpp record/provenance.cpp record/shortage.cpp record/text.cpp record/ulp_errors.cpp
    verdict/baseline.cpp verdict/causes.cpp verdict/enumeration.cpp verdict/merge.cpp verdict/remarks.cpp verdict/verdict.cpp
    writers/accuracy_table.cpp writers/error_plots.cpp writers/figures.cpp writers/grid.cpp
    writers/folder.cpp writers/html.cpp writers/junit.cpp writers/markdown.cpp writers/markup.cpp writers/plot.cpp
    writers/output_folder.cpp writers/ownership.cpp writers/streams.cpp writers/terminal.cpp
  PUBLIC ulpgate::core
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} -ffp-contract=off" flags)
set(compiler "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(ULPGATE_HAS_CUDA)
  string(APPEND compiler ", nvcc ${CMAKE_CUDA_COMPILER_VERSION}")
endif()
add_custom_target(ulpgate_build_facts
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/build_facts.hpp
          -DVERSION=${PROJECT_VERSION} -DCOMPILER=${compiler} -DFLAGS=${flags} -P ${PROJECT_SOURCE_DIR}/cmake/build_facts.cmake
  BYPRODUCTS build_facts.hpp
  VERBATIM)
add_dependencies(ulpgate_reports ulpgate_build_facts)
ulpgate_embed(ulpgate_reports page_style writers/page.css)
ulpgate_tests(writers SOURCES record/files_test.cpp record/ulp_errors_test.cpp verdict/verdict_test.cpp writers/junit_test.cpp
                              writers/output_folder_test.cpp
                      LIBRARIES ulpgate::reports nlohmann_json::nlohmann_json GTest::gtest_main)
ulpgate_cold_sources(
  record/json.cpp record/provenance.cpp verdict/baseline.cpp verdict/causes.cpp
  writers/accuracy_table.cpp writers/figures.cpp
  writers/error_plots.cpp writers/folder.cpp writers/grid.cpp writers/html.cpp writers/junit.cpp writers/markdown.cpp
  writers/output_folder.cpp writers/ownership.cpp writers/markup.cpp writers/plot.cpp writers/streams.cpp writers/terminal.cpp)
