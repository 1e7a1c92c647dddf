#pragma once

#include <ulpgate/cli/support/options.hpp>
#include <ulpgate/engine/files/config_kernels.hpp>

namespace ulpgate {

class Formulas;

/// What a command works on: the operations that it names, a formula, and the kernels of the command line and
/// of ulpgate.toml.
class Subjects {
 public:
  /// For every command that takes a formula, and for those that also call a kernel.
  std::vector<Option> formula_options();
  std::vector<Option> kernel_options();

  /// Judges the case's own formula through its own prototype, wherever nothing else is given.
  void take_case(const SavedCase& saved, const std::string& file);
  /// For a command that takes an operation and then a folder, where --formula may stand for the first.
  void take_operation_before(const std::string& operation, std::string& folder);
  /// Declares the formulas that are asked for, binds the plug-ins of `backends`, and applies the
  /// configuration.
  Configuration prepare(Catalog& catalog, ConfigOption& config, BackendOptions* backends = nullptr);

  /// Throws InputError if the configuration is one for the user's own kernels, and nothing names any.
  void require_a_kernel(const BackendOptions& backends, const ConfigOption& config) const;

  std::vector<const Operation*> operations(const Catalog& catalog) const;
  /// Throws InputError unless they are the formats of one operation.
  std::vector<const Operation*> one_operation(const Catalog& catalog) const;
  /// The words that choose the same operation again.
  std::string words() const;
  bool has_formula() const { return !formula_.empty(); }
  /// Whether a stored result is in the format that was asked for.
  bool is_in_format(Format format) const;
  /// Adds what the libraries lacked, and how a formula could admit what its kernel does.
  void add_notes(const std::vector<const Operation*>& judged, Report& report) const;

  /// As the user gave them, and after `prepare` as the catalog knows them.
  std::vector<std::string> filters;
  /// Another build of the plug-in, and how it is called.
  std::string old_library;
  std::vector<BackendSource> old_sources;

 private:
  void add_formulas(Formulas& formulas, const ConfiguredKernels& configured,
                    const std::filesystem::path& folder);
  std::vector<KernelEntry> choose_kernels(const ConfiguredKernels& configured,
                                          const std::filesystem::path& folder, BackendOptions& backends);
  std::vector<BackendSource> bind_kernels(std::vector<KernelEntry> kernels,
                                          const ConfiguredKernels& configured, Formulas& formulas,
                                          Catalog& catalog, const WorkerOptions& workers);
  void excuse_idle_keys(const KernelEntry& kernel, const Catalog& catalog, BackendSource& source);
  KernelTerms terms_over(const std::string& earlier) const;
  void apply_budget(Catalog& catalog, Configuration& configuration) const;

  std::string formula_;
  std::string format_;
  std::string budget_;
  std::string function_;
  std::vector<std::string> contract_;
  std::string given_words_;
  SavedCase case_;
  std::string case_file_;
  std::vector<std::string> notes_;
  /// The configuration changes what is asked of the program's own operations, and declares none.
  bool configures_built_ins_ = false;
};

}  // namespace ulpgate
