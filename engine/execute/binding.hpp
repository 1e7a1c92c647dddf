// How a C function is called as a kernel: what each parameter is given, and where the result goes.
#pragma once

#include <string>
#include <vector>

#include <ulpgate/core/fields.hpp>
#include <ulpgate/core/format.hpp>

namespace ulpgate {

inline constexpr std::size_t most_bound_parameters = 64;
inline constexpr std::size_t most_vector_parameters = 3;

/// What one parameter of a C function is given, or where its return value goes.
struct BoundValue {
  enum class Of { nothing, status, size, stride, constant, stream, pointer, number };
  Of of = Of::nothing;
  /// Among the operation's sizes, or among its arrays.
  std::size_t index = 0;
  /// The type of a number, or of an array's values.
  Element element = Element::i32;
  /// A floating number travels as an integer's bits, as `uint16_t` and `__half` do.
  bool as_bits = false;
  /// A size, stride or constant is passed by its address, as Fortran has it.
  bool by_address = false;
  double constant = 0;
  /// In a loop: how far each item is from the one before. 0 for what all items share.
  std::size_t item_bytes = 0;
  /// With a negative stride the function takes the array's lowest address, as BLAS does, and not item 0.
  bool lowest_address = false;
  /// For that rule: the size that is the array's length.
  std::size_t length = 0;
  ULPGATE_FIELDS(of, index, element, as_bits, by_address, constant, item_bytes, lowest_address, length)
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
  ULPGATE_FIELDS(operation, symbol, prototype, parameters, result, loops, vector_bytes)
};

}  // namespace ulpgate
