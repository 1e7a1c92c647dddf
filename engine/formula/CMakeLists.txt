set(setting_up advice.cpp advice_on_arithmetic.cpp arithmetic.cpp bind.cpp blas_contract.cpp c_types.cpp formulas.cpp given_code.cpp input_space.cpp lapack_names.cpp screen_compiler.cpp matching.cpp prototype.cpp standard_names.cpp)
ulpgate_room(formulas
  SOURCES ${setting_up} array_regions.cpp call_values.cpp comparison_regions.cpp condition_regions.cpp cutoffs.cpp domain.cpp far_regions.cpp
          hard_angles.cpp limits.cpp signature.cpp point_regions.cpp tolerance.cpp specification.cpp typical_region.cpp wide_integers.cpp
          codes.cpp complex_domain.cpp complex_measure.cpp distinct.cpp rank_regions.cpp ties.cpp
          ensured_rules.cpp matrix_draws.cpp residuals.cpp structures.cpp
  PUBLIC ulpgate::gate ulpgate::formula
  PRIVATE ulpgate::source fmt::fmt)
ulpgate_cold_sources(${setting_up})
ulpgate_tests(screen SOURCES screen_test.cpp LIBRARIES ulpgate::formulas hwy::hwy GTest::gtest_main)
