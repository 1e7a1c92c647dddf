// Wraps a sound kernel, and commits the fault before or after its call.
#include <ulpgate/properties/mutants/call_flaws.hpp>

#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <cstring>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ulpgate::mutants {
namespace {

void turn_on_flush_to_zero() {
#ifdef __x86_64__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#else
  femode_t mode{};
  fegetmode(&mode);
  mode |= 1U << 24U;
  fesetmode(&mode);
#endif
}

// One array of a call, as bytes.
struct Bytes {
  Bytes(const Operation& operation, const Arguments& in, std::size_t array)
      : begin(static_cast<unsigned char*>(in.arrays[array])),
        size(operation.arrays[array].bytes({in.count()})),
        item(operation.arrays[array].bytes({1})) {}

  unsigned char read(std::ptrdiff_t offset) const {
    return static_cast<volatile unsigned char*>(begin)[offset];
  }

  unsigned char* begin;
  std::size_t size;
  std::size_t item;
};

std::size_t count_seen(CallFlaw flaw, std::size_t n) {
  if (flaw == CallFlaw::skips_the_tail) return n - n % 4;
  if (flaw == CallFlaw::skips_one_past_a_block) return n > 256 && n % 256 == 1 ? n - 1 : n;
  return flaw == CallFlaw::counts_in_16_bits ? n & UINT16_MAX : n;
}

void before_call(CallFlaw flaw, const Bytes& input, std::size_t n, void*& pointer) {
  if (flaw == CallFlaw::reads_past_the_end && n % 8 != 0) input.read(static_cast<std::ptrdiff_t>(input.size));
  if (flaw == CallFlaw::reads_before_the_start && n > 0) input.read(-1);
  if (flaw == CallFlaw::touches_item_0_when_empty) input.read(0);
  if (flaw == CallFlaw::assumes_alignment)
    pointer = input.begin - reinterpret_cast<std::uintptr_t>(input.begin) % 16;
  for (std::size_t at = 0; flaw == CallFlaw::hangs_on_zero && at < input.size; at += input.item) {
    while (std::all_of(input.begin + at, input.begin + at + input.item,
                       [](unsigned char byte) { return byte == 0; }))
      pause();
  }
}

void after_call(CallFlaw flaw, const Bytes& input, const Bytes& output, std::size_t n) {
  static std::size_t calls = 0;
  if (flaw == CallFlaw::leaves_flush_to_zero_on) turn_on_flush_to_zero();
  if (flaw == CallFlaw::leaves_rounding_upwards) std::fesetround(FE_UPWARD);
  if (n == 0) return;
  if (flaw == CallFlaw::writes_past_the_end && n % 2 == 1) std::memset(output.begin + output.size, 0, 4);
  if (flaw == CallFlaw::writes_before_the_start) std::memset(output.begin - 4, 0, 4);
  if (flaw == CallFlaw::changes_an_input) input.begin[input.size - input.item] = 0;
  if (flaw == CallFlaw::keeps_state && ++calls % 2 == 0) output.begin[0] ^= 1U;
  // For 3 x 3 complex matrices.
  const std::size_t entry = output.item / 9;
  for (std::size_t at = 0; flaw == CallFlaw::transposes_the_result && at < output.size; at += output.item) {
    unsigned char* matrix = output.begin + at;
    for (const auto& [a, b] : {std::pair(1, 3), std::pair(2, 6), std::pair(5, 7)})
      std::swap_ranges(matrix + a * entry, matrix + (a + 1) * entry, matrix + b * entry);
  }
}

}  // namespace

Kernel with_flaw(CallFlaw flaw, const Operation& operation, const Kernel& sound) {
  const auto input = static_cast<std::size_t>(
      std::ranges::find(operation.arrays, Scope::item, &ArraySpec::scope) - operation.arrays.begin());
  const auto output = static_cast<std::size_t>(operation.arrays_of(Role::output)[0]);
  return {[=](const Arguments& in) {
    std::vector<void*> arrays(in.arrays, in.arrays + operation.arrays.size());
    before_call(flaw, {operation, in, input}, in.count(), arrays[input]);
    const std::array sizes{count_seen(flaw, in.count())};
    const int status = sound.call({sizes, arrays.data()});
    after_call(flaw, {operation, in, input}, {operation, in, output}, in.count());
    return status;
  }};
}

}  // namespace ulpgate::mutants
