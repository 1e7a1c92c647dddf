ulpgate_room(main
  FRONT main.hpp
  SOURCES
    commands/bench.cpp commands/check.cpp commands/compare.cpp commands/describe.cpp commands/export.cpp
    commands/hunt.cpp commands/likelihood.cpp commands/list.cpp commands/merge.cpp commands/mutants.cpp
    commands/replay.cpp commands/report.cpp commands/smear.cpp commands/verify.cpp
    program.cpp
    support/backends.cpp support/config_file.cpp support/job.cpp support/kernels.cpp support/library_questions.cpp
    support/measurements.cpp support/problem_options.cpp support/progress.cpp support/publish.cpp
    support/python_declines.cpp support/python_kernel.cpp support/python_reference.cpp
    support/subjects.cpp support/values.cpp
  PUBLIC ulpgate::gate
  PRIVATE ulpgate::bench ulpgate::families ulpgate::formulas CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(ulpgate_main PRIVATE ${ULPGATE_COLD})

add_executable(ulpgate main.cpp)
target_link_libraries(ulpgate PRIVATE ulpgate::main ulpgate::families)
# A RUNPATH, since the loader would search an RPATH for a plug-in's libraries too.
target_link_options(ulpgate PRIVATE LINKER:--enable-new-dtags)
ulpgate_link_hot_units_first(ulpgate gate formula formulas fixtures families)
ulpgate_warnings(ulpgate)
install(TARGETS ulpgate)

if(ULPGATE_TESTS)
  # Compiled in every build so that it stays current, and linked where there is libFuzzer.
  add_library(fuzz_target OBJECT ${PROJECT_SOURCE_DIR}/tests/fuzz/readers.cpp)
  target_link_libraries(fuzz_target PUBLIC ulpgate::bench ulpgate::families ulpgate::formulas)
  ulpgate_cold_sources(${PROJECT_SOURCE_DIR}/tests/fuzz/readers.cpp)
  ulpgate_warnings(fuzz_target)
  if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(fuzz_readers)
    target_link_libraries(fuzz_readers PRIVATE fuzz_target -fsanitize=fuzzer)
  endif()

  add_test(NAME quick_gate COMMAND ulpgate verify --effort quick)
endif()
