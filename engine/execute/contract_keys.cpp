#include <ulpgate/engine/execute/contract_keys.hpp>

#include <fmt/format.h>

#include <ulpgate/engine/execute/request.hpp>

namespace ulpgate {
namespace {

bool has_signed_stride(const Operation& operation) {
  return std::ranges::any_of(operation.arrays, [](const ArraySpec& array) {
    return array.stride_type && type_of(*array.stride_type).lowest < 0 && !array.has_positive_stride;
  });
}

bool has_several_items(const Operation& operation) {
  return operation.has_item_results() && operation.sizes[0].most > 1;
}

// A formula's tolerance admits every order of adding, and has no part for the length to leave out.
bool has_sums_apart(const Operation& operation) {
  return operation.formula.empty() || operation.input_space != nullptr;
}

constexpr std::array flag_table{
    ContractFlag{"negative_strides", &Contract::negative_strides, has_signed_stride,
                 "a stride that may be negative"},
    ContractFlag{"int_offsets", &Contract::int_offsets, has_stride, "an array with a stride"},
    ContractFlag{"flushes_subnormals", &Contract::flushes_subnormals},
    ContractFlag{"invariant", &Contract::invariant, has_several_items,
                 "several items that do not depend on each other, as a softmax's rows are", true},
    ContractFlag{"unordered", &Contract::unordered},
    ContractFlag{"compensated", &Contract::compensated, has_sums_apart,
                 "a budget that grows with the count, which a formula has not", true}};

}  // namespace

bool has_stride(const Operation& operation) {
  return std::ranges::any_of(operation.arrays,
                             [](const ArraySpec& array) { return array.stride_type.has_value(); });
}

std::span<const ContractFlag> contract_flags() { return flag_table; }

bool states_key(const std::string& terms, const std::string& key) {
  return ("\n" + terms).find("\n" + key + " =") != std::string::npos;
}

std::optional<std::pair<std::size_t, std::size_t>> find_pair(const Operation& operation,
                                                             const InPlace& pair) {
  const auto output = std::ranges::find(operation.arrays, pair.output, &ArraySpec::name);
  const auto input = std::ranges::find(operation.arrays, pair.input, &ArraySpec::name);
  if (output == operation.arrays.end() || input == operation.arrays.end()) return {};
  // Unequal primes, so that unlike shapes have unlike axes.
  constexpr std::array<std::size_t, 8> primes{3, 5, 7, 11, 13, 17, 19, 23};
  Sizes sizes;
  for (std::size_t i = 0; i < operation.sizes.size(); ++i) sizes.push_back(primes[i % primes.size()]);
  if (output->role != Role::output || output->updates || input->role != Role::input ||
      size_of(output->element) != size_of(input->element) || output->extents(sizes) != input->extents(sizes))
    return {};
  return std::pair(output - operation.arrays.begin(), input - operation.arrays.begin());
}

std::vector<IdleKey> remove_idle_keys(Contract& contract, const std::vector<const Operation*>& operations) {
  std::vector<IdleKey> idle;
  const auto is_idle = [&](const char* name, const char* plain_value, const std::string& needs,
                           const auto& applies_to) {
    if (std::ranges::any_of(operations, [&](const Operation* one) { return applies_to(*one); })) return false;
    const auto is_another = [&](const Operation* one) { return one->name != operations[0]->name; };
    const bool is_one = !operations.empty() && std::ranges::none_of(operations, is_another);
    idle.push_back({name, plain_value,
                    fmt::format("'{}' cannot be checked on {}: it needs {}", name,
                                is_one ? operations[0]->name : "any of its operations", needs)});
    return true;
  };
  for (const ContractFlag& flag : flag_table) {
    if (contract.*flag.member && flag.applies_to != nullptr &&
        is_idle(flag.name, "false", flag.needs, flag.applies_to))
      contract.*flag.member = false;
  }
  const auto has_padding = [](const Operation& one) { return std::ranges::any_of(one.arrays, is_padded); };
  if (contract.padding > 1 && is_idle("padding", "1", "an array whose first axis is a size", has_padding)) {
    contract.padding = 1;
    contract.padding_value = 0;
  }
  std::erase_if(contract.in_place, [&](const InPlace& pair) {
    return is_idle("in_place", "{}",
                   fmt::format("an output {} and an input {} of one shape", pair.output, pair.input),
                   [&](const Operation& one) { return find_pair(one, pair).has_value(); });
  });
  return idle;
}

std::string unchecked_promise(const Operation& operation, const Contract& contract) {
  for (const ContractFlag& flag : flag_table) {
    if (flag.is_promise && contract.*flag.member && !flag.applies_to(operation)) {
      return fmt::format("'{0}' was promised and cannot be checked: it needs {1}; say {0} = false here",
                         flag.name, flag.needs);
    }
  }
  return "";
}

}  // namespace ulpgate
