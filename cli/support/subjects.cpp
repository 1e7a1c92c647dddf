// The steps from a job to its subjects. The constructor gives their order.
#include <ulpgate/cli/support/subjects.hpp>

#include <fmt/format.h>

#include <ulpgate/cli/support/kernels.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/formula/advice.hpp>
#include <ulpgate/engine/formula/formulas.hpp>
#include <ulpgate/engine/formula/given_code.hpp>
#include <ulpgate/reference/formula/formula.hpp>
#include <ulpgate/reports/record/files.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

constexpr const char* unnamed_formula = "formula";
constexpr const char* unnamed_reference = "reference";

// Every formula has an equals sign, and few files' names do.
NamedFormula read_formula(const std::string& name, const std::string& given, const std::string& source,
                          const fs::path& folder) {
  if (given.empty()) return {name, given, source};
  const fs::path file = folder / given;
  std::error_code too_long;
  const bool is_file = fs::exists(file, too_long) || given.find_first_of("=( \n") == std::string::npos;
  if (!is_file) return {name, given, source};
  return {name, read_file(file, formula::limits::text_bytes), file};
}

NamedFormula with_reference(NamedFormula named, const std::string& reference, const std::string& cflags,
                            const fs::path& folder) {
  if (reference.empty()) return named;
  named.reference = reference;
  named.cflags = cflags;
  named.folder = folder;
  return derived::with_declarations(std::move(named));
}

}  // namespace

Subjects::Subjects(const Job& job, Catalog& catalog, Kernels kernels, const SavedCase& replayed)
    : filters(job.operations), config(job), backends(job), job_(job), catalog_(catalog) {
  if (job.budget.value_or(0) < 0) throw InputError("--budget needs a finite number of 0 or more");
  Formulas formulas(catalog);
  add_formulas(formulas, replayed);
  add_format_to_filters(formulas);

  // The kernels come first, since each formula is declared with the types and strides of its kernel.
  if (kernels == Kernels::bound) {
    const std::vector<KernelEntry> chosen = choose_kernels(job, filters, config, replayed, notes_);
    if (filters.empty()) take_filters_from(chosen);
    bind(chosen, formulas);
  }
  for (const std::string& filter : filters) formulas.declare(filter);
  for (const std::string& filter : config.listed.mentioned) {
    formulas.declare(filter);
    configures_built_ins_ |= config.listed.operations.empty() && !formulas.knows(filter);
  }
  expand_families(kernels);
  notes_.insert(notes_.end(), formulas.notes().begin(), formulas.notes().end());

  configuration = apply_config(config.text, config.path, catalog);
  if (job.budget) apply_budget();
}

void Subjects::add_formulas(Formulas& formulas, const SavedCase& replayed) {
  if (job_.reference.empty() && !job_.cflags.empty()) throw InputError("--cflags needs --reference");
  NamedFormula of_the_case{replayed.operation, replayed.formula, job_.case_file + ": formula"};
  for (const OperationEntry& entry : config.listed.operations) {
    const auto completed = [&](NamedFormula named) {
      return with_reference(std::move(named), entry.reference, entry.cflags, config.folder());
    };
    formulas.add(completed(read_formula(entry.name, entry.formula, entry.source, config.folder())));
    if (entry.name == replayed.operation) of_the_case = completed(of_the_case);
  }
  const auto completed = [&](NamedFormula named) {
    return with_reference(std::move(named), job_.reference, job_.cflags, {});
  };
  if (!replayed.formula.empty() && job_.formula.empty()) {
    formulas.add(completed(of_the_case), true);
  } else if (job_.declares_an_operation()) {
    if (filters.size() > 1)
      throw InputError(fmt::format("{} is one operation, so at most one name can go with it",
                                   job_.formula.empty() ? "--reference" : "--formula"));
    if (filters.empty()) filters = {job_.reference.empty() ? unnamed_formula : unnamed_reference};
    formulas.add(completed(read_formula(without_format(filters[0]), job_.formula, "--formula", {})),
                 !job_.case_file.empty());
  }
}

// A formula is declared only in the format that its filter names.
void Subjects::add_format_to_filters(const Formulas& formulas) {
  const std::string& format = job_.format;
  for (std::string& filter : filters) {
    if (format.empty() || !formulas.knows(filter) || filter.ends_with("/" + format)) continue;
    if (filter != without_format(filter))
      throw InputError(fmt::format("--format {} contradicts {}", format, filter));
    filter += "/" + format;
  }
}

// A job that names no operation judges those of the listed kernels, unless it names some other backend.
void Subjects::take_filters_from(const std::vector<KernelEntry>& chosen) {
  const auto is_unlisted = [](const KernelEntry& kernel) { return kernel.operations.empty(); };
  const auto is_other = [&](const std::string& name) {
    return std::ranges::count(chosen, name, &KernelEntry::name) == 0;
  };
  if (std::ranges::any_of(chosen, is_unlisted) || std::ranges::any_of(job_.backends, is_other)) return;
  for (const OperationEntry& operation : config.listed.operations) {
    const auto judges_it = [&](const KernelEntry& kernel) { return is_kernel_for(kernel, operation.name); };
    if (std::ranges::none_of(config.listed.kernels, judges_it))
      notes_.push_back(fmt::format("no [[kernel]] is listed for {}, so it is not judged", operation.name));
  }
  for (const KernelEntry& kernel : chosen) {
    if (std::ranges::count(filters, kernel.operations[0]) == 0) filters.push_back(kernel.operations[0]);
  }
}

void Subjects::bind(const std::vector<KernelEntry>& chosen, Formulas& formulas) {
  const auto has_kernel = [&](const std::string& filter) {
    return std::ranges::any_of(chosen,
                               [&](const KernelEntry& kernel) { return is_kernel_for(kernel, filter); });
  };
  backends.with_defaults =
      !chosen.empty() && !job_.names_backends() && !std::ranges::all_of(filters, has_kernel);
  backends.plugins.clear();
  for (KernelEntry kernel : chosen) {
    std::ranges::move(bind_kernel(job_, kernel, formulas, catalog_, notes_),
                      std::back_inserter(backends.plugins));
    for (Operation& operation : catalog_.operations) {
      if (!is_kernel_for(kernel, operation)) continue;
      std::ranges::copy(kernel.at, std::back_inserter(named_shapes[operation.key()]));
      // A formula has its kernel's budget from its declaration, and any other operation gets it here.
      if (kernel.terms.states("budget") && operation.formula.empty())
        operation.configured_budgets.push_back({kernel.terms.budget, [](Item) { return true; }, kernel.name});
    }
    if (job_.against.empty()) continue;
    kernel.library = library_file(job_.against, {}, backends.workers);
    std::vector<std::string> same_notes;
    std::ranges::move(bind_kernel(job_, kernel, formulas, catalog_, same_notes),
                      std::back_inserter(old_plugins));
  }
}

// The catalog knows a format only after one operation's name, and not as in "math/f32".
void Subjects::expand_families(Kernels kernels) {
  for (const std::string& filter : std::exchange(filters, {})) {
    const std::size_t before = filters.size();
    for (const Operation& operation : catalog_.operations) {
      const bool is_of_family = filter == operation.family() + "/" + std::string(name_of(operation.format));
      if (is_of_family && !operation.formula.empty() &&
          (kernels == Kernels::unbound || !operation.backends.empty()))
        filters.push_back(operation.key());
    }
    if (filters.size() == before) filters.push_back(filter);
  }
}

// A formula has its budget from its declaration too, but a [[budget]] would override that.
void Subjects::apply_budget() {
  const double budget = job_.budget.value();
  for (Operation& operation : catalog_.operations) {
    operation.configured_budgets.push_back({budget, [](Item) { return true; }, "", "", true});
    operation.budget.meaning = fmt::format("{:g}", budget);
  }
  configuration.changes.push_back(fmt::format("the budget is {:g}, by --budget", budget));
}

std::vector<const Operation*> Subjects::operations() const {
  std::vector<const Operation*> selected = catalog_.select(filters);
  std::erase_if(selected, [&](const Operation* operation) { return !job_.has_format(operation->format); });
  if (selected.empty()) throw InputError("none of the chosen operations has the format " + job_.format);
  return selected;
}

std::vector<const Operation*> Subjects::one_operation() const {
  if (filters.empty())
    throw InputError("name an operation, such as stout.exp or nn.softmax, or give --formula");
  std::vector<const Operation*> formats = operations();
  if (formats.front()->name != formats.back()->name) {
    throw InputError(fmt::format("'{}' is a family, and one operation is needed, such as {}",
                                 formats.front()->family(), formats.front()->name));
  }
  return formats;
}

// Otherwise a job whose list of kernels was lost would pass, on the built-in ones.
void Subjects::require_a_kernel() const {
  const bool has_file = !config.path.empty() && !fs::is_character_file(config.path);
  if (!has_file || configures_built_ins_ || !filters.empty() || job_.names_backends()) return;
  throw InputError(config.path,
                   "lists no [[kernel]], so there is nothing to judge; for the built-in kernels, name their "
                   "families or give --config /dev/null");
}

void Subjects::check_configured_backends(const std::vector<const Operation*>& judged,
                                         const Runners& runners) const {
  std::vector<std::string> known{unnamed_plugin, checked_files};
  for (const Backend& backend : catalog_.backends) known.push_back(backend.name);
  for (const auto& runner : runners) known.push_back(runner->name());
  // An entry for another operation may be for a plug-in that only another job loads.
  const auto has_plugin = [&](const Operation* operation) {
    return std::ranges::any_of(runners, [&](const auto& runner) {
      return !runner->source().library.empty() && runner->offers(*operation);
    });
  };
  const auto check = [&](const char* entry, const std::string& subject, const std::string& backend) {
    if (backend.empty() || std::ranges::count(known, backend) > 0) return;
    throw InputError(config.path,
                     fmt::format("a {} of {} is for '{}', which is no backend and no --plugin NAME{}", entry,
                                 subject, backend, suggest(backend, known)));
  };
  for (const Operation* operation : judged) {
    for (const Waiver& waiver : configuration.waivers) {
      if (matches(*operation, waiver.operation) && has_plugin(operation))
        check("waiver", waiver.operation, waiver.backend);
    }
    for (const ConfiguredBudget& budget : operation->configured_budgets) {
      if (has_plugin(operation)) check("budget", operation->name, budget.backend);
    }
  }
}

void Subjects::add_notes(const std::vector<const Operation*>& judged, Report& report) const {
  report.notes.insert(report.notes.end(), notes_.begin(), notes_.end());
  for (const Operation* operation : judged) add_advice(*operation, report);
}

}  // namespace ulpgate
