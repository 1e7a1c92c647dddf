// One array in its arena for one run: its rows and its padding, with canaries before, between and after
// them.
#pragma once

#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/worker/arena.hpp>

namespace ulpgate {

class PlacedArray {
 public:
  /// Refers to `array` and `arena`. `variety` varies the misalignment.
  PlacedArray(const ArrayRequest& array, Arena& arena, std::size_t alignment, Placement placement,
              std::size_t variety);

  /// False if there was no address space for its far strides.
  bool has_room() const { return has_room_; }
  /// Where row 0 is.
  std::byte* origin() const { return arena_.address(start_ + array_.origin_bytes()); }
  Whereabouts whereabouts() const;

  /// Each pattern repeats as often as it must. `rows` is made of whole rows, or else is one value over and
  /// over.
  void fill(std::span<const std::byte> rows, std::span<const std::byte> padding,
            std::span<const std::byte> canary);
  /// Call this after the kernel, and before the three below.
  void download() { arena_.download_windows(); }

  /// The first byte of a canary that has changed, counted from row 0.
  std::optional<std::int64_t> broken_canary(std::span<const std::byte> canary);
  /// The first value that differs from `rows`.
  std::optional<std::size_t> changed_value(std::span<const std::byte> rows);
  void copy_rows_to(std::byte* dense);

 private:
  enum class Holds { rows, padding, canary };
  struct Stretch {
    Holds holds;
    std::size_t offset;
    std::span<std::byte> bytes;
    /// For rows: where the first would lie if there were no gaps.
    std::size_t dense_offset;
  };

  void place_near(std::size_t unit, Placement placement, std::size_t variety);
  bool place_far(std::size_t unit);
  template <class Visitor>
  void for_each_stretch(Visitor visit);

  const ArrayRequest& array_;
  Arena& arena_;
  bool has_room_ = true;
  /// Where the lowest row lies in the arena, and the canary bytes below it and above the highest.
  std::size_t start_ = 0;
  std::size_t before_ = 0;
  std::size_t after_ = 0;
};

}  // namespace ulpgate
