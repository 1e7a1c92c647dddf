#include <ulpgate/cli/support/subjects.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include <ulpgate/cli/support/bind_python.hpp>
#include <ulpgate/cli/support/library_questions.hpp>
#include <ulpgate/cli/support/values.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>
#include <ulpgate/engine/execute/python_kernel.hpp>
#include <ulpgate/engine/execute/worker/elf_exports.hpp>
#include <ulpgate/engine/formula/advice.hpp>
#include <ulpgate/engine/formula/formulas.hpp>
#include <ulpgate/reference/formula/formula.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

constexpr const char* unnamed_formula = "formula";

bool is_there(const fs::path& path) {
  std::error_code too_long;
  return fs::exists(path, too_long);
}

// Every formula has an equals sign, and few files' names do.
NamedFormula read_formula(const std::string& name, const std::string& given, const std::string& source,
                          const fs::path& folder) {
  const fs::path file = folder / given;
  const bool is_file = is_there(file) || given.find_first_of("=( \n") == std::string::npos;
  if (!is_file) return {name, given, source};
  return {name, read_file(file, formula::limits::text_bytes), file};
}

std::string without_format(const std::string& filter) { return filter.substr(0, filter.find('/')); }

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

// Whether a 32-bit offset is a fault depends on the kernel's callers, whom only its owner knows.
void advise_on_offsets(const Operation& operation, Report& report) {
  const auto passes_an_int = [&](const Finding& finding) {
    return std::ranges::any_of(finding.saved.strides, [&](const NamedNumber& stride) {
      const ArraySpec& array = *std::ranges::find(operation.arrays, stride.name, &ArraySpec::name);
      Sizes sizes(operation.sizes.size(), finding.saved.n);
      std::ranges::transform(finding.saved.sizes, sizes.begin(), &NamedNumber::value);
      return array.stride_type == Element::i32 &&
             stride.value * static_cast<std::int64_t>(array.extents(sizes)[0]) > INT32_MAX;
    });
  };
  for (const Result& result : report.results) {
    const bool is_its_own =
        result.operation == operation.name && result.number_format == operation.format &&
        (operation.backends.empty() || std::ranges::count(operation.backends, result.backend) > 0);
    if (is_its_own && std::ranges::any_of(result.findings, passes_an_int)) {
      report.notes.push_back(
          fmt::format("{} fails where a stride fits an int and its multiples do not; compute offsets in 64 "
                      "bits, or say int_offsets = true if no caller goes that far",
                      title_of(result)));
    }
  }
}

}  // namespace

std::vector<Option> Subjects::formula_options() {
  return {
      {"--formula", &formula_, "TEXT|FILE", "What the kernel should compute, as in 'y = x / (1 + exp(-x))'"},
      {"--format", &format_, "FORMAT", "Only this number format, such as bf16", false, choices_of<Format>()},
      {"--budget", &budget_, "ERROR", "The largest error that passes (default: the operation's own)"}};
}

std::vector<Option> Subjects::kernel_options() {
  return joined(
      {formula_options(),
       {{"--function", &function_, "PROTOTYPE", "The plug-in's C function, as in 'float silu(float x)'"},
        {"--contract", &contract_, "KEY=VALUE", "A key of [[kernel]], such as alignment=32; repeatable"}}});
}

void Subjects::take_case(const SavedCase& saved, const std::string& file) {
  case_ = saved;
  case_file_ = file;
  filters = {fmt::format("{}/{}", saved.operation, name_of(saved.number_format))};
}

void Subjects::take_operation_before(const std::string& operation, std::string& folder) {
  if (!folder.empty()) {
    filters = {operation};
  } else if (has_formula() && !operation.empty()) {
    folder = operation;
  } else {
    throw InputError("an operation or --formula is required, and then a folder");
  }
}

KernelTerms Subjects::terms_over(const std::string& earlier) const {
  const std::string budget =
      budget_.empty() ? "" : fmt::format("budget = {}\n", parse_number("--budget", budget_));
  return read_terms(earlier, fmt::format("{}{}\n", budget, fmt::join(contract_, "\n")), "--contract");
}

void Subjects::add_formulas(Formulas& formulas, const ConfiguredKernels& configured, const fs::path& folder) {
  for (const OperationEntry& entry : configured.operations)
    formulas.add(read_formula(entry.name, entry.formula, entry.source, folder));
  if (has_formula()) {
    if (filters.size() > 1)
      throw InputError("--formula is one operation, so at most one name can go with it");
    if (filters.empty()) filters = {unnamed_formula};
    formulas.add(read_formula(without_format(filters[0]), formula_, "--formula", {}), !case_file_.empty());
  } else if (!case_.formula.empty()) {
    formulas.add({case_.operation, case_.formula, case_file_ + ": formula"}, true);
  }
}

std::vector<KernelEntry> Subjects::choose_kernels(const ConfiguredKernels& configured, const fs::path& folder,
                                                  BackendOptions& backends) {
  const WorkerOptions workers = backends.worker_options();
  const std::vector<BackendSource> plugins = backends.plugin_sources();
  if (plugins.empty() && !(function_.empty() && contract_.empty()))
    throw InputError("--function and --contract need a --plugin");
  std::vector<KernelEntry> kernels;
  // A --plugin that has a listed kernel's name is another build of it.
  for (KernelEntry kernel : function_.empty() ? configured.kernels : std::vector<KernelEntry>()) {
    if (kernel.name.empty()) kernel.name = fs::path(kernel.library).stem();
    const auto build = std::ranges::find(plugins, kernel.name, &BackendSource::name);
    const bool is_named = build != plugins.end() || std::ranges::count(backends.backends, kernel.name) > 0;
    kernel.operations = common_parts(kernel.operations[0], filters);
    if (kernel.operations.empty()) continue;
    if (!is_named && !plugins.empty() && backends.backends.empty() && case_file_.empty())
      notes_.push_back(fmt::format("--plugin leaves out the listed kernel '{}' for {}; --backend can add it",
                                   kernel.name, kernel.operations[0]));
    if (!is_named && !(plugins.empty() && backends.backends.empty())) continue;
    kernel.library = build != plugins.end() ? library_file(build->library, {}, workers)
                                            : library_file(kernel.library, folder, workers);
    kernel.terms = terms_over(kernel.terms.text);
    if (!kernel.function.empty()) kernel.operations.resize(1);
    kernels.push_back(std::move(kernel));
  }
  const std::size_t listed = kernels.size();
  const auto is_listed = [&](const std::string& filter) {
    return std::ranges::any_of(
        kernels, [&](const KernelEntry& kernel) { return !common_parts(filter, kernel.operations).empty(); });
  };
  backends.with_defaults =
      listed > 0 && plugins.empty() && backends.backends.empty() && !std::ranges::all_of(filters, is_listed);
  for (const BackendSource& plugin : plugins) {
    if (std::ranges::count(std::span(kernels).first(listed), plugin.name, &KernelEntry::name) > 0) continue;
    const bool has_own = !function_.empty();
    kernels.push_back({plugin.name, library_file(plugin.library, {}, workers), filters,
                       has_own ? function_ : case_.function,
                       has_own || case_file_.empty() ? "--function" : case_file_ + ": function",
                       terms_over(case_.contract)});
  }
  const bool names_others =
      kernels.size() > listed || std::ranges::any_of(backends.backends, [&](const std::string& name) {
        return std::ranges::count(kernels, name, &KernelEntry::name) == 0;
      });
  if (filters.empty() && !names_others) {
    for (const OperationEntry& operation : configured.operations) {
      const auto judges_it = [&](const KernelEntry& kernel) {
        return common_part(operation.name, kernel.operations[0]).has_value();
      };
      if (std::ranges::none_of(configured.kernels, judges_it))
        notes_.push_back(fmt::format("no [[kernel]] is listed for {}, so it is not judged", operation.name));
    }
    for (const KernelEntry& kernel : kernels) {
      if (std::ranges::count(filters, kernel.operations[0]) == 0) filters.push_back(kernel.operations[0]);
    }
  }
  return kernels;
}

// A contract may be for more than this run judges: a whole family, or a case from a release that let any key
// stand. What is idle here is then no mistake, unless the command line says it.
void Subjects::excuse_idle_keys(const KernelEntry& kernel, const Catalog& catalog, BackendSource& source) {
  std::vector<const Operation*> judged;
  for (const Operation& operation : catalog.operations) {
    const auto names_it = [&](const std::string& filter) { return matches(operation, filter); };
    const bool is_bound = source.bindings.empty() ||
                          std::ranges::count(source.bindings, operation.key(), &Binding::operation) > 0;
    const bool is_its_own =
        operation.backends.empty() || std::ranges::count(operation.backends, source.name) > 0;
    if (is_bound && is_its_own && std::ranges::any_of(kernel.operations, names_it))
      judged.push_back(&operation);
  }
  Contract applied = source.contract;
  const std::vector<IdleKey> idle = remove_idle_keys(applied, judged);
  const std::string given = terms_over("").text;
  if (judged.empty() ||
      std::ranges::any_of(idle, [&](const IdleKey& key) { return states_key(given, key.name); }))
    return;
  for (const IdleKey& key : idle) notes_.push_back(fmt::format("{}: {}", source.name, key.reason));
  source.contract = applied;
  if (is_python_kernel(source.library)) return;

  Contract any_export{.padding = 2};
  for (const ContractFlag& flag : contract_flags()) any_export.*flag.member = true;
  const std::vector<std::string> exported = exported_names(source.library);
  for (const IdleKey& key : remove_idle_keys(any_export, judged)) {
    if (std::ranges::count(exported, "ulpgate_" + key.name) > 0 && !states_key(source.terms, key.name))
      source.terms += fmt::format("{} = {}\n", key.name, key.plain_value);
  }
}

std::vector<BackendSource> Subjects::bind_kernels(std::vector<KernelEntry> kernels,
                                                  const ConfiguredKernels& configured, Formulas& formulas,
                                                  Catalog& catalog, const WorkerOptions& workers) {
  std::vector<BackendSource> sources;
  for (KernelEntry& kernel : kernels) {
    if (!states_key(kernel.terms.text, "flushes_subnormals"))
      kernel.terms.contract.flushes_subnormals = says_it_flushes(kernel.library, workers);
    const bool is_part_of_its_entry = std::ranges::any_of(configured.kernels, [&](const KernelEntry& listed) {
      return listed.source == kernel.source && listed.function.empty() &&
             listed.operations != kernel.operations;
    });
    const auto add = [&](std::vector<BackendSource> bound, std::vector<BackendSource>& all) {
      for (BackendSource& source : bound) {
        if (is_part_of_its_entry || !case_file_.empty()) excuse_idle_keys(kernel, catalog, source);
        all.push_back(std::move(source));
      }
    };
    add(is_python_kernel(kernel.library) ? std::vector{bind_python(kernel, formulas, catalog, notes_)}
                                         : formulas.bind(kernel),
        sources);
    // No declaration of a formula carries the budget of any other operation.
    for (Operation& operation : catalog.operations) {
      const auto names_it = [&](const std::string& filter) { return matches(operation, filter); };
      if (kernel.terms.budget && operation.formula.empty() &&
          (kernel.operations.empty() || std::ranges::any_of(kernel.operations, names_it)))
        operation.configured_budgets.push_back(
            {*kernel.terms.budget, [](Item) { return true; }, kernel.name});
    }
    if (old_library.empty()) continue;
    kernel.library = library_file(old_library, {}, workers);
    add(formulas.bind(kernel), old_sources);
  }
  return sources;
}

// A formula has its budget from its declaration too, but a [[budget]] would override that.
void Subjects::apply_budget(Catalog& catalog, Configuration& configuration) const {
  if (budget_.empty()) return;
  const double budget = parse_number("--budget", budget_);
  for (Operation& operation : catalog.operations) {
    operation.configured_budgets.push_back({budget, [](Item) { return true; }, "", "", true});
    operation.budget.meaning = fmt::format("{:g}", budget);
  }
  configuration.changes.push_back(fmt::format("the budget is {:g}, by --budget", budget));
}

Configuration Subjects::prepare(Catalog& catalog, ConfigOption& config, BackendOptions* backends) {
  if (!budget_.empty() &&
      !(parse_number("--budget", budget_) >= 0 && std::isfinite(parse_number("--budget", budget_))))
    throw InputError("--budget needs a finite number of 0 or more");
  for (const std::string& filter : filters) given_words_ += shell_word(filter) + " ";
  const ConfiguredKernels configured = read_kernels(config.text(), config.path());
  const fs::path folder = fs::path(config.path()).parent_path();
  Formulas formulas(catalog);
  add_formulas(formulas, configured, folder);
  for (std::string& filter : filters) {
    if (format_.empty() || !formulas.knows(filter) || filter.ends_with("/" + format_)) continue;
    if (filter != without_format(filter))
      throw InputError(fmt::format("--format {} contradicts {}", format_, filter));
    filter += "/" + format_;
  }
  configures_built_ins_ = configured.operations.empty() &&
                          std::ranges::any_of(configured.mentioned, [&](const std::string& filter) {
                            return !formulas.knows(filter);
                          });
  if (backends != nullptr) {
    backends->bound = bind_kernels(choose_kernels(configured, folder, *backends), configured, formulas,
                                   catalog, backends->worker_options());
  }
  for (const std::string& filter : filters) formulas.declare(filter);
  for (const std::string& filter : configured.mentioned) formulas.declare(filter);
  // The catalog knows a format only after one operation's name.
  std::vector<std::string> expanded;
  for (const std::string& filter : filters) {
    const std::size_t before = expanded.size();
    for (const Operation& operation : catalog.operations) {
      const bool is_of_family = filter == operation.family() + "/" + std::string(name_of(operation.format));
      if (is_of_family && !operation.formula.empty() && (backends == nullptr || !operation.backends.empty()))
        expanded.push_back(operation.key());
    }
    if (expanded.size() == before) expanded.push_back(filter);
  }
  filters = std::move(expanded);
  notes_.insert(notes_.end(), formulas.notes().begin(), formulas.notes().end());
  Configuration configuration = config.apply(catalog);
  apply_budget(catalog, configuration);
  if (!budget_.empty()) config.overrides = " --budget " + shell_word(budget_);
  return configuration;
}

// Otherwise a job whose list of kernels was lost would pass, on the built-in ones.
void Subjects::require_a_kernel(const BackendOptions& backends, const ConfigOption& config) const {
  const bool has_file = !config.path().empty() && !fs::is_character_file(config.path());
  if (has_file && !configures_built_ins_ && filters.empty() && backends.backends.empty() &&
      backends.plugins.empty()) {
    throw InputError(
        config.path(),
        "lists no [[kernel]], so there is nothing to judge; for the built-in kernels, name their "
        "families or give --config /dev/null");
  }
}

bool Subjects::is_in_format(Format format) const { return format_.empty() || format_ == name_of(format); }

std::vector<const Operation*> Subjects::operations(const Catalog& catalog) const {
  std::vector<const Operation*> selected = catalog.select(filters);
  std::erase_if(selected, [&](const Operation* operation) { return !is_in_format(operation->format); });
  if (selected.empty()) throw InputError("none of the chosen operations has the format " + format_);
  return selected;
}

std::vector<const Operation*> Subjects::one_operation(const Catalog& catalog) const {
  if (filters.empty())
    throw InputError("name an operation, such as stout.exp or nn.softmax, or give --formula");
  std::vector<const Operation*> formats = operations(catalog);
  if (formats.front()->name != formats.back()->name) {
    throw InputError(fmt::format("'{}' is a family, and one operation is needed, such as {}",
                                 formats.front()->family(), formats.front()->name));
  }
  return formats;
}

std::string Subjects::words() const {
  return given_words_ + (has_formula() ? "--formula " + shell_word(formula_) + " " : "") +
         (format_.empty() ? "" : "--format " + format_ + " ");
}

void Subjects::add_notes(const std::vector<const Operation*>& judged, Report& report) const {
  report.notes.insert(report.notes.end(), notes_.begin(), notes_.end());
  for (const Operation* operation : judged) {
    add_advice(*operation, report);
    advise_on_offsets(*operation, report);
  }
}

}  // namespace ulpgate
