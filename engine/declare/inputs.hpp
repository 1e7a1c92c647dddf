#pragma once

#include <ulpgate/engine/declare/operation.hpp>

// Making and editing an operation's calls.
namespace ulpgate {

/// A call in which the arrays of one role hold zeros.
Call blank_call(const Operation& operation, const Sizes& sizes, Role role = Role::input);
/// The same for an operation whose only size is its count.
Call blank_call(const Operation& operation, std::size_t count, Role role = Role::input);

/// Whether the sizes are within their bounds, and fit each other.
bool sizes_are_valid(const Operation& operation, const Sizes& sizes);

/// How many items the domain, regions and reference see: one for a whole-array operation.
inline std::size_t view_count(const Operation& operation, const Call& call) {
  return operation.kind == Kind::whole_array ? 1 : call.count;
}

/// A call with the same shared arrays and the listed items.
Call select_items(const Operation& operation, const Call& call, std::span<const std::size_t> items,
                  Role role = Role::input);

/// The smallest part of a call that still has one of its results: an item of a map, or else all of it.
Call call_of_result(const Operation& operation, const Call& call, std::size_t result);

/// Repeats a call's items in turn until there are `count`.
Call repeat_items(const Operation& operation, const Call& call, std::size_t count);

/// Adds the items of `source` to a call with the same shared arrays.
void append_items(const Operation& operation, const Call& source, Call& call);

enum class KeptEnd { front, back };
/// The call at smaller sizes. Each axis that gets shorter keeps one of its ends, and one that grows gets
/// zeros.
Call crop(const Operation& operation, const Call& call, const Sizes& sizes, KeptEnd kept);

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

/// Takes from the domain what `kept` refuses, as the configuration does.
void narrow(Operation& operation, const Predicate& kept);
void narrow_to(Operation& operation, const Quantity& quantity, double low, double high);

/// Settles an edited call, and says whether it is inside the domain that the configuration allows.
bool settle_call(const Operation& operation, Call& call);

/// Whether two items have the same bits in the arrays of one role that belong to an item.
bool same_bits(const Operation& operation, Role role, Item a, Item b);

std::uint64_t fingerprint(const Operation& operation, Item item, Scope scope, std::uint64_t seed);

}  // namespace ulpgate
