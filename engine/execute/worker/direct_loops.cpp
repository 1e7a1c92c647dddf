#include <ulpgate/engine/execute/worker/direct_loops.hpp>

#include <algorithm>
#include <cstring>

namespace ulpgate {
namespace {

constexpr std::size_t widest_vector = 64;

/// Where one parameter's values are read, and how far apart the items are.
struct Stream {
  const std::byte* values = nullptr;
  std::size_t step = 0;
};
using Streams = std::array<Stream, most_vector_parameters>;

/// Calls the function `count` times. Unused parameters lie in registers, where the function never looks.
using Loop = void (*)(void* function, const Streams& inputs, std::byte* output, std::size_t count);

template <class Value>
Value value_at(Stream stream, std::size_t item) {
  Value value;
  std::memcpy(&value, stream.values + item * stream.step, sizeof value);
  return value;
}

template <class Value>
void call_each(void* function, const Streams& inputs, std::byte* output, std::size_t count) {
  const auto [first, second, third] = inputs;
  const auto callee = reinterpret_cast<Value (*)(Value, Value, Value)>(function);
  for (std::size_t i = 0; i < count; ++i) {
    const Value result =
        callee(value_at<Value>(first, i), value_at<Value>(second, i), value_at<Value>(third, i));
    std::memcpy(output + i * sizeof(Value), &result, sizeof result);
  }
}

/// Most functions take one number, and take only a few nanoseconds over it.
template <class Value>
void call_on_one(void* function, const Streams& inputs, std::byte* output, std::size_t count) {
  const Stream first = inputs[0];
  for (std::size_t i = 0; i < count; ++i) {
    const Value result = reinterpret_cast<Value (*)(Value)>(function)(value_at<Value>(first, i));
    std::memcpy(output + i * sizeof(Value), &result, sizeof result);
  }
}

using Vector128 = float __attribute__((vector_size(16)));

#ifdef __x86_64__
// A wide vector travels in a register only between functions that are compiled for it, so each has a loop of
// its own.
#define ULPGATE_VECTOR_LOOP(name, bytes, instructions)                                                      \
  __attribute__((target(instructions))) void name(void* function, const Streams& inputs, std::byte* output, \
                                                  std::size_t count) {                                      \
    using Vector = float __attribute__((vector_size(bytes), aligned(1), may_alias));                        \
    const auto callee = reinterpret_cast<Vector (*)(Vector, Vector, Vector)>(function);                     \
    for (std::size_t i = 0; i < count; ++i) {                                                               \
      reinterpret_cast<Vector*>(output)[i] =                                                                \
          callee(*reinterpret_cast<const Vector*>(inputs[0].values + i * inputs[0].step),                   \
                 *reinterpret_cast<const Vector*>(inputs[1].values + i * inputs[1].step),                   \
                 *reinterpret_cast<const Vector*>(inputs[2].values + i * inputs[2].step));                  \
    }                                                                                                       \
  }
ULPGATE_VECTOR_LOOP(call_each_256, 32, "avx")
ULPGATE_VECTOR_LOOP(call_each_512, 64, "avx512f")
#endif

Loop loop_for(const Binding& binding) {
  if (binding.vector_bytes == sizeof(Vector128)) return call_each<Vector128>;
#ifdef __x86_64__
  if (binding.vector_bytes > 0) return binding.vector_bytes == widest_vector ? call_each_512 : call_each_256;
#endif
  const Element element = binding.result.element;
  const auto is_like_result = [&](const BoundValue& value) {
    return value.of == BoundValue::Of::number && value.element == element;
  };
  if (!is_like_result(binding.result) || !std::ranges::all_of(binding.parameters, is_like_result))
    return nullptr;
  if (binding.parameters.size() == 1 && element == Element::f32) return call_on_one<float>;
  return element == Element::f64 ? call_each<double> : element == Element::f32 ? call_each<float> : nullptr;
}

int run_loop(const Binding& binding, Loop loop, void* function, const Arguments& arguments) {
  const std::size_t bytes = size_of(binding.result.element);
  const std::size_t lanes = std::max<std::size_t>(binding.vector_bytes / bytes, 1);
  const std::size_t whole = arguments.count() / lanes;
  const std::size_t left = arguments.count() % lanes;
  // The lanes past the last item repeat it. A shared number fills them all.
  std::array<std::array<std::byte, widest_vector>, most_vector_parameters + 1> last{};
  Streams body{};
  Streams tail{};
  for (std::size_t k = 0; k < body.size(); ++k) {
    tail[k] = body[k] = {last[k].data(), 0};
    if (k >= binding.parameters.size() || arguments.count() == 0) continue;
    const BoundValue& parameter = binding.parameters[k];
    const auto* values = arguments.get<const std::byte>(ArrayId{parameter.index});
    for (std::size_t lane = 0; lane < lanes; ++lane)
      std::memcpy(&last[k][lane * bytes],
                  values + std::min(whole * lanes + lane, arguments.count() - 1) * parameter.item_bytes,
                  bytes);
    if (parameter.item_bytes > 0) body[k] = {values, lanes * bytes};
  }
  auto* output = arguments.get<std::byte>(ArrayId{binding.result.index});
  loop(function, body, output, whole);
  if (left == 0) return 0;
  loop(function, tail, last.back().data(), 1);
  std::memcpy(output + whole * lanes * bytes, last.back().data(), left * bytes);
  return 0;
}

}  // namespace

std::function<int(const Arguments&)> direct_loop(const Binding& binding, void* function) {
  const Loop loop =
      binding.loops && binding.parameters.size() <= most_vector_parameters ? loop_for(binding) : nullptr;
  if (loop == nullptr) return {};
  return [=](const Arguments& arguments) { return run_loop(binding, loop, function, arguments); };
}

std::string lacked_instructions(const Binding& binding) {
  if (binding.vector_bytes <= sizeof(Vector128)) return "";
#ifdef __x86_64__
  const bool is_supported = binding.vector_bytes == widest_vector ? __builtin_cpu_supports("avx512f")
                            : binding.symbol.starts_with("_ZGVd") ? __builtin_cpu_supports("avx2")
                                                                  : __builtin_cpu_supports("avx");
  if (is_supported) return "";
#endif
  return "this processor lacks the instructions of " + binding.symbol;
}

}  // namespace ulpgate
