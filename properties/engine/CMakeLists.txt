ulpgate_room(gate
  FRONT gate.hpp gtest.hpp
  SOURCES
    call_folder.cpp config.cpp describe.cpp embedded.cpp exchange.cpp npy.cpp stub.cpp
    call.cpp case_file.cpp catalog.cpp cutoffs.cpp inputs.cpp measures.cpp operation.cpp oracle.cpp
    parallel.cpp plan.cpp random.cpp runner.cpp shrink.cpp sweep.cpp tally.cpp trial.cpp verify.cpp workspace.cpp
    worker/arena.cpp worker/channel.cpp worker/elf_exports.cpp worker/guards.cpp worker/plugin.cpp
    worker/process.cpp worker/read_outcome.cpp worker/serve.cpp
  PUBLIC ulpgate::reports Boost::boost MPFR::MPFR
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus Threads::Threads ${CMAKE_DL_LIBS})
ulpgate_cold_sources(config.cpp describe.cpp exchange.cpp stub.cpp worker/plugin.cpp)
