// The keys in which a kernel's terms are stated, as one table. ulpgate.toml, --contract, Python's keywords, a
// plug-in's exports, case files and reports all take their names from it.
#pragma once

#include <variant>

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// A kernel's contract, its own budget and its arithmetic, as far as the user has stated them.
struct Terms : Contract {
  /// Negative for the operation's own.
  double budget = -1;
  /// The keys that were given. Even with its plain value, one overrides an export or a default.
  std::vector<std::string> stated;
  /// The keys that apply to nothing in this run, and whose exports are ignored.
  std::vector<std::string> set_aside;
  /// As the statements of a formula. Each is empty for the formula's own.
  std::string compute;
  std::string operands;
  std::string accumulate;

  bool states(const std::string& key) const { return std::ranges::count(stated, key) > 0; }
  /// Takes the value of each key that `later` states.
  void override_with(const Terms& later);
  /// The stated keys as lines of TOML, for a case file.
  std::string text() const;

  auto fields() {
    return std::tuple_cat(Contract::fields(),
                          std::tie(budget, stated, set_aside, compute, operands, accumulate));
  }
  auto fields() const {
    return std::tuple_cat(Contract::fields(),
                          std::tie(budget, stated, set_aside, compute, operands, accumulate));
  }
};

struct ContractKey {
  const char* name;
  std::variant<bool Terms::*, std::size_t Terms::*, double Terms::*, std::string Terms::*,
               std::vector<InPlace> Terms::*>
      member;
  /// For a report, with {} for the value. If it begins with a blank, it continues the key before.
  const char* wording = "";
  /// Null if it applies to every operation.
  bool (*applies_to)(const Operation&) = nullptr;
  /// What an operation must have for that.
  const char* needs = "";
  /// A flag that says something of the results, so a sweep that cannot check it is incomplete.
  bool is_promise = false;
  /// A plug-in may export it, with "ulpgate_" before its name.
  bool is_exported = true;
};

std::span<const ContractKey> contract_keys();
std::vector<std::string> contract_key_names();

/// Whether the kernel takes a stride after any array.
bool has_stride(const Operation& operation);

/// The places of a pair's output and input, if the operation has two such arrays that are alike.
std::optional<std::pair<std::size_t, std::size_t>> find_pair(const Operation& operation, const InPlace& pair);

/// A key that applies to none of some operations. Its owner would take a pass to cover it.
struct IdleKey {
  std::string name;
  /// The value, in TOML, that says nothing.
  std::string plain_value;
  std::string reason;
};

/// Sets the idle keys aside, and returns those that had a value.
std::vector<IdleKey> remove_idle_keys(Terms& terms, const std::vector<const Operation*>& operations);

/// Says which promise cannot be checked on this operation, or nothing.
std::string unchecked_promise(const Operation& operation, const Contract& contract);

/// One phrase for each part of the contract that applies to the operation.
std::vector<std::string> contract_phrases(const Operation& operation, const Contract& contract);

}  // namespace ulpgate
