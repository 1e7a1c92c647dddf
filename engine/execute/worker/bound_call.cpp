#include <ulpgate/engine/execute/worker/bound_call.hpp>

#include <ffi.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/worker/direct_loops.hpp>

namespace ulpgate {
namespace {

using Of = BoundValue::Of;
// A narrower value lies at the start of its word.
static_assert(std::endian::native == std::endian::little);

ffi_type* ffi_type_of(const BoundValue& value) {
  if (value.of == Of::nothing) return &ffi_type_void;
  if (value.of == Of::pointer || value.of == Of::stream || value.by_address) return &ffi_type_pointer;
  const NumberType& type = type_of(value.element);
  // A function reads only its own part of a word, so a whole one serves an `int` and a `long` alike. A BLAS
  // may have been built for either under the same names.
  if (value.of == Of::size || value.of == Of::stride ||
      (value.of == Of::constant && !type.floating && value.constant >= 0))
    return &ffi_type_sint64;
  // libffi has no 16-bit floating type. One travels in the low half of a float's register.
  if (type.floating && !value.as_bits)
    return type.bytes == sizeof(double) ? &ffi_type_double : &ffi_type_float;
  const std::array signed_types{&ffi_type_sint8, &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64};
  const std::array unsigned_types{&ffi_type_uint8, &ffi_type_uint16, &ffi_type_uint32, &ffi_type_uint64};
  return (!type.floating && type.lowest < 0 ? signed_types : unsigned_types)[std::countr_zero(type.bytes)];
}

class ForeignFunction {
 public:
  ForeignFunction(const Catalog& catalog, Binding binding, void* function)
      : catalog_(catalog), binding_(std::move(binding)), function_(function) {
    for (const BoundValue& parameter : binding_.parameters) types_.push_back(ffi_type_of(parameter));
    if (ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, static_cast<unsigned>(types_.size()),
                     ffi_type_of(binding_.result), types_.data()) != FFI_OK)
      throw InputError(binding_.symbol, "libffi cannot call this prototype");
  }
  ForeignFunction(const ForeignFunction&) = delete;
  ForeignFunction& operator=(const ForeignFunction&) = delete;

  int call(const Arguments& arguments) {
    for (std::size_t item = 0; item < (binding_.loops ? arguments.count() : 1); ++item) {
      if (const int status = call_once(arguments, item); status != 0) return status;
    }
    return 0;
  }

 private:
  static std::uint64_t word_of(const BoundValue& value, const Arguments& arguments, std::size_t item) {
    std::uint64_t word = 0;
    switch (value.of) {
      case Of::size: return arguments.sizes[value.index];
      case Of::stride: return static_cast<std::uint64_t>(arguments.stride(ArrayId{value.index}));
      case Of::stream: return reinterpret_cast<std::uintptr_t>(arguments.stream);
      case Of::constant: store_elements(value.element, std::array{value.constant}, &word); return word;
      case Of::number: read_number(value, arguments, item, word); return word;
      default: break;
    }
    const std::int64_t stride = value.lowest_address ? arguments.stride(ArrayId{value.index}) : 1;
    const std::size_t steps_back =
        stride < 0 ? std::max<std::size_t>(arguments.sizes[value.length], 1) - 1 : 0;
    return reinterpret_cast<std::uintptr_t>(arguments.arrays[value.index]) + item * value.item_bytes -
           steps_back * static_cast<std::size_t>(-stride) * size_of(value.element);
  }

  // The gate sends a long call's repeated items only once, so an item is read from the array itself.
  static void read_number(const BoundValue& value, const Arguments& arguments, std::size_t item,
                          std::uint64_t& word) {
    const void* values =
        value.item_bytes > 0 ? arguments.arrays[value.index] : arguments.host_inputs[value.index];
    std::memcpy(&word, static_cast<const std::byte*>(values) + item * value.item_bytes,
                size_of(value.element));
  }

  int call_once(const Arguments& arguments, std::size_t item) {
    std::array<std::uint64_t, most_bound_parameters> words;
    std::array<void*, most_bound_parameters> addresses;
    std::array<void*, most_bound_parameters> passed;
    for (std::size_t i = 0; i < binding_.parameters.size(); ++i) {
      words.at(i) = word_of(binding_.parameters[i], arguments, item);
      addresses[i] = &words[i];
      passed[i] = binding_.parameters[i].by_address ? static_cast<void*>(&addresses[i]) : &words[i];
    }
    std::uint64_t returned = 0;
    ffi_call(&interface_, FFI_FN(function_), &returned, passed.data());
    const BoundValue& result = binding_.result;
    if (result.of == Of::status)
      return returned != 0 && static_cast<int>(returned) == 0 ? -1 : static_cast<int>(returned);
    if (result.of != Of::number) return 0;
    std::byte* output = arguments.get<std::byte>(ArrayId{result.index}) + item * result.item_bytes;
    if (arguments.stream != nullptr) {
      catalog_.device().copy(output, &returned, size_of(result.element));
    } else {
      std::memcpy(output, &returned, size_of(result.element));
    }
    return 0;
  }

  const Catalog& catalog_;
  Binding binding_;
  void* function_;
  std::vector<ffi_type*> types_;
  ffi_cif interface_{};
};

}  // namespace

Kernel bound_kernel(const Catalog& catalog, const Binding& binding, void* function) {
  if (auto loop = direct_loop(binding, function)) return {.call = std::move(loop)};
  return {.call = [foreign = std::make_shared<ForeignFunction>(catalog, binding, function)](
                      const Arguments& arguments) { return foreign->call(arguments); },
          .on_device = std::ranges::count(binding.parameters, Of::stream, &BoundValue::of) > 0};
}

}  // namespace ulpgate
