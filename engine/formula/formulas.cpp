// Finds a library's function for each formula: by a prototype, a standard name, or our own name for it.
#include <ulpgate/engine/formula/formulas.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/engine/execute/worker/plugin.hpp>
#include <ulpgate/engine/formula/bind.hpp>
#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/engine/formula/standard_names.hpp>
#include <ulpgate/reference/formula/formula.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

std::string family_of(const std::string& name) { return name.substr(0, name.find('.')); }

bool is_valid_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  };
  return !name.empty() && name[0] != '-' && name[0] != '.' && std::ranges::all_of(name, is_plain);
}

// The loader would also find a function of the libraries that this one needs, such as libm's, and judge that.
void require_export(const derived::Prototype& prototype, const std::string& library,
                    std::vector<std::string> exported) {
  const std::string& name = prototype.function.name;
  if (std::ranges::binary_search(exported, name)) return;
  const std::string mangled = fmt::format("_Z{}{}", name.size(), name);
  if (std::ranges::any_of(exported, [&](const std::string& other) { return other.starts_with(mangled); }))
    prototype.source.fail(prototype.function.span,
                          fmt::format("{} has C++ linkage in {}; declare it extern \"C\"", name, library));
  prototype.source.fail(prototype.function.span, fmt::format("{} exports no '{}'{}", library, name,
                                                             formula::nearest_name(name, exported)));
}

// The functions of one backend share its workers, as far as they share a contract.
void add_source(BackendSource source, std::vector<BackendSource>& sources) {
  const auto like = std::ranges::find_if(sources, [&](const BackendSource& other) {
    return other.name == source.name && other.terms.text() == source.terms.text();
  });
  if (like == sources.end()) {
    sources.push_back(std::move(source));
  } else {
    std::ranges::move(source.bindings, std::back_inserter(like->bindings));
  }
}

}  // namespace

Specification specification_for(const NamedFormula& formula, const Terms& terms) {
  return {.formula = formula,
          .budget = terms.budget,
          .flushes_subnormals = terms.flushes_subnormals,
          .compute = terms.compute,
          .operands = terms.operands,
          .accumulate = terms.accumulate};
}

std::optional<Format> format_in(const std::string& filter) {
  const std::size_t slash = filter.find('/');
  if (slash == std::string::npos) return {};
  const std::string name = filter.substr(slash + 1);
  if (std::ranges::count(number_types, name, &NumberType::name) == 0)
    throw InputError(fmt::format("a formula has no format '{}'; it takes {}", name,
                                 fmt::join(enum_names(Element{}), ", ")));
  return format_named_for(derived::element_named(name));
}

Formulas::Formulas(Catalog& catalog) : catalog_(catalog) {
  for (const formula::Builtin& builtin : formula::builtins()) {
    const std::string name(builtin.name);
    if (std::ranges::count(catalog.operations, family_of(name), &Operation::family) > 0) continue;
    known_.push_back({name, std::string(builtin.text), name});
    catalog.names_on_demand.insert(catalog.names_on_demand.end(), {name, family_of(name)});
  }
}

void Formulas::add(const NamedFormula& formula, bool replaces) {
  if (!is_valid_name(formula.name))
    throw InputError(
        formula.source,
        fmt::format("'{}' cannot name an operation; use letters, digits, '_', '-' and '.'", formula.name));
  if (replaces) std::erase_if(known_, [&](const NamedFormula& other) { return other.name == formula.name; });
  const auto has_the_name = [&](const Operation& operation) { return matches(operation, formula.name); };
  if (knows(formula.name) || std::ranges::any_of(catalog_.operations, has_the_name))
    throw InputError(formula.source,
                     fmt::format("the name '{}' is taken by another operation or family", formula.name));
  derived::declared_format(formula);
  known_.push_back(formula);
  catalog_.names_on_demand.push_back(formula.name);
}

std::vector<const NamedFormula*> Formulas::named_by(const std::string& filter) const {
  const std::string name = filter.substr(0, filter.find('/'));
  std::vector<const NamedFormula*> named;
  for (const NamedFormula& formula : known_) {
    if (formula.name == name || family_of(formula.name) == name) named.push_back(&formula);
  }
  return named;
}

const Operation& Formulas::operation_for(const Specification& specification, const std::string& backend) {
  std::deque<Operation>& all = catalog_.operations;
  auto found = std::ranges::find(all, to_message(specification), &Operation::declaration);
  // An operation's formats stay together.
  if (found == all.end()) {
    const auto last =
        std::ranges::find(all.rbegin(), all.rend(), specification.formula.name, &Operation::name);
    found = all.insert(last == all.rend() ? all.end() : last.base(), declare_formula(specification));
  }
  if (!backend.empty() && std::ranges::count(found->backends, backend) == 0)
    found->backends.push_back(backend);
  return *found;
}

void Formulas::declare(const std::string& filter) {
  for (const NamedFormula* formula : named_by(filter)) {
    const std::optional<Format> only =
        format_in(filter) ? format_in(filter) : derived::declared_format(*formula);
    const auto is_declared = [&](const Operation& one) {
      return one.name == formula->name && (!only || one.format == only);
    };
    if (std::ranges::any_of(catalog_.operations, is_declared)) continue;
    for (const Format format : only ? std::vector{*only} : std::vector{Format::f64, Format::f32})
      operation_for({.formula = *formula, .format = format}, "");
  }
}

const Operation& Formulas::bind_prototype(const KernelEntry& kernel, const NamedFormula& formula,
                                          std::optional<Format> format, BackendSource& source) {
  Specification specification = specification_for(formula, kernel.terms);
  if (std::optional<Binding> routine = derived::bind_lapack(formula, kernel.function)) {
    specification.format = format_named_for(routine->result.element);
    if (format.value_or(specification.format) != specification.format)
      throw InputError(kernel.source,
                       fmt::format("{} is for {}", kernel.function, name_of(specification.format)));
    const Operation& operation = operation_for(specification, source.name);
    routine->operation = operation.key();
    source.bindings.push_back(std::move(*routine));
    return operation;
  }
  const derived::Prototype prototype(kernel.function, kernel.source);
  derived::specify(prototype, format, specification);
  const Operation& operation = operation_for(specification, source.name);
  source.bindings.push_back(derived::bind(prototype, specification, operation));
  if (derived::is_blas(formula)) derived::assume_fortran_offsets(operation, source);
  return operation;
}

void Formulas::bind_standard_names(const KernelEntry& kernel, const std::vector<std::string>& exported,
                                   std::vector<BackendSource>& sources) {
  std::vector<std::string> absent;
  std::vector<std::string> bound;
  for (const std::string& filter : kernel.operations) {
    for (const NamedFormula* formula : named_by(filter)) {
      // Only a built-in formula is its own source.
      if (formula->source != formula->name) continue;
      std::vector<derived::StandardName> names = derived::standard_names(*formula, exported);
      const bool has_names = !names.empty();
      std::erase_if(names, [&](const derived::StandardName& name) {
        return !std::ranges::binary_search(exported, name.symbol) ||
               format_in(filter).value_or(name.format) != name.format;
      });
      if (has_names && names.empty()) absent.push_back(formula->name);
      for (const derived::StandardName& name : names) {
        if (std::ranges::count(bound, name.prototype) > 0) continue;
        bound.push_back(name.prototype);
        BackendSource source{kernel.name + name.variant, kernel.library, {}, kernel.terms};
        KernelEntry standard = kernel;
        standard.function = name.prototype;
        const Operation& operation = bind_prototype(standard, *formula, name.format, source);
        const std::string note =
            derived::is_blas(*formula) ? derived::assume_blas_contract(catalog_, operation, source) : "";
        if (!note.empty()) notes_.push_back(kernel.library + ": " + note);
        add_source(std::move(source), sources);
      }
    }
  }
  if (!absent.empty() && !bound.empty())
    notes_.push_back(fmt::format("{} has no function for {}", kernel.library, fmt::join(absent, ", ")));
}

void Formulas::bind_own_names(const KernelEntry& kernel, const std::vector<std::string>& exported,
                              BackendSource& source) {
  if (std::ranges::none_of(exported, [](const std::string& name) { return name.starts_with("ulpgate_"); }))
    return;
  for (const NamedFormula& formula : known_) {
    for (const NumberType& type : number_types) {
      Specification specification = specification_for(formula, kernel.terms);
      specification.format = format_named_for(derived::element_named(type.name));
      const std::string symbol = symbol_of(Operation(formula.name, specification.format));
      specification.is_on_gpu = std::ranges::binary_search(exported, symbol + "_device");
      for (const bool on_device : {false, true}) {
        if (std::ranges::binary_search(exported, symbol + (on_device ? "_device" : "")))
          source.bindings.push_back(bind_own_name(operation_for(specification, source.name), on_device));
      }
    }
  }
}

std::vector<BackendSource> Formulas::bind(const KernelEntry& kernel) {
  std::vector<std::string> exported = exported_names(kernel.library);
  std::ranges::sort(exported);
  std::vector<BackendSource> sources{{kernel.name, kernel.library, {}, kernel.terms}};
  if (!kernel.function.empty()) {
    const auto named =
        kernel.operations.size() == 1 ? named_by(kernel.operations[0]) : std::vector<const NamedFormula*>();
    if (named.size() != 1) {
      catalog_.select(named.empty() ? kernel.operations : std::vector<std::string>());
      throw InputError(kernel.source,
                       "a prototype needs exactly one formula: --formula, or a name such as nn.softmax");
    }
    bind_prototype(kernel, *named[0], format_in(kernel.operations[0]), sources[0]);
    if (sources[0].bindings[0].lapack_routine.empty()) {
      require_export({kernel.function, kernel.source}, kernel.library, exported);
    } else if (!std::ranges::binary_search(exported, kernel.function)) {
      throw InputError(kernel.library, "exports no " + kernel.function);
    }
    return sources;
  }
  bind_own_names(kernel, exported, sources[0]);
  bind_standard_names(kernel, exported, sources);
  if (!sources[0].bindings.empty()) return sources;
  if (sources.size() > 1) {
    sources.erase(sources.begin());
  } else if (!kernel.operations.empty() &&
             std::ranges::all_of(kernel.operations,
                                 [&](const std::string& filter) { return knows(filter); })) {
    throw InputError(
        kernel.library,
        fmt::format("exports no function that is known to be {}; give its prototype, as in --function "
                    "'float f(float x)'",
                    fmt::join(kernel.operations, " or ")));
  }
  return sources;
}

}  // namespace ulpgate
