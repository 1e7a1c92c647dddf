// Making and editing an operation's calls.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// A call in which the arrays of one role hold zeros.
Call blank_call(const Operation& operation, const Sizes& sizes, Role role = Role::input);
/// The same for an operation whose only size is its count.
Call blank_call(const Operation& operation, std::size_t count, Role role = Role::input);

/// Whether the sizes are within their bounds, and fit each other.
bool sizes_are_valid(const Operation& operation, const Sizes& sizes);

/// A call whose first item, and shared arrays, come from the realistic regions, or from `other` for its
/// scope.
Call realistic_item(const Operation& operation, const Sizes& sizes, Random& random,
                    const Region* other = nullptr);

/// The same call with all its items listed, so that any one can be changed alone.
Call written_out(const Operation& operation, const Call& call);

/// 0, 1, 2 and so on, as a list of items.
std::vector<std::size_t> places_below(std::size_t count);

/// A call with the same shared arrays and the listed items.
Call select_items(const Operation& operation, const Call& call, std::span<const std::size_t> items,
                  Role role = Role::input);

/// The smallest part of a call that still has one of its results: an item of a map, or else all of it.
Call call_of_result(const Operation& operation, const Call& call, std::size_t result);

/// Repeats a call's items in turn until there are `count`. It gets a period, where it can.
Call repeat_items(const Operation& operation, const Call& call, std::size_t count);

/// Adds the items of `source` to a call with the same shared arrays. Neither has a period.
void append_items(const Operation& operation, const Call& source, Call& call);

enum class KeptEnd { front, back };
/// The call at smaller sizes. Each axis that gets shorter keeps one of its ends, and one that grows gets
/// zeros.
Call crop(const Operation& operation, const Call& call, const Sizes& sizes, KeptEnd kept);

/// Whether each entry of an input along one axis has the bits of the first, and a way to make it so.
bool is_constant_along(const ArraySpec& array, const Call& call, ArrayId id, std::size_t axis);
void make_constant_along(const ArraySpec& array, Call& call, ArrayId id, std::size_t axis);

void clear_inputs(const Operation& operation, Draft item, Scope scope);

/// Rounds the inputs of one scope to their elements. An item is then repaired, and rounded again.
void settle_inputs(const Operation& operation, Draft item, Scope scope);

/// Equal, with zeros of one sign, or both NaN.
bool same_value(double a, double b);
/// Whether the array's domain has room for this value: any finite one, and the others that it admits.
bool is_admitted(const ArraySpec& array, double value);
/// Whether a NaN from the reference is what a kernel must give.
bool wants_nan(const Operation& operation);
bool has_finite_inputs(const Operation& operation, Item item);
bool in_domain(const Operation& operation, Item item);
/// Whether it is also where a sweep or a search may go.
inline bool is_allowed(const Operation& operation, Item item) {
  return in_domain(operation, item) && operation.allowed(item);
}

/// One item's answer in MPFR, neither scaled nor confirmed. Empty unless the reference answers item by item.
std::vector<Wanted> plain_answer(const Operation& operation, Item item);

/// Takes from the domain what `kept` refuses, as the configuration does.
void narrow(Operation& operation, const Predicate& kept);
void narrow_to(Operation& operation, const Quantity& quantity, double low, double high);

/// Settles an edited call, and says whether it is inside the domain that the configuration allows.
bool settle_call(const Operation& operation, Call& call);

/// Whether two items have the same bits in the arrays of one role that belong to an item.
bool same_bits(const Operation& operation, Role role, Item a, Item b);

std::uint64_t fingerprint(const Operation& operation, Item item, Scope scope, std::uint64_t seed);

/// Moves some or all of an item's own inputs by up to `reach` of their size. The item is then settled, and
/// the result says whether it is still in the allowed domain.
bool nudge(const Operation& operation, Random& random, double reach, Draft item);

// Regions draw doubles, which have 53 bits. This gives a 64-bit integer input its other 11.

/// Whether an input may move from a double to this integer beside it.
using MayMove = std::function<bool(double from, long double to)>;

/// Moves most large values of one input to integers that no double holds. With `keeps_order`, equal doubles
/// always become equal integers.
void fill_low_bits(ArrayId input, Element element, bool keeps_order, const MayMove& may_move, Random& random,
                   Draft item);

/// Makes a region do that for each such input of its scope, but those with `has_own_low_bits`. It then refers
/// to the operation.
void add_low_bits(const Operation& operation, Region& region);

}  // namespace ulpgate
