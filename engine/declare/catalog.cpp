// Keeps a catalog consistent as it grows, and selects operations by name.
#include <ulpgate/engine/declare/catalog.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

Operation completed(Operation operation) {
  if (const auto complete = std::exchange(operation.complete, nullptr)) complete(operation);
  return operation;
}

}  // namespace

bool matches(const Operation& operation, std::string_view filter) {
  return filter == operation.name || filter == operation.family() || filter == operation.key();
}

void Catalog::add(Operation operation) {
  operation = completed(std::move(operation));
  check_declaration(operation);
  if (std::ranges::count(operations, operation.key(), &Operation::key) > 0) {
    throw InputError("operation " + operation.key() + " is declared twice");
  }
  // An operation's formats stay together.
  const auto last =
      std::ranges::find(operations.rbegin(), operations.rend(), operation.name, &Operation::name);
  operations.insert(last == operations.rend() ? operations.end() : last.base(), std::move(operation));
}

void Catalog::add(const std::string& backend_name, const Operation& operation, Kernel kernel) {
  const std::string key = operation.key();
  const auto first = std::ranges::find(operations, key, &Operation::key);
  if (first == operations.end()) {
    add(operation);
  } else if (const std::string part = first_difference(*first, completed(operation)); !part.empty()) {
    // The kernel would be judged by the first declaration, without a word.
    throw InputError(fmt::format(
        "operation {} is declared twice, with another {} for '{}'; give that one a name of its own", key,
        part, backend_name));
  }
  check_parameters(operation, backend_name, kernel);
  auto& kernels = backend(backend_name).kernels;
  if (kernels.contains(key))
    throw InputError(fmt::format("the backend '{}' is given two kernels for {}", backend_name, key));
  kernels[key] = std::move(kernel);
}

Backend& Catalog::backend(const std::string& name) {
  const auto found = std::ranges::find(backends, name, &Backend::name);
  return found != backends.end() ? *found : backends.emplace_back(Backend{.name = name});
}

const Backend* Catalog::find_backend(const std::string& name) const {
  const auto found = std::ranges::find(backends, name, &Backend::name);
  return found == backends.end() ? nullptr : &*found;
}

const Operation& Catalog::operation(const std::string& name, Format format) const {
  return *select({fmt::format("{}/{}", name, name_of(format))}).front();
}

std::vector<const Operation*> Catalog::select(const std::vector<std::string>& filters) const {
  std::vector<std::string> names;
  std::vector<const Operation*> selected;
  for (const Operation& operation : operations) {
    names.insert(names.end(), {operation.name, operation.family(), operation.key()});
    const auto names_it = [&](const std::string& filter) { return matches(operation, filter); };
    if (filters.empty() || std::ranges::any_of(filters, names_it)) selected.push_back(&operation);
  }
  for (const std::string& filter : filters) {
    if (std::ranges::count(names, filter) == 0) {
      names.insert(names.end(), names_on_demand.begin(), names_on_demand.end());
      throw InputError(fmt::format("no operation or family is named '{}'{}", filter, suggest(filter, names)));
    }
  }
  return selected;
}

}  // namespace ulpgate
