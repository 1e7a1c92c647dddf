ulpgate_room(gate
  FRONT gate.hpp gtest.hpp
  SOURCES
    call_folder.cpp config.cpp describe.cpp embedded.cpp exchange.cpp npy.cpp stub.cpp
    hunt.cpp locate.cpp mutation.cpp
    call.cpp case_file.cpp catalog.cpp cutoffs.cpp inputs.cpp measures.cpp operation.cpp oracle.cpp
    parallel.cpp plan.cpp random.cpp runner.cpp shrink.cpp sweep.cpp tally.cpp trial.cpp verify.cpp workspace.cpp
    worker/arena.cpp worker/channel.cpp worker/elf_exports.cpp worker/guards.cpp worker/plugin.cpp
    worker/process.cpp worker/read_outcome.cpp worker/serve.cpp
  PUBLIC ulpgate::reports Boost::boost MPFR::MPFR
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus Threads::Threads ${CMAKE_DL_LIBS})
ulpgate_cold_sources(config.cpp describe.cpp exchange.cpp stub.cpp worker/plugin.cpp)

if(ULPGATE_TESTS)
  ulpgate_tests(gate SOURCES config_test.cpp files_test.cpp verify_test.cpp worker/guards_test.cpp testing/toys.cpp
                     LIBRARIES ulpgate::gate rapidcheck)
  add_library(hostile_plugin MODULE testing/hostile_plugin.c)
  target_link_libraries(hostile_plugin PRIVATE m)
  add_library(staged_plugin MODULE testing/staged_plugin.c)
  add_library(misspelt_plugin MODULE testing/staged_plugin.c)
  target_compile_definitions(misspelt_plugin PRIVATE MISSPELT)
  foreach(plugin hostile_plugin staged_plugin misspelt_plugin)
    string(TOUPPER ${plugin} macro)
    target_compile_definitions(gate_test PRIVATE ${macro}="$<TARGET_FILE:${plugin}>")
    # Their faults are for the gate to find, not for a sanitizer.
    target_compile_options(${plugin} PRIVATE -fno-sanitize=all)
    ulpgate_warnings(${plugin})
    add_dependencies(gate_test ${plugin})
  endforeach()
endif()
