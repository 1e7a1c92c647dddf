// What the gate and its workers say to each other.
#pragma once

#include <ulpgate/engine/execute/binding.hpp>
#include <ulpgate/engine/execute/channel.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>

namespace ulpgate {

/// Set in a worker's environment, to the descriptors of its end of the channel.
inline constexpr const char* worker_variable = "ULPGATE_WORKER";

/// A backend of the catalog, or a plug-in if `library` is set.
struct BackendSource {
  std::string name;
  std::string library;
  /// For a library that is called through prototypes, and not by ulpgate's own names.
  std::vector<Binding> bindings;
  Terms terms;
  /// For a kernel that only an interpreter can call: the words that start a worker, before `library`.
  std::vector<std::string> interpreter;
  /// The `Operation::declaration` from which that worker learns what to call it with.
  std::string declaration;
  std::size_t most_workers = SIZE_MAX;
  ULPGATE_FIELDS(name, library, bindings, terms, interpreter, declaration, most_workers)
};

/// A further way in which a kernel can be called, such as in stages. Each is judged like the first.
struct OtherForm {
  std::string operation;
  /// Such as "in its staged form".
  std::string variant;
  ULPGATE_FIELDS(operation, variant)
};

struct BackendInfo {
  /// Why it cannot run here, or empty.
  std::string obstacle;
  Contract contract;
  std::vector<std::string> operations;
  /// The GPU's name, if it uses one.
  std::string device;
  bool loading_changed_floating_point_state = false;
  /// For one operation, in the order of `forms_of`.
  std::vector<OtherForm> other_forms;
  /// A digest of a plug-in's file.
  std::string build;
  ULPGATE_FIELDS(obstacle, contract, operations, device, loading_changed_floating_point_state, other_forms,
                 build)
};

struct ConstantsRequest {
  std::string operation;
  bool as_doubles = false;
  ULPGATE_FIELDS(operation, as_doubles)
};

struct TaskRequest {
  std::string name;
  std::string request;
  ULPGATE_FIELDS(name, request)
};

}  // namespace ulpgate
