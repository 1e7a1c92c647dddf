#include <ulpgate/engine/generate/purse.hpp>

#include <algorithm>

#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {

bool Purse::pay(const Operation& operation, const Sizes& sizes, std::size_t distinct) {
  const Purse price{values_in(operation, sizes),
                    work_of(operation, evaluated_sizes(operation, sizes, distinct))};
  if (price.values > values || price.work > work || !fits_in_memory(operation, sizes, distinct)) return false;
  values -= price.values;
  work -= price.work;
  return true;
}

Purse scaled_to_reference(const Operation& operation, Purse purse) {
  constexpr double speed_of_a_bounded_reference = 4;
  const double scale = operation.bounded_reference ? speed_of_a_bounded_reference : 1;
  return {scale * purse.values, scale * purse.work};
}

Sizes evaluated_sizes(const Operation& operation, Sizes sizes, std::size_t distinct) {
  if (operation.kind != Kind::whole_array) sizes[0] = std::min(sizes[0], distinct);
  return sizes;
}

bool fits_in_memory(const Operation& operation, const Sizes& sizes, std::size_t distinct) {
  return memory_for(operation, sizes, distinct) <= most_call_memory &&
         values_in(operation, evaluated_sizes(operation, sizes, 1)) <= 2 * most_distinct_values;
}

}  // namespace ulpgate
