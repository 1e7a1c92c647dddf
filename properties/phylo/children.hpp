// The two children that most likelihood operations take, as vectors with counts or as tips.
#pragma once

#include <ulpgate/properties/common/values.hpp>
#include <ulpgate/properties/phylo/family.hpp>

namespace ulpgate::phylo {

using SiteValues = std::array<double, site_size>;

/// Rounding can leave a probability this far above 1.
inline constexpr double nearly_one = 1 + 0x1p-40;
/// Below this, products lose bits to underflow before any rescale can help.
inline constexpr long double smallest_product = 0x1p-1000L;

/// Whether the values under one count all lie below the threshold, without all being 0.
inline bool needs_rescaling(Values values) {
  const double largest = largest_magnitude(values);
  return largest > 0 && largest < scaling_threshold;
}

/// The arrays of one child: a vector with its counts, or a tip's codes.
class ChildArrays {
 public:
  ChildArrays() = default;
  /// Declares them. A tip needs the table, and an inner child must not be given it.
  ChildArrays(Operation& operation, const std::string& name, Form form, std::optional<ArrayId> tips);

  bool is_tip() const { return tips_.has_value(); }
  SiteValues values(Item item) const;
  double count(Item item, std::size_t rate) const;
  Child bind(const Arguments& arguments) const;

  bool obeys_rule(Item item) const;
  /// Scales up whatever lies under the threshold.
  void repair(Draft item) const;

  /// Each rate gets one value near `size`, and others down to `size * range`. A tip gets a code.
  void draw(Random& random, Draft item, double size, double range) const;
  void draw_counts(Random& random, Draft item, std::size_t largest) const;
  /// Empty for a tip.
  std::span<double> vector(Draft item) const { return is_tip() ? std::span<double>() : item[main_]; }
  /// 0 for an inner child.
  double code(Item item) const { return is_tip() ? item[main_][0] : 0; }
  void set_code(Draft item, std::uint64_t code) const;

 private:
  Form form_;
  ArrayId main_{};
  std::optional<ArrayId> scale_;
  std::optional<ArrayId> tips_;
};

/// The two children of an operation, and their table if either is a tip.
struct Children {
  /// Declares the table and then both children.
  Children(Operation& operation, const std::string& left_name, const std::string& right_name, Form of);

  bool in_domain(Item item) const;
  void repair(Draft item) const;
  void draw(Random& random, Draft item, double size = 1, double range = 1e-4) const;
  double count(Item item, std::size_t rate) const { return left.count(item, rate) + right.count(item, rate); }
  /// Writes the table: the codes' bits, or in the eigen basis the sums of EV's rows.
  void write_tips(Draft item, Values ev) const;

  /// Regions of the children alone: sizes, zeros, signs, counts and tip codes.
  void add_regions(Operation& operation) const;

  Form form;
  std::optional<ArrayId> tips;
  ChildArrays left;
  ChildArrays right;
};

/// Declares the sites' weights, which this domain and these regions go with.
ArrayId declare_weights(Operation& operation);
inline bool is_weight(double weight) { return 0 <= weight && weight <= 1e6; }
/// Gives the regions so far ordinary weights, and adds regions for zero and large ones.
void add_weight_regions(Operation& operation, ArrayId weights);

}  // namespace ulpgate::phylo
