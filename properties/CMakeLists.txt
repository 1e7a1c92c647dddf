ulpgate_room(families
  FOLDERS clover common edges mutants phylo stout
  SOURCES
    clover/arrays.cpp clover/draws.cpp clover/family.cpp clover/invert.cpp clover/recode.cpp
    clover/references.cpp clover/scales.cpp clover/twist.cpp
    edges/family.cpp edges/sweep.cpp
    common/backends.cpp common/families.cpp common/known_cases.cpp common/measurement.cpp
    mutants/call_flaws.cpp mutants/mutants.cpp mutants/usual_practice.cpp
    phylo/allowance.cpp phylo/branch_rounding.cpp phylo/claim.cpp phylo/rate_mixture.cpp phylo/refit.cpp
    phylo/branches.cpp phylo/children.cpp phylo/combine.cpp phylo/derivatives.cpp phylo/family.cpp
    phylo/likelihood.cpp phylo/log_likelihood.cpp phylo/pmatrix.cpp phylo/references.cpp phylo/scaling.cpp
    phylo/repeat_walk.cpp phylo/repeats.cpp
    phylo/rescale_limits.cpp phylo/schedule.cpp phylo/sum.cpp phylo/tree_driver.cpp phylo/tree_reference.cpp
    stout/domain.cpp stout/family.cpp stout/field_driver.cpp stout/field_reference.cpp stout/references.cpp
    stout/smear.cpp stout/step.cpp stout/sweep.cpp
  PUBLIC ulpgate::gpu ulpgate::fixtures ulpgate::reference
  PRIVATE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)

ulpgate_cold_sources(common/known_cases.cpp mutants/call_flaws.cpp mutants/mutants.cpp mutants/usual_practice.cpp
                     phylo/tree_reference.cpp)
ulpgate_embed(ulpgate_families worst_cases ../fixtures/cases/worst_cases.json)

if(ULPGATE_TESTS)
  ulpgate_tests(families
    SOURCES
      clover/laws_test.cpp clover/layout_test.cpp common/families_test.cpp common/testing/subjects.cpp
      edges/laws_test.cpp mutants/mutants_test.cpp phylo/laws_test.cpp phylo/rescale_limits_test.cpp
      stout/laws_test.cpp
    LIBRARIES ulpgate::families nlohmann_json::nlohmann_json rapidcheck)
  ulpgate_link_hot_units_first(families_test gate fixtures families)
  target_compile_definitions(families_test PRIVATE MUTANT_PROOFS="${PROJECT_SOURCE_DIR}/fixtures/cases/mutant_proofs.json")
endif()
