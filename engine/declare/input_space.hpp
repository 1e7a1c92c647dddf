// Every input of an operation, so that they can be counted through.
#pragma once

#include <string>

#include <ulpgate/engine/declare/screen_program.hpp>

namespace ulpgate {

struct InputSpace {
  screen::Program program;
  /// 0 if they cannot be.
  std::uint64_t count = 0;
  /// Why they cannot be counted, or else why they cannot be screened, or nothing.
  std::string obstacle;
};

}  // namespace ulpgate
