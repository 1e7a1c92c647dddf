// Finds a library's kernels and its contract among its exports, and refuses an export that would go unjudged.
#include <ulpgate/engine/execute/worker/plugin.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <sstream>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/worker/bound_call.hpp>
#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/engine/execute/worker/library_loader.hpp>

namespace ulpgate {
namespace {

constexpr int abi_version = 1;

template <class Number>
void read_export(void* function, const std::string& /*library*/, Number& value) {
  value = reinterpret_cast<Number (*)()>(function)();
}

void read_export(void* function, const std::string& /*library*/, bool& flag) {
  flag = reinterpret_cast<int (*)()>(function)() != 0;
}

// A tolerance is declared before any library is loaded, so no word of it is exported.
void read_export(void* /*function*/, const std::string& /*library*/, std::string& /*word*/) {}

// From text such as "y = x, z = x".
void read_export(void* function, const std::string& library, std::vector<InPlace>& pairs) {
  const char* returned = reinterpret_cast<const char* (*)()>(function)();
  std::string text = returned != nullptr ? returned : "";
  std::erase(text, ' ');
  std::istringstream list(text);
  for (std::string pair; std::getline(list, pair, ',');) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw InputError(library, "ulpgate_in_place must return text such as \"y = x\"");
    pairs.push_back({pair.substr(0, equals), pair.substr(equals + 1)});
  }
}

// A library that is called through a prototype may also have kernels under the names of formulas that this
// run lacks.
bool is_for_another_formula(const Catalog& catalog, const BackendSource& source, const std::string& name) {
  const auto has_format = [&](const NumberType& type) {
    return name.ends_with(fmt::format("_{}", type.name)) ||
           name.ends_with(fmt::format("_{}_device", type.name));
  };
  const auto is_of_family = [&](const Operation& operation) {
    return name.starts_with("ulpgate_" + operation.family() + "_");
  };
  return !std::ranges::all_of(source.bindings, &std::string::empty, &Binding::prototype) &&
         std::ranges::any_of(number_types, has_format) &&
         std::ranges::none_of(catalog.operations, is_of_family);
}

void check_exports(const Catalog& catalog, const BackendSource& source) {
  const std::string& library = source.library;
  std::vector<std::string> known{"ulpgate_abi_version", "ulpgate_setup", "ulpgate_teardown"};
  for (const ContractKey& key : contract_keys()) {
    if (key.is_exported) known.push_back(std::string("ulpgate_") + key.name);
  }
  for (const Operation& operation : catalog.operations) {
    for (const WeakerContract& weaker : operation.weaker_contracts) known.push_back("ulpgate_" + weaker.name);
    for (const char* form : {"", "_device", "_prepare", "_run", "_fetch", "_release"})
      known.push_back(symbol_of(operation) + form);
  }
  for (const Binding& binding : source.bindings) known.push_back(binding.symbol);
  const std::vector<std::string> names = exported_names(library);
  for (const std::string& name : names) {
    if (name.starts_with("ulpgate_") && std::ranges::count(known, name) == 0 &&
        !is_for_another_formula(catalog, source, name)) {
      throw InputError(library,
                       fmt::format("exports {}, which ulpgate does not know{}", name, suggest(name, known)));
    }
    // Such a function is not found, so a kernel or a form of one would go unjudged.
    if (!name.starts_with("_Z") || name.find("ulpgate_") == std::string::npos) continue;
    for (const std::string& function : known) {
      if (name.starts_with(fmt::format("_Z{}{}", function.size(), function))) {
        throw InputError(library, function + " has C++ linkage; declare it extern \"C\"");
      }
    }
  }
}

[[noreturn]] void refuse_without_kernels(const Catalog& catalog, const std::string& library) {
  std::vector<std::string> kernels;
  for (const Operation& operation : catalog.operations) kernels.push_back(symbol_of(operation));
  std::vector<std::string> own = exported_names(library);
  std::erase_if(own, [](const std::string& name) { return name[0] == '_'; });
  const std::string hint = own.empty() ? std::filesystem::path(library).stem().string() : own.front();
  throw InputError(library,
                   "exports no kernel under a name that ulpgate knows" + suggest("ulpgate_" + hint, kernels));
}

}  // namespace

std::string symbol_of(const Operation& operation) {
  std::string symbol = "ulpgate_" + operation.key();
  std::ranges::replace_if(
      symbol, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return symbol;
}

Binding bind_own_name(const Operation& operation, bool on_device) {
  using Of = BoundValue::Of;
  Binding binding{.operation = operation.key(),
                  .symbol = symbol_of(operation) + (on_device ? "_device" : ""),
                  .result = {Of::status}};
  for (const CParameter& parameter : parameters_of(operation)) {
    const Of of = parameter.of == CParameter::Of::size    ? Of::size
                  : parameter.of == CParameter::Of::array ? Of::pointer
                                                          : Of::stride;
    binding.parameters.push_back({of, parameter.index, Element::u64});
  }
  if (on_device) binding.parameters.push_back({Of::stream});
  return binding;
}

void* Plugin::find(const std::string& symbol) const { return dlsym(handle_, symbol.c_str()); }

int Plugin::ask(const std::string& symbol, int absent) const {
  void* function = find(symbol);
  return function == nullptr ? absent : reinterpret_cast<int (*)()>(function)();
}

// An export speaks for the whole library, so a key that the user gives for this kernel comes before it.
Contract Plugin::read_contract(const Catalog& catalog, Terms terms) const {
  if (const int version = ask("ulpgate_abi_version", 1); version != abi_version) {
    throw InputError(library_,
                     fmt::format("is written for ABI {}, and this ulpgate has {}", version, abi_version));
  }
  for (const ContractKey& key : contract_keys()) {
    void* function = find(std::string("ulpgate_") + key.name);
    const bool is_decided = terms.states(key.name) || std::ranges::count(terms.set_aside, key.name) > 0;
    if (function != nullptr && key.is_exported && !is_decided)
      std::visit([&](auto member) { read_export(function, library_, terms.*member); }, key.member);
  }
  if (terms.states("padding") && terms.padding == 1) terms.padding_value = 0;
  std::set<std::string> weaker;
  for (const Operation& operation : catalog.operations) {
    for (const WeakerContract& choice : operation.weaker_contracts) weaker.insert(choice.name);
  }
  for (const std::string& name : weaker) {
    if (find("ulpgate_" + name) != nullptr) terms.weaker.push_back({name, ask("ulpgate_" + name, 0)});
  }
  return terms;
}

void Plugin::add_own_kernels(const Catalog& catalog, const Operation& operation) {
  const std::string symbol = symbol_of(operation);
  const Stages stages{find(symbol + "_prepare"), find(symbol + "_run"), find(symbol + "_fetch"),
                      find(symbol + "_release")};
  const std::array all_stages{stages.prepare, stages.run, stages.fetch, stages.release};
  const auto missing = std::ranges::count(all_stages, nullptr);
  if (missing > 0 && missing < std::ssize(all_stages))
    throw InputError(library_, symbol + " needs all four of _prepare, _run, _fetch and _release, or none");
  Kernel on_host;
  if (void* function = find(symbol))
    on_host = bound_kernel(catalog, bind_own_name(operation, false), function);
  if (missing == 0) on_host.prepare = in_stages(operation, bind_own_name(operation, false), stages);
  if (missing == 0 && !on_host.call) {
    on_host.call = RunAndFetch{on_host.prepare};
    on_host.code = stages.run;
  }
  if (on_host.call) backend_.kernels[operation.key()] = on_host;
  if (find(symbol + "_device") != nullptr) add_bound_kernel(catalog, bind_own_name(operation, true));
}

void Plugin::add_bound_kernel(const Catalog& catalog, const Binding& binding) {
  void* function = find(binding.symbol);
  if (function == nullptr) throw InputError(library_, "has no function " + binding.symbol);
  if (std::string lack = lacked_instructions(binding); !lack.empty())
    backend_.obstacle = [lack] { return lack; };
  const bool is_pointer = is_function_pointer(function);
  if (!is_pointer && !is_function(function))
    throw InputError(library_, binding.symbol + " is data, and neither a function nor a pointer to one");
  Kernel kernel = is_pointer ? kernel_behind_pointer(catalog, binding, static_cast<void* const*>(function))
                             : bound_kernel(catalog, binding, function);
  Kernel& place = backend_.kernels[binding.operation];
  if (place.call) kernel.host_form = std::make_shared<Kernel>(place);
  place = std::move(kernel);
}

Plugin::Plugin(const Catalog& catalog, const BackendSource& source)
    : library_(source.library), backend_{.name = source.name} {
  check_exports(catalog, source);
  build_ = digest_of_library(library_);
  handle_ = load_library(library_);
  backend_.contract = read_contract(catalog, source.terms);
  for (const Operation& operation : catalog.operations) add_own_kernels(catalog, operation);
  for (const Binding& binding : source.bindings) add_bound_kernel(catalog, binding);
  if (backend_.kernels.empty()) refuse_without_kernels(catalog, library_);
  if (const int status = ask("ulpgate_setup", 0); status != 0) {
    backend_.obstacle = [status] { return fmt::format("its ulpgate_setup returned {}", status); };
  }
}

Plugin::~Plugin() {
  void* teardown = find("ulpgate_teardown");
  if (teardown != nullptr && backend_.obstacle().empty()) reinterpret_cast<void (*)()>(teardown)();
}

}  // namespace ulpgate
