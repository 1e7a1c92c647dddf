set(explaining explain/clusters.cpp explain/conditions.cpp explain/error_shape.cpp explain/explain.cpp explain/features.cpp
    explain/prober.cpp explain/size_patterns.cpp explain/size_scan.cpp explain/census.cpp explain/value_causes.cpp
    explain/path_causes.cpp explain/symptoms.cpp)
set(retrying search/diagnosis.cpp search/earlier_calls.cpp search/new_process.cpp search/recurrence.cpp search/steady_calls.cpp)
ulpgate_room(gate
  FOLDERS support declare generate execute judge files search explain run scalar testing
  FRONT gate.hpp gtest.hpp
  SOURCES
    support/blame.cpp support/cgroup.cpp support/numbers.cpp support/parallel.cpp support/random.cpp
    support/nans.cpp support/memory_use.cpp support/stop.cpp
    declare/answer.cpp declare/call.cpp declare/catalog.cpp declare/check_declaration.cpp
    declare/inputs.cpp declare/low_bits.cpp declare/make_kernel.cpp declare/measures.cpp declare/operation.cpp declare/pattern_regions.cpp declare/patterns.cpp
    declare/region_helpers.cpp declare/same_declaration.cpp declare/wording.cpp
    generate/added_regions.cpp generate/cutoffs.cpp generate/domain_search.cpp generate/plan.cpp
    generate/plan_sizes.cpp generate/planner.cpp generate/range_ends.cpp generate/enough_cases.cpp generate/sizes.cpp generate/valid_sizes.cpp generate/strides.cpp
    generate/few_shapes.cpp generate/plan_paths.cpp generate/sweep.cpp generate/large.cpp generate/plan_large.cpp generate/ration.cpp generate/series.cpp
    execute/channel.cpp execute/local_runner.cpp execute/process.cpp execute/read_outcome.cpp execute/request.cpp
    execute/contract_keys.cpp execute/cpp_runtime.cpp
    execute/runner.cpp execute/worker_runner.cpp execute/workspace.cpp
    execute/worker/arena.cpp execute/worker/bound_call.cpp execute/worker/direct_loops.cpp
    execute/worker/bulk_server.cpp execute/worker/code_constants.cpp execute/screen/host_screen.cpp
    execute/screen/tile.cpp execute/worker/listed_calls.cpp
    execute/worker/elf_exports.cpp execute/worker/guards.cpp execute/worker/library_loader.cpp execute/worker/loader_records.cpp
    execute/worker/kernel_watch.cpp execute/worker/placed_array.cpp execute/worker/plugin.cpp
    execute/worker/serve.cpp execute/worker/large_array.cpp execute/worker/large_call.cpp execute/worker/fold.cpp
    execute/worker/busy_stream.cpp execute/worker/lapack_call.cpp execute/worker/symbol_kinds.cpp
    judge/examine.cpp judge/invariance.cpp judge/oracle.cpp judge/by_bounds.cpp judge/by_precisions.cpp
    judge/plotted.cpp judge/rounding_tests.cpp judge/score.cpp judge/stray_doubles.cpp judge/tally.cpp judge/trial.cpp judge/wanted_value.cpp
    files/call_folder.cpp files/case_file.cpp files/config.cpp files/config_entry.cpp files/config_kernels.cpp
    files/describe.cpp files/npy.cpp files/stub.cpp
    search/call_ways.cpp search/way_trial.cpp
    search/enumerate.cpp search/extra_calls.cpp search/hidden_cutoffs.cpp search/hidden_scales.cpp search/result_changes.cpp
    search/failing_call.cpp search/hunt.cpp search/locate.cpp search/series_search.cpp search/shrink.cpp search/shrink_large.cpp
    ${retrying} ${explaining}
    run/climber.cpp run/pace.cpp run/embedded.cpp run/exchange.cpp run/range_probes.cpp run/replay.cpp run/rounding_stage.cpp run/safe_range.cpp run/verify.cpp
    scalar/jumps.cpp scalar/line.cpp scalar/runs.cpp scalar/templates.cpp scalar/tracked_reference.cpp scalar/turn_regions.cpp
    scalar/turns.cpp scalar/work.cpp
  PUBLIC ulpgate::reports ulpgate::scalar Boost::boost MPFR::MPFR
  PRIVATE ulpgate::reference hwy::hwy
          FFI::FFI SLEEF::SLEEF fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus Threads::Threads ${CMAKE_DL_LIBS})
# Shows judge/stray_doubles.cpp every double that enters a reference.
target_link_options(ulpgate_gate INTERFACE "LINKER:--wrap=mpfr_set_d,--wrap=mpfr_set_ld,--wrap=mpfr_get_d")
ulpgate_cold_sources(
  ${retrying} ${explaining} files/config.cpp files/config_entry.cpp files/config_kernels.cpp files/describe.cpp files/stub.cpp)
# Highway includes this again for every target.
ulpgate_separate_sources(execute/screen/tile.cpp)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=) # With a check on every access, forced inlining takes minutes to compile.
  set_property(SOURCE execute/screen/tile.cpp PROPERTY COMPILE_DEFINITIONS ULPGATE_SANITIZED)
endif()
# GCC's -O2 would leave the loops that make and read a tile's bits scalar.
set_property(SOURCE execute/screen/host_screen.cpp APPEND PROPERTY COMPILE_OPTIONS -ftree-vectorize)

if(ULPGATE_TESTS)
  ulpgate_tests(gate
    SOURCES
      support/cgroup_test.cpp support/numbers_test.cpp declare/catalog_test.cpp declare/low_bits_test.cpp declare/pattern_regions_test.cpp support/bisect_test.cpp generate/plan_test.cpp
      execute/contract_keys_test.cpp
      execute/worker/guards_test.cpp execute/worker/placed_array_test.cpp judge/oracle_test.cpp judge/score_test.cpp judge/sums_test.cpp
      files/call_folder_test.cpp files/config_test.cpp files/files_test.cpp search/search_test.cpp
      explain/size_patterns_test.cpp
      run/baseline_test.cpp run/planted_test.cpp run/promises_test.cpp run/verify_test.cpp
      scalar/templates_test.cpp
      testing/arrays.cpp testing/toys.cpp
    LIBRARIES ulpgate::gate nlohmann_json::nlohmann_json rapidcheck)
  ulpgate_link_hot_units_first(gate_test gate)
  add_test(NAME gate.layers COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/testing/layers_test.cmake)
  add_library(hostile_plugin MODULE testing/hostile_plugin.c)
  target_link_libraries(hostile_plugin PRIVATE m Threads::Threads)
  add_library(staged_plugin MODULE testing/staged_plugin.c)
  add_library(misspelt_plugin MODULE testing/staged_plugin.c)
  target_compile_definitions(misspelt_plugin PRIVATE MISSPELT)
  add_library(wrong_stages_plugin MODULE testing/staged_plugin.c)
  target_compile_definitions(wrong_stages_plugin PRIVATE WRONG_STAGES)
  foreach(plugin hostile_plugin staged_plugin misspelt_plugin wrong_stages_plugin)
    string(TOUPPER ${plugin} macro)
    target_compile_definitions(gate_test PRIVATE ${macro}="$<TARGET_FILE:${plugin}>")
    # Their faults are for the gate to find, not for a sanitizer.
    target_compile_options(${plugin} PRIVATE -fno-sanitize=all)
    ulpgate_warnings(${plugin})
    add_dependencies(gate_test ${plugin})
  endforeach()
endif()
