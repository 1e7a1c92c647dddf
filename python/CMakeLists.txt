add_library(ulpgate_python MODULE native/records.cpp native/worker.cpp)
target_link_libraries(ulpgate_python PRIVATE ulpgate::bench benchmark::benchmark ulpgate::formulas ulpgate::gpu fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# It shares a process with frameworks that have their own copies of our libraries, so it exports none of them.
target_link_options(ulpgate_python PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
ulpgate_cold_sources(native/records.cpp)
ulpgate_warnings(ulpgate_python)

# A library's folder that is not the system's, as in a conda environment, must be found after installing too.
if(SKBUILD)
  set_target_properties(ulpgate ulpgate_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS ulpgate ulpgate_python DESTINATION ulpgate/native COMPONENT python EXCLUDE_FROM_ALL)
