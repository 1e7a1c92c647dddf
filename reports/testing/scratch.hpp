// A scratch folder and a matcher, for the tests of code that handles files.
#pragma once

#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/record/files.hpp>

namespace ulpgate {

/// Gives each test an empty folder.
class ScratchTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(here); }

  const std::filesystem::path here = make_temporary_folder();
};

/// Matches a function that throws InputError with these words.
inline auto is_refused_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

}  // namespace ulpgate
