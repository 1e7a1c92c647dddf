// The regions on and beside each cut-off.
#pragma once

#include <array>

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// Where a quantity lies, as the sign of its distance from a cut-off.
enum class Side { below = -1, on = 0, above = 1 };
inline constexpr std::array all_sides{Side::below, Side::on, Side::above};

/// The place on a path where its quantity reaches a cut-off, found to the last bit.
class Crossing {
 public:
  /// Uses `item` as scratch space.
  Crossing(const Operation& operation, const Cutoff& cutoff, Path path, Draft item);

  /// Writes the input that lies `steps` representable values from the crossing. Negative steps are
  /// below the cut-off, and step 0 is on it if any input is.
  void place(std::int64_t steps, Draft item) const;
  /// The first step that is strictly above the cut-off.
  std::int64_t first_above() const { return first_above_; }
  /// How many steps the path has on one side.
  std::int64_t room(Side side) const;

 private:
  void place_at(std::int64_t ordinal, Draft item) const;

  const Operation& operation_;
  Scope scope_;
  Element element_;
  Path path_;
  std::int64_t low_;
  std::int64_t high_;
  std::int64_t direction_ = 1;
  std::int64_t crossing_ = 0;
  std::int64_t first_above_ = 0;
};

/// Such as "c1 = 0.004".
std::string cutoff_name(const Cutoff& cutoff, Side side = Side::on);

/// The region on one side of a cut-off. It refers to the operation.
Region cutoff_region(const Operation& operation, const Cutoff& cutoff, Side side);

/// The declared regions, then three for each cut-off.
std::vector<Region> all_regions(const Operation& operation);
/// A cut-off's region, by its place among those.
std::uint32_t side_region(const Operation& operation, std::size_t cutoff, Side side);

}  // namespace ulpgate
