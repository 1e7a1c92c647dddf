# Other libraries, as plug-ins that `bench` loads from lib/peers. They are never installed: libpll is AGPL.
function(add_peer name library)
  add_library(${name}_peer MODULE ${ARGN})
  target_link_libraries(${name}_peer PRIVATE ${library})
  set_target_properties(${name}_peer PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                                LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/peers)
  ulpgate_warnings(${name}_peer)
  add_dependencies(ulpgate ${name}_peer)
endfunction()

find_library(PLL_LIBRARY pll)
find_path(PLL_INCLUDE libpll/pll.h)
if(PLL_LIBRARY AND PLL_INCLUDE)
  add_peer(libpll ${PLL_LIBRARY} libpll_tree.c ${PROJECT_SOURCE_DIR}/examples/libpll/libpll_plugin.c)
  target_include_directories(libpll_peer SYSTEM PRIVATE ${PLL_INCLUDE})
endif()

find_library(BEAGLE_LIBRARY hmsbeagle)
find_path(BEAGLE_INCLUDE libhmsbeagle/beagle.h PATH_SUFFIXES libhmsbeagle-1)
if(BEAGLE_LIBRARY AND BEAGLE_INCLUDE)
  add_peer(beagle ${BEAGLE_LIBRARY} beagle_partials.c beagle_tree.c)
  target_include_directories(beagle_peer SYSTEM PRIVATE ${BEAGLE_INCLUDE})
endif()
