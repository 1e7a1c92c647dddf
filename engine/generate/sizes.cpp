// Lists the sizes at which kernels change their ways, and estimates what a call costs.
#include <ulpgate/engine/generate/sizes.hpp>

#include <algorithm>

namespace ulpgate {
namespace {

constexpr unsigned first_octave = 7;

}  // namespace

std::vector<std::size_t> block_edge_sizes() {
  std::vector<std::size_t> sizes;
  for (unsigned octave = first_octave; octave <= top_octave; ++octave)
    sizes.push_back((std::size_t{1} << octave) + 1);
  return sizes;
}

std::vector<std::size_t> octave_sizes() {
  std::vector<std::size_t> sizes;
  for (std::size_t power = std::size_t{1} << first_octave; power <= std::size_t{1} << top_octave;
       power *= 2) {
    const std::size_t eighth = power / 8;
    sizes.insert(sizes.end(), {5 * eighth + 3, 6 * eighth, 7 * eighth + 2, power - 1, power});
  }
  return sizes;
}

std::vector<std::size_t> tail_sizes() {
  constexpr std::size_t vector = 16;
  constexpr std::size_t past_one_block = 4096;
  constexpr std::size_t longest = std::size_t{1} << top_octave;
  std::vector<std::size_t> sizes{1000, 10'000};
  for (std::size_t tail = 2; tail < vector; ++tail) sizes.push_back(past_one_block + tail);
  for (std::size_t factor = vector; factor < past_one_block; factor *= 2)
    sizes.push_back(past_one_block + factor);
  for (std::size_t factor = 2; factor <= past_one_block; factor *= 2) sizes.push_back(longest + factor);
  return sizes;
}

Sizes usual_sizes(const Operation& operation, Random& random) {
  constexpr std::size_t few = 8;
  constexpr std::size_t past_two_vectors = 40;
  Sizes sizes;
  for (const SizeSpec& size : operation.sizes)
    sizes.push_back(std::max<std::size_t>(size.least, 1) +
                    random.below(random.chance(0.7) ? few : past_two_vectors));
  return sizes;
}

double values_in(const Operation& operation, const Sizes& sizes) {
  double values = 0;
  for (const ArraySpec& array : operation.arrays) values += array.values(sizes);
  return values;
}

double work_of(const Operation& operation, const Sizes& sizes) {
  return operation.work ? operation.work(sizes) : values_in(operation, sizes);
}

std::size_t memory_for(const Operation& operation, const Sizes& sizes, std::size_t distinct_items) {
  constexpr std::size_t reference_bytes = 100;
  const Sizes distinct = operation.listed_sizes(sizes, distinct_items);
  std::size_t bytes = 0;
  for (const ArraySpec& array : operation.arrays) {
    // Each value is a double here and an element in the worker, and an output crosses between them whole.
    bytes += array.length(sizes) * sizeof(double) + array.bytes(sizes);
    if (array.role == Role::output) bytes += array.bytes(sizes) + array.length(distinct) * reference_bytes;
  }
  return bytes;
}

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
