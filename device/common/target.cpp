// Asks Highway which targets were compiled, and which of them this processor runs.
#include <ulpgate/device/common/target.hpp>

#include <hwy/targets.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include <ulpgate/core/fields.hpp>

namespace ulpgate {
namespace {

std::int64_t highway_bits(Target target) {
  constexpr std::array<std::int64_t, 5> bits{HWY_SCALAR | HWY_EMU128, HWY_SSE4, HWY_AVX2, HWY_AVX3, HWY_NEON};
  return bits[static_cast<std::size_t>(target)];
}

}  // namespace

bool is_compiled(Target target) { return (highway_bits(target) & HWY_TARGETS) != 0; }

bool is_supported(Target target) {
  static const std::int64_t supported = hwy::SupportedTargets();
  return target == Target::scalar || (is_compiled(target) && (highway_bits(target) & supported) != 0);
}

Target best_target() { return *std::find_if(all_targets.rbegin(), all_targets.rend(), is_supported); }

void require_supported(Target target) {
  if (!is_supported(target))
    throw std::invalid_argument("this processor lacks " + std::string(name_of(target)));
}

}  // namespace ulpgate
