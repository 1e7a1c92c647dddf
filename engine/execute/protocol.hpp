// What the gate and its workers say to each other, such as how a C function is called as a kernel.
#pragma once

#include <ulpgate/engine/execute/channel.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>

namespace ulpgate {

inline constexpr std::size_t most_bound_parameters = 64;
inline constexpr std::size_t most_vector_parameters = 3;

/// What one parameter of a C function is given, or where its return value goes.
struct BoundValue {
  enum class Of { nothing, status, size, stride, constant, stream, pointer, number, text };
  Of of = Of::nothing;
  /// Among the operation's sizes, or among its arrays.
  std::size_t index = 0;
  /// The type of a number, or of an array's values.
  Element element = Element::i32;
  /// A floating number travels as an integer's bits, as `uint16_t` and `__half` do.
  bool as_bits = false;
  /// A size, stride, constant or status is passed by its address, as Fortran has it.
  bool by_address = false;
  double constant = 0;
  /// In a loop: how far each item is from the one before. 0 for what all items share.
  std::size_t item_bytes = 0;
  /// With a negative stride the function takes the array's lowest address, as BLAS does, and not item 0.
  bool lowest_address = false;
  /// For that rule: the size that is the array's length.
  std::size_t length = 0;
  /// Of a stride.
  std::size_t axis = 0;
  /// 2 for a complex number or array, and for its stride.
  std::size_t parts = 1;
  std::string text;
  ULPGATE_FIELDS(of, index, parts, element, as_bits, by_address, constant, item_bytes, lowest_address, length,
                 axis, text)
};

/// How to call one function of a library as an operation's kernel. It is data, so that a worker needs no
/// more.
struct Binding {
  std::string operation;
  std::string symbol;
  /// What a case file needs to call it again.
  std::string prototype;
  std::vector<BoundValue> parameters;
  BoundValue result;
  /// The function takes one item, or a vector of them, and is called in a loop.
  bool loops = false;
  /// The width of each parameter and of the result, for a function of vectors. Otherwise 0.
  std::size_t vector_bytes = 0;
  /// Such as "potrf", for a function that is called as that routine is. Then only `result` has a meaning: its
  /// element is the format's.
  std::string lapack_routine;
  ULPGATE_FIELDS(operation, symbol, prototype, parameters, result, loops, vector_bytes, lapack_routine)
};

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
