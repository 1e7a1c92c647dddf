ulpgate_room(bench
  SOURCES ceiling.cpp compare.cpp gpu_kernels.cpp gpu_stopwatch.cpp gpu_trace.cpp history.cpp peer_tree.cpp roofline.cpp rounds.cpp
          suite.cpp timer.cpp timings.cpp watch.cpp workload.cpp
  PUBLIC ulpgate::gate
  PRIVATE ulpgate::families ulpgate::formulas benchmark::benchmark fmt::fmt hwy::hwy nlohmann_json::nlohmann_json pugixml::pugixml
          ${CMAKE_DL_LIBS})
ulpgate_cold_sources(compare.cpp history.cpp peer_tree.cpp rounds.cpp suite.cpp timings.cpp)
# Python's worker needs this one, and must not get the families with it.
ulpgate_separate_sources(timings.cpp)
