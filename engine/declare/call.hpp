// The one model of a call: a list of sizes, and for each array its values and its layout. An ArraySpec says
// what every call has in common, and an Item is the part of a call that a declaration's own code sees at
// once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ulpgate/core/array_layout.hpp>
#include <ulpgate/core/format.hpp>
#include <ulpgate/engine/declare/extent.hpp>
#include <ulpgate/engine/support/blame.hpp>
#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate {

/// Whether something belongs to each of a call's items, or to the call as a whole.
enum class Scope { item, call };
enum class Role { input, output };

inline constexpr std::size_t most_arrays = 64;

/// An array's place in its operation's argument list.
enum class ArrayId : std::size_t {};

struct ArraySpec {
  std::string name;
  /// Empty for a single number.
  std::vector<Extent> axes;
  Element element = Element::f64;
  /// For an input, which regions fill it.
  Scope scope = Scope::item;
  Role role = Role::input;
  std::string meaning;
  /// Its first axis runs over the call's items, and goes along when those are chosen or repeated.
  bool has_items = false;
  /// An Item sees one entry of that axis, and not the whole array.
  bool is_split = false;
  /// For an output: no reference gives it, and only rules judge it.
  bool is_total = false;
  /// Set if the kernel takes a stride after the array: the integer type that every offset must fit.
  std::optional<Element> stride_type;
  /// With a stride: how many of its axes, from the first, have a step of their own. Those may lie in any
  /// order.
  std::size_t strided_axes = 1;
  /// With a stride: it may be a view that repeats one entry along an axis, or one field of records.
  bool may_broadcast = false;
  bool may_be_a_field = false;
  /// Its stride is positive whatever a contract says, as a leading dimension is.
  bool has_positive_stride = false;
  /// For an output: the input that it overwrites. The kernel then has no argument of its own for it.
  std::optional<ArrayId> updates;
  /// For an input: the infinities and NaN that the domain admits in it.
  std::vector<double> admitted;
  /// For an input of 64-bit integers: its regions choose all bits, so a sweep adds none.
  bool has_own_low_bits = false;
  /// Its last axis holds the parts of complex numbers. Its strides and its alignment count whole ones.
  bool is_complex = false;

  /// The values of one number.
  std::size_t parts() const { return is_complex ? 2 : 1; }
  /// The axes that the kernel knows of.
  std::size_t rank() const { return axes.size() - (is_complex ? 1 : 0); }
  /// The values along the last of those, as far as one Item sees it.
  std::size_t row_length(const Sizes& sizes) const;

  /// The axes after that of the items, if it has one.
  std::span<const Extent> item_axes() const { return std::span(axes).subspan(has_items ? 1 : 0); }
  /// Whether one of those depends on a size.
  bool is_sized() const;

  std::vector<std::size_t> extents(const Sizes& sizes) const;
  /// Of what one Item sees.
  std::vector<std::size_t> seen_extents(const Sizes& sizes) const;

  /// The values in one item, or in the whole array if it has no items. A fixed shape needs no sizes.
  std::size_t size(const Sizes& sizes = {}) const;
  std::size_t length(const Sizes& sizes) const { return (has_items ? sizes[0] : 1) * size(sizes); }
  /// In floating point, so that no sizes make it wrap around.
  double values(const Sizes& sizes) const;
  std::size_t seen_length(const Sizes& sizes) const { return is_split ? size(sizes) : length(sizes); }
  std::size_t bytes(const Sizes& sizes) const { return length(sizes) * size_of(element); }
};

/// The name of its element, or such as "complex64", by the bits of both parts.
std::string type_name(const ArraySpec& array);

/// Such as "u[0][2][1]", for an index into all values of an array with these extents.
std::string element_name(const std::string& array, std::span<const std::size_t> extents, std::size_t index);
inline std::string element_name(const ArraySpec& array, std::size_t index, const Sizes& sizes) {
  return element_name(array.name, array.extents(sizes), index);
}

/// An array's listed values, dense and as doubles, whatever the element and however they lie in the kernel's
/// memory.
struct Column {
  std::vector<double> values;
  /// The values that one Item sees. With 0, each sees them all.
  std::size_t item_size = 0;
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

/// The elements from one entry of an axis to the next, in the kernel's memory. With 0, all entries are one.
/// One axis past the last stands for the bytes of the records of which each element is a field.
struct Stride {
  ArrayId array{};
  std::size_t axis = 0;
  std::int64_t step = 0;
  auto operator<=>(const Stride&) const = default;  // NOLINT(modernize-use-nullptr): it sees a 0 here
};

/// One value of an array.
struct Place {
  ArrayId array{};
  std::size_t index = 0;
};

/// What makes a call large. The reference sees only the call itself. The kernel gets these sizes, with the
/// call's values repeated along each axis that is longer.
struct Enlargement {
  Sizes sizes;
  /// For each array: the ascending positions within one result that are judged, or none for all.
  std::vector<std::vector<std::size_t>> samples;
  /// The one among those that was seen to fail.
  std::optional<Place> watched;

  bool is_sampled() const { return !std::ranges::all_of(samples, &std::vector<std::size_t>::empty); }
};

/// The inputs or the outputs of one call. The columns of the other role are empty.
struct Call {
  Sizes sizes{0};
  std::vector<Column> columns;
  /// Sorted. An axis that is not here has no gaps.
  std::vector<Stride> strides;
  /// If not 0, the columns list only this many items, and the others repeat them in turn. So neither the
  /// gate's memory nor the reference's work grows with a long call. `written_out` lists them all.
  std::size_t period = 0;
  /// A large call has no strides and no period.
  std::shared_ptr<const Enlargement> large;

  /// The sizes that the kernel is given.
  const Sizes& whole_sizes() const { return large ? large->sizes : sizes; }
  std::span<const std::size_t> sample_of(ArrayId array) const {
    return large ? large->samples[static_cast<std::size_t>(array)] : std::span<const std::size_t>();
  }
  /// How many values of one result are judged in an output.
  std::size_t judged_values(ArrayId array, const ArraySpec& spec) const {
    return sample_of(array).empty() ? spec.seen_length(sizes) : sample_of(array).size();
  }
  std::size_t count() const { return sizes[0]; }
  std::size_t listed_items() const { return period > 0 ? period : count(); }
  /// The listed item that an item repeats.
  std::size_t source_of(std::size_t item) const {
    return period == 0 || item < period ? item : item % period;
  }
  /// The sizes of what the columns hold.
  Sizes listed_sizes() const { return with_count(sizes, listed_items()); }
  ArrayLayout layout(ArrayId array, const ArraySpec& spec) const;
  /// The bytes of one step of that layout.
  std::size_t pitch(ArrayId array, const ArraySpec& spec) const;

  Column& column(ArrayId array) { return columns[static_cast<std::size_t>(array)]; }
  const Column& column(ArrayId array) const { return columns[static_cast<std::size_t>(array)]; }
  std::vector<double>& operator[](ArrayId array) { return column(array).values; }
  const std::vector<double>& operator[](ArrayId array) const { return column(array).values; }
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

/// One item of a call, with the arrays that the call shares. Where no array is split, the whole call.
template <class Owner>
class ItemView {
 public:
  /// `lost_bits` is set if anyone reads, as a double, an integer that no double holds.
  ItemView(Owner& call, std::size_t index, bool* lost_bits = nullptr)
      : call_(&call), index_(call.source_of(index)), lost_bits_(lost_bits) {}

  template <class Other>
  ItemView(const ItemView<Other>& other)  // NOLINT(google-explicit-constructor): only adds const
      : call_(&other.call()), index_(other.index()) {}

  auto operator[](ArrayId array) const {
    if (lost_bits_ != nullptr && !exact(array).fit_doubles()) *lost_bits_ = true;
    return CheckedSpan(seen(array, &Column::values));
  }

  ExactValues exact(ArrayId array) const {
    return {CheckedSpan<const double>(seen(array, &Column::values)), remainders(array)};
  }

  /// What the values of a 64-bit integer array lack; see Column. Empty if the whole call has none.
  auto remainders(ArrayId array) const { return seen(array, &Column::remainders); }

  /// The value that a size has in this call.
  std::size_t size(const Extent& extent) const { return extent.of(call_->sizes); }

  Owner& call() const { return *call_; }
  /// Among the listed items.
  std::size_t index() const { return index_; }

 private:
  auto seen(ArrayId array, std::vector<double> Column::*part) const {
    auto& column = call_->column(array);
    const std::span all(column.*part);
    return all.empty() || column.item_size == 0 ? all
                                                : all.subspan(index_ * column.item_size, column.item_size);
  }

  Owner* call_;
  std::size_t index_;
  bool* lost_bits_ = nullptr;
};

using Item = ItemView<const Call>;
using Draft = ItemView<Call>;

}  // namespace ulpgate
