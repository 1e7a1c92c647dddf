// For a kernel in another language or on another machine: the sweep goes out as files, and its outputs come
// back.
#pragma once

#include <filesystem>

#include <ulpgate/engine/run/verify.hpp>

namespace ulpgate {

/// Writes the sweeps of one operation's formats, and manifest.json. Returns the number of calls.
std::size_t export_sweeps(const std::vector<const Operation*>& formats, const VerifyOptions& options,
                          const std::filesystem::path& folder);

/// Judges the outputs saved beside the exported inputs, as the backend `name`. A format with no outputs at
/// all is not-run. Throws InputError for any other missing file, a wrong type or shape, or changed inputs.
void check_outputs(const std::vector<const Operation*>& formats, const std::filesystem::path& folder,
                   const std::string& name, std::size_t threads, Run& run);

}  // namespace ulpgate
