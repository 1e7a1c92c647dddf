// Writes the plug-in that `describe --stub` prints, in C, CUDA or Fortran.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/execute/worker/plugin.hpp>
#include <ulpgate/engine/files/describe.hpp>

namespace ulpgate {
namespace {

std::string heading(const Operation& operation, const std::string& comment) {
  std::string text =
      wrapped(fmt::format("{} {}: {}", comment, operation.name, operation.meaning), comment + " ");
  for (const ArraySpec& array : operation.arrays) {
    text += wrapped(
        fmt::format(
            "{}   {}{}", comment, name_with_axes(operation, array),
            (is_narrow(array.element) ? fmt::format(", the bits of {}", name_of(array.element)) : "") +
                (array.meaning.empty() ? "" : ": " + array.meaning)),
        comment + "     ");
  }
  return text;
}

std::string argument_names(const Operation& operation) {
  return fmt::format("{}", fmt::join(mapped(parameters_of(operation), &CParameter::name), ", "));
}

std::string c_function(const Operation& operation) {
  return heading(operation, "//") +
         wrapped(fmt::format("int {}({}) {{", symbol_of(operation), c_parameters(operation)), "    ") +
         "  // Call your kernel here.\n  return 0;\n}\n";
}

std::string cuda_function(const Operation& operation) {
  const std::string kernel = symbol_of(operation).substr(std::string_view("ulpgate_").size());
  const std::string& count = operation.sizes[0].name;
  return heading(operation, "//") +
         wrapped(fmt::format("static __global__ void {}({}) {{", kernel, c_parameters(operation)), "    ") +
         "  const size_t item = blockIdx.x * (size_t)blockDim.x + threadIdx.x;\n  if (item >= " + count +
         ") return;\n"
         "  // Call your device code here.\n}\n\n" +
         wrapped(fmt::format("extern \"C\" int {}_device({}, cudaStream_t stream) {{", symbol_of(operation),
                             c_parameters(operation)),
                 "    ") +
         wrapped(fmt::format("  {}<<<{} / 256 + 1, 256, 0, stream>>>({});", kernel, count,
                             argument_names(operation)),
                 "      ") +
         "  return cudaGetLastError();\n}\n";
}

// Fortran has no unsigned and no narrow types, so those travel as the bits of an integer.
std::string fortran_type(Element element) {
  if (is_floating(element) && !is_narrow(element)) return fmt::format("real(c_{})", type_of(element).c_name);
  return fmt::format("integer(c_int{}_t)", 8 * size_of(element));
}

std::string fortran_array(const Operation& operation, const CParameter& parameter) {
  const ArraySpec& array = operation.arrays[parameter.index];
  std::vector<std::string> axes = axes_of(operation, array);
  std::ranges::reverse(axes);
  if (array.stride_type) axes = {"*"};
  const bool is_unsigned = array.element == Element::u32 || array.element == Element::u64;
  return fmt::format("  {}, intent({}) :: {}{}{}\n", fortran_type(array.element),
                     parameter.is_const                               ? "in"
                     : array.role == Role::input || array.stride_type ? "inout"
                                                                      : "out",
                     array.name, axes.empty() ? "" : fmt::format("({})", fmt::join(axes, ", ")),
                     is_unsigned ? "  ! unsigned: compare with blt and bge" : "");
}

std::string fortran_function(const Operation& operation) {
  std::string text = heading(operation, "!") +
                     fmt::format("integer(c_int) function {}( &\n    {}) bind(C)\n", symbol_of(operation),
                                 argument_names(operation)) +
                     "  use iso_c_binding\n  implicit none\n";
  for (const CParameter& parameter : parameters_of(operation)) {
    if (parameter.of == CParameter::Of::array) {
      text += fortran_array(operation, parameter);
      continue;
    }
    const bool is_size = parameter.of == CParameter::Of::size;
    text += fmt::format(
        "  {}, value :: {}\n",
        is_size ? "integer(c_size_t)" : fortran_type(operation.arrays[parameter.index].stride_type.value()),
        parameter.name);
  }
  return text + fmt::format("  ! Call your kernel here.\n  {} = 0\nend function\n", symbol_of(operation));
}

}  // namespace

std::string plugin_stub(const std::vector<const Operation*>& operations, Language language) {
  constexpr std::array preambles{
      "// Build with: cc -O2 -shared -fPIC kernel.c -o kernel.so -lm\n#include <stddef.h>\n#include "
      "<stdint.h>\n",
      "// Build with: nvcc -O2 -shared -Xcompiler -fPIC kernel.cu -o kernel.so\n#include "
      "<stddef.h>\n#include <stdint.h>\n",
      "! Build with: gfortran -O2 -shared -fPIC kernel.f90 -o kernel.so\n"
      "! The comments give C's index order, and the declarations Fortran's, which is its reverse.\n"};
  constexpr std::array functions{c_function, cuda_function, fortran_function};
  const auto index = static_cast<std::size_t>(language);
  std::string text = preambles[index];
  for (const Operation* operation : operations) text += "\n" + functions[index](*operation);
  return text;
}

}  // namespace ulpgate
