// Joins the kernels of ulpgate.toml with those of the command line, and binds each to its operations.
#include <ulpgate/cli/support/kernels.hpp>

#include <fmt/format.h>

#include <ulpgate/cli/support/backends.hpp>
#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

// What two filters both name, as a filter.
std::optional<std::string> common_part(const std::string& a, const std::string& b) {
  const std::string first = without_format(a);
  const std::string second = without_format(b);
  const std::string format = std::max(a.substr(first.size()), b.substr(second.size()));
  const bool formats_agree = a == first || b == second || (a.ends_with(format) && b.ends_with(format));
  if (!formats_agree ||
      !(first == second || first.starts_with(second + ".") || second.starts_with(first + ".")))
    return {};
  return std::max(first, second) + format;
}

std::vector<std::string> common_parts(const std::string& listed, const std::vector<std::string>& filters) {
  std::vector<std::string> parts(filters.empty() ? 1 : 0, listed);
  for (const std::string& filter : filters) {
    if (const auto part = common_part(listed, filter)) parts.push_back(*part);
  }
  return parts;
}

std::vector<KernelEntry> listed_kernels(const Job& job, const std::vector<std::string>& filters,
                                        const ConfigFile& config, std::vector<std::string>& notes) {
  const Backends named(job);
  std::vector<KernelEntry> kernels;
  for (KernelEntry kernel : config.listed.kernels) {
    if (kernel.name.empty()) kernel.name = std::filesystem::path(kernel.library).stem();
    const std::vector<std::string> parts = common_parts(kernel.operations[0], filters);
    if (parts.empty()) continue;
    // A --plugin that has a listed kernel's name is another build of it.
    const auto build = std::ranges::find(named.plugins, kernel.name, &BackendSource::name);
    const bool is_rebuilt = build != named.plugins.end();
    if (job.names_backends() && !is_rebuilt && std::ranges::count(job.backends, kernel.name) == 0) {
      if (job.backends.empty() && job.case_file.empty())
        notes.push_back(fmt::format("--plugin leaves out the listed kernel '{}' for {}; --backend can add it",
                                    kernel.name, parts[0]));
      continue;
    }
    kernel.library = is_rebuilt ? library_file(build->library, {}, named.workers)
                                : library_file(kernel.library, config.folder(), named.workers);
    kernel.has_wider_terms = kernel.function.empty() && parts != kernel.operations;
    kernel.operations = parts;
    if (!kernel.function.empty()) kernel.operations.resize(1);
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

// A key of wider terms may apply to nothing that is judged here. That is a mistake only if the job states it.
void set_aside_idle_keys(const Job& job, const KernelEntry& kernel, const Catalog& catalog,
                         BackendSource& source, std::vector<std::string>& notes) {
  std::vector<const Operation*> judged;
  for (const Operation& operation : catalog.operations) {
    const bool is_bound = source.bindings.empty() ||
                          std::ranges::count(source.bindings, operation.key(), &Binding::operation) > 0;
    const bool is_its_own =
        operation.backends.empty() || std::ranges::count(operation.backends, source.name) > 0;
    if (is_bound && is_its_own && is_kernel_for(kernel, operation)) judged.push_back(&operation);
  }
  if (judged.empty()) return;
  for (const IdleKey& key : remove_idle_keys(source.terms, judged)) {
    if (!job.contract.states(key.name)) notes.push_back(fmt::format("{}: {}", source.name, key.reason));
  }
  source.terms.override_with(job.contract);
}

}  // namespace

std::vector<KernelEntry> choose_kernels(const Job& job, const std::vector<std::string>& filters,
                                        const ConfigFile& config, const SavedCase& replayed,
                                        std::vector<std::string>& notes) {
  const bool has_function = !job.function.empty();
  if (job.plugins.empty() && (has_function || !job.contract.stated.empty()))
    throw InputError("--function, --contract and the options of an arithmetic need a --plugin");
  std::vector<KernelEntry> kernels;
  if (!has_function) kernels = listed_kernels(job, filters, config, notes);

  const Backends named(job);
  const std::size_t listed = kernels.size();
  for (const BackendSource& plugin : named.plugins) {
    if (std::ranges::count(std::span(kernels).first(listed), plugin.name, &KernelEntry::name) > 0) continue;
    kernels.push_back(
        {.name = plugin.name,
         .library = library_file(plugin.library, {}, named.workers),
         .operations = filters,
         .function = has_function ? job.function : replayed.function,
         .source = has_function || job.case_file.empty() ? "--function" : job.case_file + ": function",
         .terms = read_terms(replayed.contract, job.case_file + ": contract")});
  }

  for (KernelEntry& kernel : kernels) {
    kernel.has_wider_terms |= !job.case_file.empty();
    kernel.terms.override_with(job.contract);
    if (job.budget) kernel.terms.override_with({{}, *job.budget, {"budget"}});
    if (const std::string clash = clash_in(kernel.terms); !clash.empty())
      throw InputError("--contract", clash);
    if (!kernel.terms.states("flushes_subnormals") && !is_python_kernel(kernel.library))
      kernel.terms.flushes_subnormals = says_it_flushes(kernel.library, named.workers);
  }
  return kernels;
}

std::vector<BackendSource> bind_kernel(const Job& job, const KernelEntry& kernel, Formulas& formulas,
                                       Catalog& catalog, std::vector<std::string>& notes) {
  std::vector<BackendSource> sources = is_python_kernel(kernel.library)
                                           ? std::vector{bind_python_kernel(kernel, formulas, catalog, notes)}
                                           : formulas.bind(kernel);
  for (BackendSource& source : sources) {
    if (kernel.has_wider_terms) set_aside_idle_keys(job, kernel, catalog, source, notes);
  }
  return sources;
}

bool is_kernel_for(const KernelEntry& kernel, const std::string& filter) {
  return !common_parts(filter, kernel.operations).empty();
}

bool is_kernel_for(const KernelEntry& kernel, const Operation& operation) {
  const auto names_it = [&](const std::string& filter) { return matches(operation, filter); };
  return kernel.operations.empty() || std::ranges::any_of(kernel.operations, names_it);
}

std::string without_format(const std::string& filter) { return filter.substr(0, filter.find('/')); }

}  // namespace ulpgate
