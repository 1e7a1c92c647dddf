// An operation's sizes, and the extents that shapes make of them.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace ulpgate {

/// A value for each of an operation's sizes, in the order of their declaration. The count of items is first.
using Sizes = std::vector<std::size_t>;

inline Sizes with_count(Sizes sizes, std::size_t count) {
  sizes[0] = count;
  return sizes;
}

/// How the entries along one size bear on the outputs. That says how little of a call the reference must see.
enum class Coupling {
  /// Each has results of its own, which no other entry changes.
  independent,
  /// Each gives terms, which the gate adds up.
  summed,
  /// The reference sees them all at once.
  joint
};

/// A number that each call chooses anew, such as the length of a row.
struct SizeSpec {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
  std::string name;
  std::size_t least = 0;
  std::size_t most = unlimited;
  /// Numbers near which, or near whose multiples, its valid values may lie.
  std::vector<std::size_t> landmarks;
  /// If set, the part of `Operation::sizes_fit` that concerns this size alone.
  std::function<bool(std::size_t)> fits;
  /// Only the count of items can be other than joint.
  Coupling coupling = Coupling::joint;
  /// It is one axis of every output, and only chooses slices of the inputs. A large call may then repeat
  /// those.
  bool repeats = false;
  /// The user has named `most`, so a pass must reach it.
  bool is_named = false;
};

/// The length of one axis: a number, a size, or arithmetic on those.
class Extent {
 public:
  template <std::integral Number>
  Extent(Number number)  // NOLINT(google-explicit-constructor): a shape lists plain numbers
      : text_(std::to_string(number)), fixed_(static_cast<std::size_t>(number)) {}
  /// So that a plain enumerator can be an extent, as it can be a `std::size_t`.
  template <class Number>
  requires(!std::integral<Number> && std::convertible_to<Number, std::size_t>)
      Extent(Number number)  // NOLINT(google-explicit-constructor)
      : Extent(static_cast<std::size_t>(number)) {}
  Extent(std::string text, std::function<std::size_t(const Sizes&)> of)
      : text_(std::move(text)), of_(std::move(of)) {}

  std::size_t of(const Sizes& sizes) const { return fixed_ ? *fixed_ : of_(sizes); }
  const std::string& text() const { return text_; }
  /// Empty if it depends on a size.
  std::optional<std::size_t> fixed() const { return fixed_; }

 private:
  std::string text_;
  std::optional<std::size_t> fixed_;
  std::function<std::size_t(const Sizes&)> of_;
};

Extent operator+(const Extent& a, const Extent& b);
/// Never below 0.
Extent operator-(const Extent& a, const Extent& b);
Extent operator*(const Extent& a, const Extent& b);
/// Rounds down.
Extent operator/(const Extent& a, const Extent& b);

/// A shape as a declaration writes it, such as `{3, 3}` or `{rows, cols + 1}`.
struct ArrayShape {
  ArrayShape() = default;
  ArrayShape(std::initializer_list<Extent> listed) : extents(listed) {}
  ArrayShape(std::vector<Extent> listed)  // NOLINT(google-explicit-constructor)
      : extents(std::move(listed)) {}
  ArrayShape(const std::vector<std::size_t>& numbers)  // NOLINT(google-explicit-constructor)
      : extents(numbers.begin(), numbers.end()) {}

  std::vector<Extent> extents;
};

}  // namespace ulpgate
