// Notes that tell a kernel's owner what would admit its findings, if that is what the kernel means to do.
#pragma once

#include <ulpgate/engine/run/verify.hpp>

namespace ulpgate {

/// Each size of the realistic call that advice is checked on.
inline constexpr std::size_t size_to_inspect = 16;

bool is_result_of(const Result& result, const Operation& operation);

/// Notes on a contract that would admit a kernel's offsets, and on a step that makes a tolerance too wide.
void add_advice(const Operation& operation, Report& report);

/// Judges each kernel that failed again under looser arithmetics, and notes the tightest that it passes.
void advise_on_arithmetic(const Operation& operation, const Runners& runners, VerifyOptions options,
                          Report& report);

}  // namespace ulpgate
