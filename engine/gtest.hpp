// The gate as a GoogleTest case, as <ulpgate/gtest.hpp>. Link ulpgate::gate.
#pragma once

#include <gtest/gtest.h>

#include <ulpgate/engine/run/embedded.hpp>

/// A test that passes if every default backend of the catalog does. VerifyOptions may follow the catalog.
#define ULPGATE_TEST(suite, name, ...)                                                         \
  TEST(suite, name) {                                                                          \
    const ::ulpgate::EmbeddedRun run = ::ulpgate::run_embedded(                                \
        {"--gtest_filter=" #suite "." #name, "--gtest_also_run_disabled_tests"}, __VA_ARGS__); \
    EXPECT_TRUE(run.passed) << run.text;                                                       \
  }
