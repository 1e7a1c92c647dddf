#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ulpgate/core/format.hpp>
#include <ulpgate/engine/declare/extent.hpp>
#include <ulpgate/engine/support/checked_span.hpp>
#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate {

/// Whether something belongs to each of a call's items, or to the call as a whole.
enum class Scope { item, call };
enum class Role { input, output };

/// How much of a call the reference sees at once. A map has one result an item, a reduction sums a term for
/// each item, and a whole-array operation sees everything, as one item.
enum class Kind { map, reduction, whole_array };

inline constexpr std::size_t most_arrays = 24;

/// An array's place in its operation's argument list.
enum class ArrayId : std::size_t {};

struct ArraySpec {
  std::string name;
  /// The extents of one item, or of the whole array if the call shares it. Empty for a single number.
  std::vector<std::size_t> shape;
  Element element = Element::f64;
  Scope scope = Scope::item;
  Role role = Role::input;
  std::string meaning;
  /// Stands for `shape` if any extent depends on a size.
  std::vector<Extent> extents;
  /// The extents are the whole array's although item regions fill it, as in a whole-array operation.
  bool whole = false;
  /// Set if the kernel takes a stride after the array: the integer type that every offset must fit.
  std::optional<Element> stride_type;
  /// Its stride is positive whatever a contract says, as a leading dimension is.
  bool has_positive_stride = false;
  /// For an output: the input that it overwrites. The kernel then has no argument of its own for it.
  std::optional<ArrayId> updates;
  /// For an input: the infinities and NaN that the domain admits in it.
  std::vector<double> admitted;
  /// For an input of 64-bit integers: its regions choose all bits, so a sweep adds none.
  bool has_own_low_bits = false;

  /// Whether its first axis runs over the call's items.
  bool has_items() const { return scope == Scope::item && !whole; }
  /// Every axis, that of the items included.
  std::vector<std::size_t> axes(const Sizes& sizes) const;

  /// The values in one item, or in the whole array if it has no items.
  std::size_t size(const Sizes& sizes) const;
  std::size_t length(const Sizes& sizes) const { return (has_items() ? sizes[0] : 1) * size(sizes); }
  std::size_t bytes(const Sizes& sizes) const { return length(sizes) * size_of(element); }

  /// The same for a fixed shape.
  std::size_t size() const;
  std::size_t length(std::size_t count) const { return has_items() ? count * size() : size(); }
  std::size_t bytes(std::size_t count) const { return length(count) * size_of(element); }
};

/// Such as "u[0][2][1]", for an index into all of an array's values. A fixed shape needs no sizes.
std::string element_name(const ArraySpec& array, std::size_t index, const Sizes& sizes = {0});

/// An array's values, dense and as doubles, whatever the element and however they lie in the kernel's memory.
struct Column {
  std::vector<double> values;
  /// The values in one item. With 0, every item sees them all.
  std::size_t stride = 0;
  /// For 64-bit integers: what each value lacks of the one in the kernel's memory. Empty if none lacks
  /// anything.
  std::vector<double> remainders;

  /// With all 64 bits.
  long double exact(std::size_t index) const {
    return static_cast<long double>(values[index]) + (remainders.empty() ? 0 : remainders[index]);
  }
  /// Sets an input of this integer element, which must hold the value.
  void set_exact(Element element, std::size_t index, long double value);
};

/// The inputs or the outputs of one call. The columns of the other role are empty.
struct Call {
  std::size_t count = 0;
  std::vector<Column> columns;
  /// The sizes that follow the count.
  std::vector<std::size_t> other_sizes;
  /// For each array, the elements from one entry of its first axis to the next in the kernel's memory.
  /// 0, or an empty list, means no gap.
  std::vector<std::int64_t> strides;

  Sizes sizes() const;

  Column& column(ArrayId array) { return columns[static_cast<std::size_t>(array)]; }
  const Column& column(ArrayId array) const { return columns[static_cast<std::size_t>(array)]; }
  std::vector<double>& operator[](ArrayId array) { return columns[static_cast<std::size_t>(array)].values; }
  const std::vector<double>& operator[](ArrayId array) const {
    return columns[static_cast<std::size_t>(array)].values;
  }
};

/// One item's values of one array, with all 64 bits of an integer.
class ExactValues {
 public:
  ExactValues(CheckedSpan<const double> values, std::span<const double> remainders)
      : values_(values), remainders_(remainders) {}

  std::size_t size() const { return values_.size(); }
  long double operator[](std::size_t index) const {
    const long double value = values_[index];
    return remainders_.empty() ? value : value + remainders_[index];
  }
  /// Whether doubles hold them all.
  bool fit_doubles() const { return std::ranges::count(remainders_, 0.0) == std::ssize(remainders_); }

 private:
  CheckedSpan<const double> values_;
  std::span<const double> remainders_;
};

/// One item of a call, with the arrays that the call shares. For a whole-array operation, the whole call.
template <class Owner>
class ItemView {
 public:
  /// `lost_bits` is set if anyone reads, as a double, an integer that no double holds.
  ItemView(Owner& call, std::size_t index, bool* lost_bits = nullptr)
      : call_(&call), index_(index), lost_bits_(lost_bits) {}

  template <class Other>
  ItemView(const ItemView<Other>& other)  // NOLINT(google-explicit-constructor): only adds const
      : call_(&other.call()), index_(other.index()) {}

  auto operator[](ArrayId array) const {
    if (lost_bits_ != nullptr && !exact(array).fit_doubles()) *lost_bits_ = true;
    return CheckedSpan(values(array));
  }

  ExactValues exact(ArrayId array) const {
    return {CheckedSpan<const double>(values(array)), remainders(array)};
  }

  /// What the values of a 64-bit integer array lack; see Column. Empty if the whole call has none.
  auto remainders(ArrayId array) const {
    auto& column = call_->column(array);
    const std::span all(column.remainders);
    return all.empty() || column.stride == 0 ? all : all.subspan(index_ * column.stride, column.stride);
  }

  /// The value that a size has in this call.
  std::size_t size(const Extent& extent) const { return extent.of(call_->sizes()); }

  Owner& call() const { return *call_; }
  std::size_t index() const { return index_; }

 private:
  auto values(ArrayId array) const {
    auto& column = call_->column(array);
    return std::span(column.values.data() + index_ * column.stride,
                     column.stride == 0 ? column.values.size() : column.stride);
  }

  Owner* call_;
  std::size_t index_;
  bool* lost_bits_ = nullptr;
};

using Item = ItemView<const Call>;
using Draft = ItemView<Call>;

}  // namespace ulpgate
