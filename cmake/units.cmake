# Most of a source's compile time goes on library headers and on templates that its neighbours need too. So CMake's
# unity build joins the sources of one folder, which is about 2.5 times as fast. Their private names must differ.
option(ULPGATE_JOIN_SOURCES "Compile each folder's sources as a few units" ON)

# For code that takes long to optimise and little time to run. To Clang, -Og is -O1.
set(ULPGATE_COLD $<IF:$<CXX_COMPILER_ID:GNU>,-Og,-O0>)

function(ulpgate_group_sources target)
  set(most_in_a_unit 12)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    get_source_file_property(is_separate ${source} SKIP_UNITY_BUILD_INCLUSION)
    get_source_file_property(options ${source} COMPILE_OPTIONS)
    if(is_separate OR (options AND NOT options STREQUAL ULPGATE_COLD))
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    if(target MATCHES "_test$" OR NOT folder)
      set(folder ${target})
    endif()
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(options)
      string(APPEND group _cold)
    endif()
    list(LENGTH earlier_in_${group} earlier)
    list(APPEND earlier_in_${group} ${source})
    math(EXPR part "${earlier} / ${most_in_a_unit}")
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group}_${part})
    # CMake joins no source that has options of its own, so they go to the unit.
    if(options)
      set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS)
      set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_${part}_cxx.cxx
                   PROPERTY COMPILE_OPTIONS ${options})
    endif()
  endforeach()
endfunction()

# Waits for the end of the folder's CMakeLists.txt, when every source and its options are known.
function(ulpgate_join_sources target)
  if(ULPGATE_JOIN_SOURCES)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL ulpgate_group_sources ${target})")
  endif()
endfunction()

function(ulpgate_separate_sources)
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION TRUE)
endfunction()

function(ulpgate_cold_sources)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS ${ULPGATE_COLD})
endfunction()

# ulpgate_link_hot_units_first(PROGRAM rooms...). The linker keeps the first copy that it meets of an inline function,
# and a cold unit's copy would slow every caller.
function(ulpgate_link_hot_units_first program)
  foreach(room ${ARGN})
    target_link_options(${program} PRIVATE $<FILTER:$<FILTER:$<TARGET_OBJECTS:ulpgate_${room}>,INCLUDE,/Unity/>,EXCLUDE,_cold_>)
  endforeach()
endfunction()
