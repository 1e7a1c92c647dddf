ulpgate_room(main
  FRONT main.hpp
  SOURCES
    bench.cpp compare.cpp check.cpp describe.cpp export.cpp hunt.cpp likelihood.cpp mutants.cpp list.cpp measurements.cpp merge.cpp options.cpp program.cpp
    progress.cpp publish.cpp replay.cpp report.cpp smear.cpp verify.cpp
  PUBLIC ulpgate::gate
  PRIVATE ulpgate::bench ulpgate::families CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(ulpgate_main PRIVATE -Og)

add_executable(ulpgate main.cpp)
target_link_libraries(ulpgate PRIVATE ulpgate::main ulpgate::families)
ulpgate_warnings(ulpgate)
install(TARGETS ulpgate)
