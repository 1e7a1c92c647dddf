// What must be known of a library before it is bound to a formula. A worker answers, as only those load one.
#pragma once

#include <filesystem>

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/process.hpp>

namespace ulpgate {

void add_library_tasks(Catalog& catalog);

/// The file of that name in `folder`, or else the one that the loader finds.
std::string library_file(const std::string& library, const std::filesystem::path& folder,
                         const WorkerOptions& options);

/// Whether its export says that it flushes subnormal numbers, which a formula's tolerance must then admit.
bool says_it_flushes(const std::string& library, const WorkerOptions& options);

}  // namespace ulpgate
