// Calls a C function of any prototype through libffi. Each argument is first made a 64-bit word.
#include <ulpgate/engine/execute/worker/bound_call.hpp>

#include <ffi.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

using Of = BoundValue::Of;
// A narrower value lies at the start of its word.
static_assert(std::endian::native == std::endian::little);

ffi_type* ffi_type_of(const BoundValue& value) {
  if (value.of == Of::nothing) return &ffi_type_void;
  if (value.of == Of::pointer || value.of == Of::stream || value.of == Of::text || value.by_address)
    return &ffi_type_pointer;
  const NumberType& type = type_of(value.element);
  if (value.of == Of::number && value.parts == 2)
    return type.bytes == sizeof(double) ? &ffi_type_complex_double : &ffi_type_complex_float;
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

std::uint64_t word_of(const BoundValue& value, const Arguments& arguments, std::size_t item) {
  std::uint64_t word = 0;
  switch (value.of) {
    case Of::size: return arguments.sizes[value.index];
    case Of::stride:
      return static_cast<std::uint64_t>(arguments.stride(ArrayId{value.index}, value.axis) /
                                        static_cast<std::int64_t>(value.parts));
    case Of::stream: return reinterpret_cast<std::uintptr_t>(arguments.stream);
    case Of::text: return reinterpret_cast<std::uintptr_t>(value.text.c_str());
    case Of::status: return 0;
    case Of::constant: store_elements(value.element, std::array{value.constant}, &word); return word;
    default: break;
  }
  const std::int64_t stride = value.lowest_address ? arguments.stride(ArrayId{value.index}) : 1;
  const std::size_t steps_back = stride < 0 ? std::max<std::size_t>(arguments.sizes[value.length], 1) - 1 : 0;
  return reinterpret_cast<std::uintptr_t>(arguments.arrays[value.index]) + item * value.item_bytes -
         steps_back * static_cast<std::size_t>(-stride) * size_of(value.element);
}

/// A complex number takes both halves.
using Word = std::array<std::uint64_t, 2>;
using Words = std::array<Word, most_bound_parameters>;

Word argument_of(const BoundValue& value, const Arguments& arguments, std::size_t item) {
  if (value.of != Of::number) return {word_of(value, arguments, item)};
  // The gate sends a long call's repeated items only once, so an item is read from the array itself.
  const void* values =
      value.item_bytes > 0 ? arguments.arrays[value.index] : arguments.host_inputs[value.index];
  Word word{};
  std::memcpy(word.data(), static_cast<const std::byte*>(values) + item * value.item_bytes,
              value.parts * size_of(value.element));
  return word;
}

class ForeignFunction {
 public:
  ForeignFunction(const Binding& binding, void* function)
      : parameters_(binding.parameters), function_(function) {
    for (const BoundValue& parameter : parameters_) types_.push_back(ffi_type_of(parameter));
    if (types_.size() > most_bound_parameters) throw InputError(binding.symbol, "it has too many parameters");
    if (ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, static_cast<unsigned>(types_.size()),
                     ffi_type_of(binding.result), types_.data()) != FFI_OK)
      throw InputError(binding.symbol, "libffi cannot call this prototype");
  }
  ForeignFunction(const ForeignFunction&) = delete;
  ForeignFunction& operator=(const ForeignFunction&) = delete;

  void fill(Words& words, const Arguments& arguments, std::size_t item = 0) const {
    for (std::size_t i = 0; i < parameters_.size(); ++i)
      words[i] = argument_of(parameters_[i], arguments, item);
  }

  Word call(Words& words) {
    std::array<void*, most_bound_parameters> addresses;
    std::array<void*, most_bound_parameters> passed;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      addresses[i] = &words[i];
      passed[i] = parameters_[i].by_address ? static_cast<void*>(&addresses[i]) : &words[i];
    }
    Word returned{};
    ffi_call(&interface_, FFI_FN(function_), &returned, passed.data());
    return returned;
  }

 private:
  std::vector<BoundValue> parameters_;
  void* function_;
  std::vector<ffi_type*> types_;
  ffi_cif interface_{};
};

int call_on_items(const Catalog& catalog, const Binding& binding, ForeignFunction& function,
                  const Arguments& arguments) {
  const BoundValue& result = binding.result;
  Words words;
  for (std::size_t item = 0; item < (binding.loops ? arguments.count() : 1); ++item) {
    function.fill(words, arguments, item);
    const Word word = function.call(words);
    const std::uint64_t returned = word[0];
    std::uint64_t status = result.of == Of::status ? returned : 0;
    for (std::size_t i = 0; i < binding.parameters.size() && status == 0; ++i)
      status = binding.parameters[i].of == Of::status ? words[i][0] : 0;
    if (status != 0) return static_cast<int>(status) == 0 ? -1 : static_cast<int>(status);
    if (result.of != Of::number) continue;
    std::byte* output = arguments.get<std::byte>(ArrayId{result.index}) + item * result.item_bytes;
    if (arguments.stream != nullptr) {
      catalog.device().copy(output, word.data(), result.parts * size_of(result.element));
    } else {
      std::memcpy(output, word.data(), result.parts * size_of(result.element));
    }
  }
  return 0;
}

}  // namespace

Kernel bound_kernel(const Catalog& catalog, const Binding& binding, void* function) {
  if (!binding.lapack_routine.empty()) return lapack_kernel(binding, function);
  if (auto loop = direct_loop(binding, function)) return {.call = std::move(loop), .code = function};
  const auto foreign = std::make_shared<ForeignFunction>(binding, function);
  return {.call = [=, &catalog](
                      const Arguments& given) { return call_on_items(catalog, binding, *foreign, given); },
          .on_device = std::ranges::count(binding.parameters, Of::stream, &BoundValue::of) > 0,
          .code = function};
}

// VOLK's pointers lead at first to a function that chooses the best one, and stores that in its own place.
Kernel kernel_behind_pointer(const Catalog& catalog, const Binding& binding, void* const* pointer) {
  Kernel kernel = bound_kernel(catalog, binding, *pointer);
  kernel.call = [=, &catalog, function = *pointer, call = kernel.call](const Arguments& given) mutable {
    if (function != *pointer) call = bound_kernel(catalog, binding, function = *pointer).call;
    return call(given);
  };
  return kernel;
}

// `prepare` takes the sizes, the inputs and a place for its state. `fetch` takes that, and the outputs.
std::function<PreparedCall(const Arguments&)> in_stages(const Operation& operation, const Binding& whole,
                                                        Stages stages) {
  const BoundValue state_word{.of = Of::constant, .element = Element::u64};
  Binding given{.symbol = whole.symbol, .result = whole.result};
  Binding fetched{.symbol = whole.symbol, .parameters = {state_word}, .result = whole.result};
  const std::vector<CParameter> declared = parameters_of(operation);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const bool is_size = declared[i].of == CParameter::Of::size;
    if (is_size || operation.arrays[declared[i].index].role == Role::input)
      given.parameters.push_back(whole.parameters[i]);
    if (!is_size && !declared[i].is_const) fetched.parameters.push_back(whole.parameters[i]);
  }
  const std::size_t state_place = given.parameters.size();
  given.parameters.push_back(state_word);
  const auto prepare = std::make_shared<ForeignFunction>(given, stages.prepare);
  const auto fetch = std::make_shared<ForeignFunction>(fetched, stages.fetch);

  return [=](const Arguments& arguments) -> PreparedCall {
    void* raw_state = nullptr;
    Words words{};
    prepare->fill(words, arguments);
    words[state_place] = {reinterpret_cast<std::uintptr_t>(&raw_state)};
    if (const auto status = static_cast<int>(prepare->call(words)[0]); status != 0)
      return {[status] { return status; }, [status] { return status; }};
    const std::shared_ptr<void> state(raw_state, reinterpret_cast<void (*)(void*)>(stages.release));
    fetch->fill(words, arguments);
    words[0] = {reinterpret_cast<std::uintptr_t>(raw_state)};
    return {[state, run = stages.run] { return reinterpret_cast<int (*)(void*)>(run)(state.get()); },
            [state, fetch, words]() mutable { return static_cast<int>(fetch->call(words)[0]); }};
  };
}

}  // namespace ulpgate
