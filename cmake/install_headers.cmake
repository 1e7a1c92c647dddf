# Runs as part of the installation, so that it reads the headers as they are then.

# Installs a header as <ulpgate/NAME> under `includes`, and every header of ours that it includes, however indirectly.
function(ulpgate_install_header header name includes)
  cmake_path(ABSOLUTE_PATH includes BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/ OUTPUT_VARIABLE root)
  cmake_path(GET name PARENT_PATH folder)
  file(INSTALL ${header} DESTINATION ${root}/ulpgate/${folder})
  file(STRINGS ${header} included REGEX "^#include <ulpgate/")
  list(TRANSFORM included REPLACE "^#include <ulpgate/([^>]+)>.*" "\\1")
  foreach(next ${included})
    get_property(is_installed GLOBAL PROPERTY ulpgate_installed_${next})
    if(NOT is_installed)
      set_property(GLOBAL PROPERTY ulpgate_installed_${next} TRUE)
      ulpgate_install_header(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../${next} ${next} ${includes})
    endif()
  endforeach()
endfunction()
