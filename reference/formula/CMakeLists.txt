set(language language/calls.cpp language/declarations.cpp language/expressions.cpp language/lexer.cpp language/nodes.cpp
    language/parser.cpp language/source.cpp language/statements.cpp language/complex.cpp language/complex_functions.cpp
    language/ensuring.cpp language/given.cpp language/outline.cpp language/structures.cpp)
set(passes passes/addends.cpp
    passes/describe.cpp passes/idioms.cpp passes/items.cpp passes/lower.cpp passes/open_sums.cpp
    passes/products.cpp passes/schedule.cpp passes/uses.cpp passes/windows.cpp passes/work.cpp)
ulpgate_room(formula
  SOURCES ${language} ${passes} domain.cpp evaluation.cpp exercise.cpp formula.cpp inspection.cpp precision.cpp
          probes.cpp shape_of_values.cpp underflow.cpp
          evaluate/blocks.cpp evaluate/lanes.cpp evaluate/levels.cpp evaluate/plain_walker.cpp evaluate/value.cpp
          evaluate/choices.cpp evaluate/ranking.cpp numbers/codes.cpp numbers/integers.cpp numbers/special.cpp
          evaluate/spectrum.cpp numbers/fourier.cpp
          numbers/ball.cpp numbers/ball_functions.cpp numbers/ball_pairs.cpp numbers/fast.cpp
          numbers/fast_functions.cpp numbers/functions.cpp numbers/plain.cpp numbers/rough.cpp
  PUBLIC ulpgate::core
  PRIVATE Arb::Arb MPFR::MPFR fmt::fmt hwy::hwy)
# Highway includes this again for every target.
ulpgate_separate_sources(evaluate/lanes.cpp)
ulpgate_cold_sources(${language} ${passes} exercise.cpp formula.cpp)
# Packing a number's few doubles into vectors only stalls the loads that follow.
target_compile_options(ulpgate_formula PRIVATE -fno-tree-slp-vectorize)

# formulas/FAMILY/NAME.formula becomes the built-in formula FAMILY.NAME.
file(GLOB files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/../formulas/*/*.formula)
set(entries "")
foreach(file ${files})
  string(REGEX REPLACE ".*/([^/]+)/([^/]+)\\.formula$" "\\1.\\2" name ${file})
  file(READ ${file} text)
  string(APPEND entries "{\"${name}\", R\"~(${text})~\"},\n")
endforeach()
file(CONFIGURE OUTPUT builtin_formulas.inc CONTENT "@entries@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
target_include_directories(ulpgate_formula SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

ulpgate_tests(formula_language SOURCES evaluation_test.cpp evaluate/blocks_test.cpp evaluate/plain_walker_test.cpp
                                       evaluate/ranking_test.cpp evaluate/tolerance_test.cpp numbers/rows_test.cpp
                                       language/complex_test.cpp language/language_test.cpp passes/passes_test.cpp
              LIBRARIES ulpgate::formula MPFR::MPFR hwy::hwy Threads::Threads rapidcheck GTest::gtest_main)
if(ULPGATE_TESTS)
  add_executable(formula_speed EXCLUDE_FROM_ALL testing/speed.cpp)
  target_link_libraries(formula_speed PRIVATE ulpgate::formula fmt::fmt)
  ulpgate_warnings(formula_speed)
endif()
