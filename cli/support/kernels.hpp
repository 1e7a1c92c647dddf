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

// A Python callable as a plug-in. The package describes it in a file, which --plugin names in a library's
// place, so that a report's replay command works for it too. Its workers are the user's own interpreter.

bool is_python_kernel(const std::string& library);

/// Declares the formula as the kernel's file asks, and says how to call it. `notes` gets whatever that leaves
/// out of the sweep.
BackendSource bind_python_kernel(const KernelEntry& kernel, Formulas& formulas, Catalog& catalog,
                                 std::vector<std::string>& notes);

// What must be known of a library before it is bound to a formula. A worker answers, as only those load one.

void add_library_tasks(Catalog& catalog);

/// The file of that name in `folder`, or else the one that the loader finds.
std::string library_file(const std::string& library, const std::filesystem::path& folder,
                         const WorkerOptions& options);

/// Whether its export says that it flushes subnormal numbers, which a formula's tolerance must then admit.
bool says_it_flushes(const std::string& library, const WorkerOptions& options);

}  // namespace ulpgate
