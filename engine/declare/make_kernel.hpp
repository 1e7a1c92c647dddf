// Adapts a C++ function to a Kernel. Its parameters are the sizes, then the arrays in their order, each
// strided one followed by its stride.
#pragma once

#include <tuple>
#include <type_traits>

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {
namespace detail {

template <class T>
struct Innermost {
  using Type = T;
};
/// Such as `std::complex<T>` and `std::array<T, N>`.
template <class T>
requires(requires { typename T::value_type; } && std::is_trivially_copyable_v<T>) struct Innermost<T>
    : Innermost<typename T::value_type> {
};

template <class Parameter>
constexpr ParameterType parameter_type() {
  using Pointee = std::remove_pointer_t<Parameter>;
  using Number = typename Innermost<std::remove_cv_t<std::remove_all_extents_t<Pointee>>>::Type;
  ParameterType type{std::is_pointer_v<Parameter>, std::is_const_v<Pointee>};
  // A pointer to char is a pointer to anything.
  if constexpr (std::is_arithmetic_v<Number> && !std::is_same_v<Number, char>)
    type = {type.is_pointer, type.is_const, sizeof(Number), std::is_floating_point_v<Number>};
  return type;
}

/// Hands out a call's arguments in the order of a function's parameters.
class ArgumentReader {
 public:
  ArgumentReader(const Arguments& arguments, std::size_t arrays) : arguments_(arguments), arrays_(arrays) {}

  template <class Parameter>
  Parameter next() {
    if constexpr (std::is_pointer_v<Parameter>) {
      const std::size_t array = next_array_++;
      return static_cast<Parameter>(array < arrays_ ? arguments_.arrays[array] : arguments_.stream);
    } else {
      static_assert(std::is_integral_v<Parameter>,
                    "a kernel takes sizes and strides as integers, and all else by pointer");
      return next_array_ == 0 ? static_cast<Parameter>(arguments_.sizes[next_size_++])
                              : static_cast<Parameter>(arguments_.stride(ArrayId{next_array_ - 1}));
    }
  }

 private:
  const Arguments& arguments_;
  std::size_t arrays_;
  std::size_t next_size_ = 0;
  std::size_t next_array_ = 0;
};

template <class Status, class... Parameters>
Kernel adapt(Status (*function)(Parameters...), bool on_device) {
  const std::size_t arrays = (std::is_pointer_v<Parameters> + ... + 0) - (on_device ? 1 : 0);
  const auto call = [function, arrays](const Arguments& arguments) -> int {
    ArgumentReader reader(arguments, arrays);
    // Braces read the arguments from left to right.
    const std::tuple<Parameters...> values{reader.next<Parameters>()...};
    if constexpr (std::is_void_v<Status>) {
      std::apply(function, values);
      return 0;
    } else {
      return std::apply(function, values);
    }
  };
  return {.call = call,
          .on_device = on_device,
          .parameters = {parameter_type<Parameters>()...},
          .code = reinterpret_cast<const void*>(function)};
}

}  // namespace detail

/// For a function that returns nothing or a status.
template <class Status, class... Parameters>
Kernel make_kernel(Status (*function)(std::size_t, Parameters...)) {
  return detail::adapt(function, false);
}

/// The same for device pointers, with a stream as the last argument.
template <class Status, class... Parameters>
Kernel make_device_kernel(Status (*function)(std::size_t, Parameters...)) {
  return detail::adapt(function, true);
}

/// Throws InputError, with the prototype that is needed, if the kernel's parameters do not fit the operation.
void check_parameters(const Operation& operation, const std::string& backend, const Kernel& kernel);

/// One parameter of an operation's C function.
struct CParameter {
  enum class Of { size, array, stride };
  Of of = Of::size;
  /// Among the operation's sizes, or among its arrays.
  std::size_t index = 0;
  /// Such as "const float *".
  std::string type;
  std::string name;
  /// An array that the kernel may not write to, or such an array's stride.
  bool is_const = false;
};

std::vector<CParameter> parameters_of(const Operation& operation);
/// The same, as C declares them.
std::string c_parameters(const Operation& operation);

}  // namespace ulpgate
