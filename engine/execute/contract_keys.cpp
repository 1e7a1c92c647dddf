// The table of keys, and what follows from it. A new key is a member of `Contract` or `Terms`, and a row.
#include <ulpgate/engine/execute/contract_keys.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ulpgate/core/lists.hpp>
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

// A derived tolerance admits every order of adding, and has no part for the length to leave out.
bool has_sums_apart(const Operation& operation) {
  return !operation.measure.is_derived || operation.input_space != nullptr;
}

bool has_padded_array(const Operation& operation) { return std::ranges::any_of(operation.arrays, is_padded); }

constexpr const char* padded_array = "an array whose first axis is a size";

// In the order in which a report lists them.
constexpr std::array key_table{
    ContractKey{"alignment", &Terms::alignment, "arrays aligned to {} bytes"},
    ContractKey{"padding", &Terms::padding, "arrays padded to {} items", has_padded_array, padded_array},
    ContractKey{"padding_value", &Terms::padding_value, " with {}", has_padded_array, padded_array},
    ContractKey{"unordered", &Terms::unordered, "sums in no fixed order"},
    ContractKey{"compensated", &Terms::compensated, "compensated sums", has_sums_apart,
                "a budget that grows with the count, which a formula has not", true},
    ContractKey{"negative_strides", &Terms::negative_strides, "negative strides", has_signed_stride,
                "a stride that may be negative"},
    ContractKey{"int_offsets", &Terms::int_offsets, "offsets fit an int"},
    ContractKey{"flushes_subnormals", &Terms::flushes_subnormals, "flushes subnormal numbers"},
    ContractKey{"invariant", &Terms::invariant, "invariant", has_several_items,
                "several items that do not depend on each other, as a softmax's rows are", true},
    // Each of its pairs applies, and is worded, by itself.
    ContractKey{"in_place", &Terms::in_place},
    ContractKey{.name = "budget", .member = &Terms::budget, .is_exported = false},
    // A report has these from the operation, where the defaults are known too.
    ContractKey{"compute", &Terms::compute, "", [](const Operation& one) { return one.arithmetic.has_bound; },
                "a formula with a derived tolerance", false, false},
    ContractKey{"operands", &Terms::operands, "",
                [](const Operation& one) { return one.arithmetic.has_matrix_product; },
                "a formula with a matrix product", false, false},
    ContractKey{"accumulate", &Terms::accumulate, "",
                [](const Operation& one) { return one.arithmetic.has_sum; }, "a formula with a sum", false,
                false}};

std::string as_toml(const auto& value) { return fmt::to_string(value); }

std::string as_toml(const std::string& word) { return fmt::format("\"{}\"", word); }

std::string as_toml(const std::vector<InPlace>& pairs) {
  const auto entry = [](const InPlace& pair) { return fmt::format("{} = \"{}\"", pair.output, pair.input); };
  return fmt::format("{{{}}}", fmt::join(mapped(pairs, entry), ", "));
}

std::string value_of(const ContractKey& key, const Terms& terms) {
  return std::visit([&](auto member) { return as_toml(terms.*member); }, key.member);
}

void copy_value(const ContractKey& key, const Terms& from, Terms& to) {
  std::visit([&](auto member) { to.*member = from.*member; }, key.member);
}

}  // namespace

std::span<const ContractKey> contract_keys() { return key_table; }

std::vector<std::string> contract_key_names() {
  return mapped(key_table, [](const ContractKey& key) { return std::string(key.name); });
}

void Terms::override_with(const Terms& later) {
  for (const ContractKey& key : key_table) {
    if (!later.states(key.name)) continue;
    copy_value(key, later, *this);
    if (!states(key.name)) stated.emplace_back(key.name);
  }
}

std::string Terms::text() const {
  std::string lines;
  for (const ContractKey& key : key_table) {
    if (states(key.name)) lines += fmt::format("{} = {}\n", key.name, value_of(key, *this));
  }
  return lines;
}

bool has_stride(const Operation& operation) {
  return std::ranges::any_of(operation.arrays,
                             [](const ArraySpec& array) { return array.stride_type.has_value(); });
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

std::vector<IdleKey> remove_idle_keys(Terms& terms, const std::vector<const Operation*>& operations) {
  const auto is_another = [&](const Operation* one) { return one->name != operations[0]->name; };
  const bool is_one = !operations.empty() && std::ranges::none_of(operations, is_another);
  const auto reason = [&](const char* name, const std::string& needs) {
    return fmt::format("'{}' cannot be checked on {}: it needs {}", name,
                       is_one ? operations[0]->name : "any of its operations", needs);
  };
  std::vector<IdleKey> idle;
  for (const ContractKey& key : key_table) {
    const auto applies_to = [&](const Operation* one) { return key.applies_to(*one); };
    if (key.applies_to == nullptr || std::ranges::any_of(operations, applies_to)) continue;
    if (value_of(key, terms) != value_of(key, {}))
      idle.push_back({key.name, value_of(key, {}), reason(key.name, key.needs)});
    copy_value(key, {}, terms);
    std::erase(terms.stated, key.name);
    terms.set_aside.emplace_back(key.name);
  }
  std::erase_if(terms.in_place, [&](const InPlace& pair) {
    const auto has_pair = [&](const Operation* one) { return find_pair(*one, pair).has_value(); };
    if (std::ranges::any_of(operations, has_pair)) return false;
    const std::string needs =
        fmt::format("an output {} and an input {} of one shape", pair.output, pair.input);
    idle.push_back({"in_place", "{}", reason("in_place", needs)});
    return true;
  });
  return idle;
}

std::string unchecked_promise(const Operation& operation, const Contract& contract) {
  const Terms terms{contract};
  for (const ContractKey& key : key_table) {
    if (key.is_promise && terms.*std::get<bool Terms::*>(key.member) && !key.applies_to(operation)) {
      return fmt::format("'{0}' was promised and cannot be checked: it needs {1}; say {0} = false here",
                         key.name, key.needs);
    }
  }
  return "";
}

std::vector<std::string> contract_phrases(const Operation& operation, const Contract& contract) {
  Terms terms{contract};
  remove_idle_keys(terms, {&operation});
  std::vector<std::string> phrases;
  for (const ContractKey& key : key_table) {
    const std::string phrase = fmt::format(fmt::runtime(key.wording), value_of(key, terms));
    if (phrase.empty() || value_of(key, terms) == value_of(key, {})) continue;
    if (phrase[0] != ' ' || phrases.empty()) phrases.emplace_back();
    phrases.back() += phrase;
  }
  for (const InPlace& pair : terms.in_place) phrases.push_back(pair.output + " may be " + pair.input);
  for (const WeakerContract& weaker : operation.weaker_contracts) {
    if (chooses(terms, weaker.name, weaker.value)) phrases.push_back(weaker.meaning);
  }
  return phrases;
}

}  // namespace ulpgate
