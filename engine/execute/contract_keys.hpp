#pragma once

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>

// The keys of a contract, and the operations to which each applies. A key that applies to none of a backend's
// operations is refused, since its owner would take a pass to cover it.
namespace ulpgate {

/// A key that is true or false. A plug-in exports it with "ulpgate_" before its name.
struct ContractFlag {
  const char* name;
  bool Contract::*member;
  /// Null if it applies to every operation.
  bool (*applies_to)(const Operation&) = nullptr;
  /// What an operation must have for that.
  const char* needs = "";
  /// It says something of the results, so a sweep that cannot check it is incomplete.
  bool is_promise = false;
};

std::span<const ContractFlag> contract_flags();

/// Whether lines such as "alignment = 32" have the key, whatever its value.
bool states_key(const std::string& terms, const std::string& key);

/// Whether the kernel takes a stride after any array.
bool has_stride(const Operation& operation);

/// The places of a pair's output and input, if the operation has two such arrays that are alike.
std::optional<std::pair<std::size_t, std::size_t>> find_pair(const Operation& operation, const InPlace& pair);

/// A key that applies to none of some operations.
struct IdleKey {
  std::string name;
  /// The value, in TOML, that says nothing.
  std::string plain_value;
  std::string reason;
};

/// Takes the idle keys out of the contract, and returns them.
std::vector<IdleKey> remove_idle_keys(Contract& contract, const std::vector<const Operation*>& operations);

/// Says which promise cannot be checked on this operation, or nothing.
std::string unchecked_promise(const Operation& operation, const Contract& contract);

}  // namespace ulpgate
