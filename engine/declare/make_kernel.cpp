// Lists the parameters of an operation's C function, and checks a kernel's own against them.
#include <ulpgate/engine/declare/make_kernel.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

bool fits(const Operation& operation, const CParameter& wanted, const ParameterType& given) {
  if (wanted.of == CParameter::Of::size) return !given.is_pointer;
  const ArraySpec& array = operation.arrays[wanted.index];
  if (wanted.of == CParameter::Of::stride)
    return !given.is_pointer && given.bytes >= size_of(array.stride_type.value());
  if (!given.is_pointer || (given.is_const && !wanted.is_const)) return false;
  // A narrow number travels as an integer or as a floating type of its own.
  return given.bytes == 0 || (given.bytes == size_of(array.element) &&
                              (is_narrow(array.element) || given.is_floating == is_floating(array.element)));
}

}  // namespace

std::vector<CParameter> parameters_of(const Operation& operation) {
  std::vector<CParameter> parameters;
  for (std::size_t i = 0; i < operation.sizes.size(); ++i)
    parameters.push_back({CParameter::Of::size, i, "size_t ", operation.sizes[i].name});
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    if (array.updates) continue;
    const bool is_const =
        array.role == Role::input &&
        std::ranges::count(operation.arrays, std::optional(ArrayId{i}), &ArraySpec::updates) == 0;
    parameters.push_back({CParameter::Of::array, i,
                          fmt::format("{}{} *", is_const ? "const " : "", type_of(array.element).c_name),
                          array.name, is_const});
    if (!array.stride_type) continue;
    parameters.push_back({CParameter::Of::stride, i, fmt::format("{} ", type_of(*array.stride_type).c_name),
                          array.name + "_stride", is_const});
  }
  return parameters;
}

std::string c_parameters(const Operation& operation) {
  std::string text;
  for (const CParameter& parameter : parameters_of(operation))
    text += (text.empty() ? "" : ", ") + parameter.type + parameter.name;
  return text;
}

void check_parameters(const Operation& operation, const std::string& backend, const Kernel& kernel) {
  if (kernel.parameters.empty()) return;
  const auto refuse = [&](const std::string& cause) {
    throw InputError("operation " + operation.key(),
                     fmt::format("the kernel of '{}' {}; it needs ({}{})", backend, cause,
                                 c_parameters(operation), kernel.on_device ? ", cudaStream_t stream" : ""));
  };
  const std::vector<CParameter> wanted = parameters_of(operation);
  if (kernel.parameters.size() != wanted.size() + (kernel.on_device ? 1 : 0))
    refuse(fmt::format("has {} parameters", kernel.parameters.size()));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!fits(operation, wanted[i], kernel.parameters[i])) refuse("has the wrong type for " + wanted[i].name);
  }
}

}  // namespace ulpgate
