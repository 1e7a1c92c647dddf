// A call as a folder with one .npy file for each array.
#pragma once

#include <filesystem>

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

std::filesystem::path file_of(const std::filesystem::path& folder, const ArraySpec& array);

void write_inputs(const Operation& operation, const Call& call, const std::filesystem::path& folder);

/// Without sizes, the arrays' shapes give them. Throws InputError for a missing file, or a wrong type or
/// shape.
Call read_arrays(const Operation& operation, Role role, const std::filesystem::path& folder,
                 const std::optional<Sizes>& given_sizes = {});

/// The calls in a folder and below it, for each of one operation's formats. The types tell the format.
/// Long maps are split, and whatever the configuration rules out is left out.
std::vector<std::vector<Call>> read_user_inputs(const std::vector<const Operation*>& formats,
                                                const std::filesystem::path& folder);

}  // namespace ulpgate
