ulpgate_room(reference PUBLIC ulpgate::core Boost::boost MPFR::MPFR)
ulpgate_tests(reference SOURCES stout_test.cpp LIBRARIES ulpgate::reference GTest::gtest_main)
add_subdirectory(formula)
add_subdirectory(scalar)
