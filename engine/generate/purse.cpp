// Prices a call by its values and by the reference's work.
#include <ulpgate/engine/generate/purse.hpp>

#include <algorithm>

#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {

bool Purse::pay(const Operation& operation, const Sizes& sizes, std::size_t distinct) {
  const Purse price{values_in(operation, sizes), work_of(operation, operation.listed_sizes(sizes, distinct))};
  if (price.values > values || price.work > work || !fits_in_memory(operation, sizes, distinct)) return false;
  values -= price.values;
  work -= price.work;
  return true;
}

Purse scaled_to_reference(const Operation& operation, Purse purse) {
  return {operation.reference_speed * purse.values, operation.reference_speed * purse.work};
}

bool fits_in_memory(const Operation& operation, const Sizes& sizes, std::size_t distinct) {
  return memory_for(operation, sizes, distinct) <= most_call_memory &&
         values_in(operation, operation.listed_sizes(sizes, 1)) <= 2 * most_distinct_values;
}

}  // namespace ulpgate
