// One loop over a call's items, compiled for each type of value and each number of parameters.
#include <ulpgate/engine/execute/worker/bound_call.hpp>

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

/// Calls the function `count` times.
using Loop = void (*)(void* function, Streams inputs, std::byte* output, std::size_t count);

template <class Value, std::size_t>
using Repeated = Value;

// A wide vector travels in a register only between functions that are compiled for it, and an instruction set
// cannot be a template's parameter.
#define ULPGATE_DEFINE_LOOP(name, attributes)                                                  \
  template <class Value, std::size_t... K>                                                     \
  attributes void name(void* function, Streams inputs, std::byte* output, std::size_t count) { \
    const auto callee = reinterpret_cast<Value (*)(Repeated<Value, K>...)>(function);          \
    for (std::size_t i = 0; i < count; ++i) {                                                  \
      Value values[sizeof...(K)];                                                              \
      (std::memcpy(&values[K], inputs[K].values + i * inputs[K].step, sizeof(Value)), ...);    \
      const Value result = callee(values[K]...);                                               \
      std::memcpy(output + i * sizeof(Value), &result, sizeof result);                         \
    }                                                                                          \
  }

ULPGATE_DEFINE_LOOP(call_each, )
using Vector128 = float __attribute__((vector_size(16)));
#ifdef __x86_64__
ULPGATE_DEFINE_LOOP(call_each_avx, __attribute__((target("avx"))))
ULPGATE_DEFINE_LOOP(call_each_avx512, __attribute__((target("avx512f"))))
using Vector256 = float __attribute__((vector_size(32)));
using Vector512 = float __attribute__((vector_size(64)));
#endif

// K counts the parameters.
template <std::size_t... K>
Loop loop_for(const Binding& binding) {
  if (binding.vector_bytes == sizeof(Vector128)) return call_each<Vector128, K...>;
#ifdef __x86_64__
  if (binding.vector_bytes == sizeof(Vector256)) return call_each_avx<Vector256, K...>;
  if (binding.vector_bytes == sizeof(Vector512)) return call_each_avx512<Vector512, K...>;
#endif
  const Element element = binding.result.element;
  const auto is_like_result = [&](const BoundValue& value) {
    return value.of == BoundValue::Of::number && value.element == element && value.parts == 1;
  };
  if (!is_like_result(binding.result) || !std::ranges::all_of(binding.parameters, is_like_result))
    return nullptr;
  if (element == Element::f64) return call_each<double, K...>;
  return element == Element::f32 ? call_each<float, K...> : Loop();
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
  for (std::size_t k = 0; k < binding.parameters.size() && arguments.count() > 0; ++k) {
    tail[k] = body[k] = {last[k].data(), 0};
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
  constexpr std::array<Loop (*)(const Binding&), most_vector_parameters> by_count{loop_for<0>, loop_for<0, 1>,
                                                                                  loop_for<0, 1, 2>};
  const std::size_t count = binding.parameters.size();
  const Loop loop =
      binding.loops && count >= 1 && count <= by_count.size() ? by_count[count - 1](binding) : nullptr;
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
