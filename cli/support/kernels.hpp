// Which of the user's kernels a job judges, and how each is called.
#pragma once

#include <ulpgate/cli/support/config_file.hpp>
#include <ulpgate/engine/formula/formulas.hpp>

namespace ulpgate {

/// The [[kernel]]s that the job asks for, narrowed to the filters, and then each --plugin that is none of
/// them. The job's terms override theirs.
std::vector<KernelEntry> choose_kernels(const Job& job, const std::vector<std::string>& filters,
                                        const ConfigFile& config, const SavedCase& replayed,
                                        std::vector<std::string>& notes);

/// Declares the kernel's operations as its signature and its terms need, and says how to call it.
std::vector<BackendSource> bind_kernel(const Job& job, const KernelEntry& kernel, Formulas& formulas,
                                       Catalog& catalog, std::vector<std::string>& notes);

/// Whether the kernel is for any of what the filter names.
bool is_kernel_for(const KernelEntry& kernel, const std::string& filter);
/// Whether one of the kernel's filters names the operation. With none, all do.
bool is_kernel_for(const KernelEntry& kernel, const Operation& operation);

std::string without_format(const std::string& filter);

}  // namespace ulpgate
