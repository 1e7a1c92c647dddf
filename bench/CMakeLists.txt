ulpgate_room(bench
  SOURCES ceiling.cpp compare.cpp history.cpp peer_tree.cpp rounds.cpp suite.cpp timer.cpp timings.cpp watch.cpp workload.cpp
  PUBLIC ulpgate::gate
  PRIVATE ulpgate::families ulpgate::formulas benchmark::benchmark fmt::fmt hwy::hwy nlohmann_json::nlohmann_json pugixml::pugixml)
ulpgate_cold_sources(compare.cpp history.cpp peer_tree.cpp rounds.cpp suite.cpp timings.cpp)

if(ULPGATE_HAS_CUDA)
  target_sources(ulpgate_bench PRIVATE gpu_ceiling.cu)
  ulpgate_cuda(ulpgate_bench)
endif()
