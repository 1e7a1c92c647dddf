// What a job comes to: its operations, declared and configured in the catalog, and the kernels to call.
#pragma once

#include <ulpgate/cli/support/backends.hpp>
#include <ulpgate/cli/support/config_file.hpp>
#include <ulpgate/engine/files/config.hpp>

namespace ulpgate {

class Formulas;

class Subjects {
 public:
  /// Whether the job's plug-ins and the listed kernels are bound to their formulas.
  enum class Kernels { unbound, bound };

  /// A replayed case lends its formula, prototype and contract, wherever the job gives none. It refers to the
  /// job and the catalog.
  Subjects(const Job& job, Catalog& catalog, Kernels kernels, const SavedCase& replayed = {});

  std::vector<const Operation*> operations() const;
  /// Throws InputError unless they are the formats of one operation.
  std::vector<const Operation*> one_operation() const;

  /// Throws InputError if the configuration is one for the user's own kernels, and nothing names any.
  void require_a_kernel() const;
  /// Throws InputError if a waiver or a budget of one of the operations names a backend that is neither built
  /// in nor among the runners.
  void check_configured_backends(const std::vector<const Operation*>& judged, const Runners& runners) const;
  /// Adds what the libraries lacked, and how a formula could admit what its kernel does.
  void add_notes(const std::vector<const Operation*>& judged, Report& report) const;

  /// The job's operations as the catalog knows them, or else those of the listed kernels.
  std::vector<std::string> filters;
  ConfigFile config;
  Configuration configuration;
  Backends backends;
  /// Those of the listed kernels, by `Operation::key`.
  std::map<std::string, std::vector<NamedShape>> named_shapes;
  /// The build that --against names, bound as the plug-in is.
  std::vector<BackendSource> old_plugins;

 private:
  void add_formulas(Formulas& formulas, const SavedCase& replayed);
  void add_format_to_filters(const Formulas& formulas);
  void take_filters_from(const std::vector<KernelEntry>& chosen);
  void bind(const std::vector<KernelEntry>& chosen, Formulas& formulas);
  void expand_families(Kernels kernels);
  void apply_budget();

  const Job& job_;
  Catalog& catalog_;
  std::vector<std::string> notes_;
  /// The configuration changes what is asked of the program's own operations, and declares none.
  bool configures_built_ins_ = false;
};

}  // namespace ulpgate
