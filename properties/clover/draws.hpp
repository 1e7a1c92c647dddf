// The kinds of clover term, spinor and twist that the operations' regions are made of.
#pragma once

#include <ulpgate/properties/clover/arrays.hpp>

namespace ulpgate::clover {

struct SiteKind {
  std::string name;
  /// Gets one site's values, all zero.
  std::function<void(Random&, std::span<double>)> draw;
  std::function<bool(Values)> holds;
};

/// The first of each is the realistic one.
std::vector<SiteKind> clover_kinds(Format format);
/// They fit any group of values: `group_size` is a spinor's or a block's.
std::vector<SiteKind> value_kinds(Format format, std::size_t group_size);

void draw_into(const SiteKind& kind, const FieldArrays& field, Random& random, Draft item);
bool holds_for(const SiteKind& kind, const FieldArrays& field, Item item);

/// A block with the given eigenvalues and random eigenvectors.
void draw_with_eigenvalues(Random& random, const std::array<double, 6>& eigenvalues, std::span<double> block);

void add_twist_regions(Operation& operation, ArrayId a);

}  // namespace ulpgate::clover
