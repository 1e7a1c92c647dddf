#pragma once

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/execute/binding.hpp>
#include <ulpgate/engine/execute/channel.hpp>

// What the gate and its workers say to each other.
namespace ulpgate {

/// Set in a worker's environment, to the descriptors of its end of the channel.
inline constexpr const char* worker_variable = "ULPGATE_WORKER";

/// A backend of the catalog, or a plug-in if `library` is set.
struct BackendSource {
  std::string name;
  std::string library;
  /// For a library that is called through prototypes, and not by ulpgate's own names: how, and on what terms.
  std::vector<Binding> bindings;
  Contract contract;
  /// Those terms as the user wrote them, for a case file.
  std::string terms;
  ULPGATE_FIELDS(name, library, bindings, contract, terms)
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

struct JobRequest {
  std::string name;
  std::string request;
  ULPGATE_FIELDS(name, request)
};

}  // namespace ulpgate
