// Which sizes are worth trying, and which can be afforded.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// Every size up to this is tried: two 512-bit vectors of 16-bit lanes, and a little more.
inline constexpr std::size_t last_small_size = 67;
/// The sizes go on to just past 2 to this power, where 16-bit indices wrap.
inline constexpr unsigned top_octave = 16;

/// One past each power of two from 2^7 up, where a last block of one item begins.
std::vector<std::size_t> block_edge_sizes();
/// The rest of each octave: the power and the size below it, half as much again, an odd size and an even one.
std::vector<std::size_t> octave_sizes();
/// Long sizes with every remainder by 16, with each power of two as their largest such factor, and round
/// ones.
std::vector<std::size_t> tail_sizes();

/// A small value for each size.
Sizes usual_sizes(const Operation& operation, Random& random);
/// `value` for each size, or as near as the operation allows. Throws InputError if no sizes are valid.
Sizes equal_sizes(const Operation& operation, std::size_t value);

/// Valid sizes near the given ones, of which the one at `kept` moves only as a last resort.
std::optional<Sizes> valid_sizes_near(const Operation& operation, const Sizes& sizes, std::size_t kept);

/// The values in all arrays.
double values_in(const Operation& operation, const Sizes& sizes);
/// What the reference spends on a call whose items are all different.
double work_of(const Operation& operation, const Sizes& sizes);

/// The most values that a call may have, apart from repeats. The reference keeps about 100 bytes for each.
inline constexpr double most_distinct_values = 0x1p19;
/// The most work that one call may be: a few seconds.
inline constexpr double most_call_work = 0x1p21;

/// About the bytes that the gate and a worker need for a call with this many distinct items.
std::size_t memory_for(const Operation& operation, const Sizes& sizes, std::size_t distinct_items);
/// The most that one call may need, and that all threads' calls may need together.
inline constexpr std::size_t most_call_memory = std::size_t{240} << 20U;

/// What long calls may still spend: values that pass through the kernel, and work for the reference.
struct Purse {
  /// For one call with at most `distinct` different items. False, and nothing is spent, if it is too dear or
  /// does not fit in memory.
  bool pay(const Operation& operation, const Sizes& sizes, std::size_t distinct);

  double values = 0;
  double work = 0;
};

/// Larger for a faster reference.
Purse scaled_to_reference(const Operation& operation, Purse purse);

bool fits_in_memory(const Operation& operation, const Sizes& sizes, std::size_t distinct);

}  // namespace ulpgate
