// Nudges an item's values at random.
#include <ulpgate/engine/search/mutation.hpp>

#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {

bool nudge(const Operation& operation, Random& random, double reach, Draft item) {
  const double share = random.pick({1.0, 1.0, 0.3, 0.05});
  for (const ArrayId id : operation.inputs_in(Scope::item)) {
    const std::span<double> values = item[id];
    // Whole numbers move by at least one, or rounding would put them back.
    const double least = is_floating(operation[id].element) ? 0 : 1;
    for (double& value : values) {
      if ((values.size() == 1 || random.chance(share)) && std::isfinite(value))
        value += random.uniform(-1, 1) * (least + reach * std::abs(value));
    }
  }
  settle_inputs(operation, item, Scope::item);
  return is_allowed(operation, item);
}

}  // namespace ulpgate
