// How little of a large call the reference need see: a few entries of each size that may repeat, and a sample
// of the outputs along the other sizes. Costs are counted in the operations of a formula.
#pragma once

#include <optional>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {

/// With this, a call may also pass the usual limits on what is listed and computed.
inline constexpr double allowance_of_a_named_shape = 2;

/// The sizes that the gate lists for a call. Empty if the reference cannot afford even the fewest.
/// `allowance` scales what is spent on more than those.
std::optional<Sizes> listing_for(const Operation& operation, const Sizes& whole, double allowance = 1);

/// Makes a call of listed sizes stand for one of the whole sizes, and chooses its sample.
void enlarge(const Operation& operation, Call& call, const Sizes& whole, double allowance = 1);
/// Has one more value of each result judged, which the call's case file then names.
void watch(Call& call, const Place& place);

/// A large call at smaller sizes.
Call resized(const Operation& operation, const Call& call, const Sizes& whole);
/// The same inputs as an ordinary call, unless that would take more than this share of the limits on one.
std::optional<Call> unfolded(const Operation& operation, const Call& call, double share);

/// What the gate spends on the listed part of a large call, and on listed sizes that it judges in full.
double price_of_large(const Operation& operation, const Sizes& listed, double allowance);
double price_of_listing(const Operation& operation, const Sizes& listed);
/// About the bytes that the gate needs for one, beside the kernel's arrays.
std::size_t memory_of_large(const Operation& operation, const Sizes& listed);

/// The work of computing every output, which a kernel's time follows.
double operations_in(const Operation& operation, const Sizes& sizes);
/// The same with what moving the arrays adds to it.
double work_of_kernel(const Operation& operation, const Sizes& sizes);
/// The values in the longest array.
double longest_array(const Operation& operation, const Sizes& sizes);

}  // namespace ulpgate
