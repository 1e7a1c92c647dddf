ulpgate_room(source SOURCES build.cpp containment.cpp library.cpp mend.cpp rewrite.cpp tokens.cpp PUBLIC ulpgate::gate PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
ulpgate_cold_sources(build.cpp mend.cpp rewrite.cpp tokens.cpp)
# The program carries what a user's source is compiled with, so a wheel needs no headers.
foreach(header real entry carried/arguments carried/complex carried/prelude)
  cmake_path(GET header FILENAME name)
  ulpgate_embed(ulpgate_source carried_${name} ${PROJECT_SOURCE_DIR}/reference/scalar/${header}.hpp)
endforeach()
