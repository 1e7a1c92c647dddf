#include <ulpgate/engine/execute/worker/plugin.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <sstream>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>
#include <ulpgate/engine/execute/worker/bound_call.hpp>
#include <ulpgate/engine/execute/worker/direct_loops.hpp>
#include <ulpgate/engine/execute/worker/elf_exports.hpp>
#include <ulpgate/engine/execute/worker/library_loader.hpp>

namespace ulpgate {
namespace {

constexpr int abi_version = 1;

// Sizes, strides and pointers all travel in the same registers and stack slots.
using Word = std::uintptr_t;
// The most sizes, and an array and a stride for each of the most arrays, and a stream.
constexpr std::size_t most_words = 64;

template <std::size_t>
using WordAt = Word;

template <std::size_t... I>
int call_with(void* function, const Word* words, std::index_sequence<I...>) {
  return reinterpret_cast<int (*)(WordAt<I>...)>(function)(words[I]...);
}

template <std::size_t Arity = 1>
int call_c(void* function, const std::vector<Word>& words) {
  if constexpr (Arity < most_words) {
    if (words.size() > Arity) return call_c<Arity + 1>(function, words);
  }
  return call_with(function, words.data(), std::make_index_sequence<Arity>{});
}

Word word_of(const void* pointer) { return reinterpret_cast<Word>(pointer); }

std::vector<Word> words_of(const std::vector<CParameter>& parameters, const Arguments& arguments) {
  std::vector<Word> words;
  words.reserve(parameters.size() + 1);
  for (const CParameter& parameter : parameters) {
    words.push_back(parameter.of == CParameter::Of::size ? arguments.sizes[parameter.index]
                    : parameter.of == CParameter::Of::array
                        ? word_of(arguments.arrays[parameter.index])
                        : static_cast<Word>(arguments.stride(ArrayId{parameter.index})));
  }
  return words;
}

struct Stages {
  void* prepare;
  void* run;
  void* fetch;
  void* release;
};

// `prepare` takes the sizes and the inputs, and `fetch` whatever the kernel writes.
std::function<PreparedCall(const Arguments&)> in_stages(const Operation& operation, Stages stages) {
  std::vector<CParameter> given = parameters_of(operation);
  std::vector<CParameter> fetched = given;
  std::erase_if(given, [&](const CParameter& parameter) {
    return parameter.of != CParameter::Of::size && operation.arrays[parameter.index].role == Role::output;
  });
  std::erase_if(fetched, [](const CParameter& parameter) {
    return parameter.of == CParameter::Of::size || parameter.is_const;
  });
  return [=](const Arguments& arguments) -> PreparedCall {
    void* raw_state = nullptr;
    std::vector<Word> inputs = words_of(given, arguments);
    inputs.push_back(word_of(&raw_state));
    if (const int status = call_c(stages.prepare, inputs); status != 0) {
      return {[status] { return status; }, [status] { return status; }};
    }
    const std::shared_ptr<void> state(raw_state, reinterpret_cast<void (*)(void*)>(stages.release));
    std::vector<Word> outputs = words_of(fetched, arguments);
    outputs.insert(outputs.begin(), word_of(raw_state));
    return {[state, run = stages.run] { return reinterpret_cast<int (*)(void*)>(run)(state.get()); },
            [state, fetch = stages.fetch, outputs] { return call_c(fetch, outputs); }};
  };
}

// Such as "y = x, z = x".
std::vector<InPlace> parse_in_place(const std::string& library, std::string text) {
  std::erase(text, ' ');
  std::vector<InPlace> pairs;
  std::istringstream list(text);
  for (std::string pair; std::getline(list, pair, ',');) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw InputError(library, "ulpgate_in_place must return text such as \"y = x\"");
    pairs.push_back({pair.substr(0, equals), pair.substr(equals + 1)});
  }
  return pairs;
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
  std::vector<std::string> kernels;
  std::vector<std::string> known;
  for (const char* name :
       {"abi_version", "setup", "teardown", "alignment", "padding", "padding_value", "in_place"})
    known.push_back(std::string("ulpgate_") + name);
  for (const ContractFlag& flag : contract_flags()) known.push_back(std::string("ulpgate_") + flag.name);
  for (const Operation& operation : catalog.operations) {
    for (const WeakerContract& weaker : operation.weaker_contracts) known.push_back("ulpgate_" + weaker.name);
    kernels.push_back(symbol_of(operation));
    for (const char* form : {"", "_device", "_prepare", "_run", "_fetch", "_release"}) {
      known.push_back(kernels.back() + form);
    }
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

void* Plugin::find(const std::string& symbol) const { return dlsym(handle_, symbol.c_str()); }

template <class T>
T Plugin::ask(const char* symbol, T absent) const {
  void* function = find(symbol);
  return function == nullptr ? absent : reinterpret_cast<T (*)()>(function)();
}

// An export speaks for the whole library, so a key that the user gives for this kernel comes before it.
void Plugin::read_contract(const Catalog& catalog, const std::string& terms) {
  if (const int version = ask("ulpgate_abi_version", 1); version != abi_version) {
    throw InputError(library_,
                     fmt::format("is written for ABI {}, and this ulpgate has {}", version, abi_version));
  }
  Contract& contract = backend_.contract;
  const auto exported = [&](const std::string& key, auto absent) {
    return states_key(terms, key) ? absent : ask(("ulpgate_" + key).c_str(), absent);
  };
  contract.alignment = exported("alignment", contract.alignment);
  contract.padding = exported("padding", contract.padding);
  if (contract.padding > 1 || !states_key(terms, "padding"))
    contract.padding_value = exported("padding_value", contract.padding_value);
  for (const ContractFlag& flag : contract_flags())
    contract.*flag.member = exported(flag.name, contract.*flag.member ? 1 : 0) != 0;
  if (const char* pairs = exported("in_place", static_cast<const char*>(nullptr)))
    contract.in_place = parse_in_place(library_, pairs);
  std::set<std::string> weaker;
  for (const Operation& operation : catalog.operations) {
    for (const WeakerContract& choice : operation.weaker_contracts) weaker.insert(choice.name);
  }
  for (const std::string& name : weaker) {
    const std::string symbol = "ulpgate_" + name;
    if (find(symbol) != nullptr) contract.weaker.push_back({name, ask(symbol.c_str(), 0)});
  }
}

void Plugin::add_kernel(const Operation& operation) {
  const std::string symbol = symbol_of(operation);
  const std::vector<CParameter> parameters = parameters_of(operation);
  Kernel kernel;

  const Stages stages{find(symbol + "_prepare"), find(symbol + "_run"), find(symbol + "_fetch"),
                      find(symbol + "_release")};
  const std::array all_stages{stages.prepare, stages.run, stages.fetch, stages.release};
  if (const auto missing = std::ranges::count(all_stages, nullptr); missing == 0) {
    kernel.prepare = in_stages(operation, stages);
    kernel.call = run_and_fetch(kernel.prepare);
  } else if (missing < std::ssize(all_stages)) {
    throw InputError(library_, symbol + " needs all four of _prepare, _run, _fetch and _release, or none");
  }
  if (void* on_host = find(symbol))
    kernel.call = [=](const Arguments& arguments) {
      return call_c(on_host, words_of(parameters, arguments));
    };
  if (void* on_device = find(symbol + "_device")) {
    const auto call = [=](const Arguments& arguments) {
      std::vector<Word> words = words_of(parameters, arguments);
      words.push_back(word_of(arguments.stream));
      return call_c(on_device, words);
    };
    kernel = {.call = call,
              .on_device = true,
              .host_form = kernel.call ? std::make_shared<Kernel>(kernel) : nullptr};
  }
  if (!kernel.call) return;
  for (const char* form : {"_run", "", "_device"})
    kernel.code = find(symbol + form) != nullptr ? find(symbol + form) : kernel.code;
  if (parameters.size() >= most_words) throw InputError(library_, symbol + " has too many parameters");
  backend_.kernels[operation.key()] = kernel;
}

void Plugin::add_bound_kernel(const Catalog& catalog, const Binding& binding) {
  void* function = find(binding.symbol);
  if (function == nullptr) throw InputError(library_, "has no function " + binding.symbol);
  if (std::string lack = lacked_instructions(binding); !lack.empty())
    backend_.obstacle = [lack] { return lack; };
  Kernel kernel = bound_kernel(catalog, binding, function);
  kernel.code = function;
  Kernel& place = backend_.kernels[binding.operation];
  if (place.call) kernel.host_form = std::make_shared<Kernel>(place);
  place = std::move(kernel);
}

Plugin::Plugin(const Catalog& catalog, const BackendSource& source)
    : library_(source.library), backend_{.name = source.name, .contract = source.contract} {
  check_exports(catalog, source);
  build_ = digest_of_library(library_);
  handle_ = load_library(library_);
  read_contract(catalog, source.terms);
  for (const Operation& operation : catalog.operations) add_kernel(operation);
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
