// One array of a large call, where the kernel runs. The host holds only a small part of a GPU's at a time.
#pragma once

#include <algorithm>
#include <optional>

#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/worker/arena.hpp>

namespace ulpgate {

/// Values that are neighbours both in the whole array and among the listed ones.
struct Lap {
  std::size_t first = 0;
  std::size_t first_listed = 0;
  std::size_t values = 0;
};

class LargeArray {
 public:
  /// Refers to its arguments. Throws std::bad_alloc or InputError if there is no room.
  LargeArray(const ArrayRequest& array, Arena& arena, Device* device, std::uint32_t canary);

  std::byte* origin() const { return arena_.address(canary_bytes); }
  Whereabouts whereabouts() const;

  /// Repeats the listed values along each axis.
  void fill(std::span<const std::byte> listed);
  /// Repeats a pattern over some values, which may be those of the padding.
  void fill(std::size_t first, std::size_t end, std::span<const std::byte> pattern);

  /// Valid until the next is read. Ascending reads are the fastest.
  std::span<const std::byte> read(std::size_t first, std::size_t values);
  /// The first byte of a canary that has changed, counted from the origin.
  std::optional<std::int64_t> broken_canary();
  std::optional<std::size_t> changed_value(std::span<const std::byte> listed);

  /// In order, until `visit` returns false.
  template <class Visitor>
  void for_each_lap(Visitor visit) const {
    const auto [length, listed] = axes_.back();
    for (std::size_t row = 0; row * length < array_.values; ++row) {
      const std::size_t start = listed_row(row) * listed;
      for (std::size_t done = 0, phase = 0; done < length;) {
        const std::size_t values = std::min({listed - phase, length - done, longest_lap});
        if (!visit(Lap{row * length + done, start + phase, values})) return;
        done += values;
        phase = phase + values == listed ? 0 : phase + values;
      }
    }
  }

 private:
  static constexpr std::size_t canary_bytes = 512;
  static constexpr std::size_t longest_lap = std::size_t{1} << 14U;

  std::size_t listed_row(std::size_t row) const;
  void copy(void* to, const void* from, std::size_t bytes) const;
  void repeat_start(std::byte* start, std::size_t done, std::size_t bytes) const;

  const ArrayRequest& array_;
  Arena& arena_;
  Device* device_;
  std::vector<std::uint32_t> canary_;
  /// The whole and the listed extents. An axis that does not repeat is joined to the one before.
  std::vector<std::pair<std::size_t, std::size_t>> axes_{{1, 1}};
  std::shared_ptr<std::byte[]> window_;
  std::size_t window_room_ = 0;
  std::size_t window_size_ = 0;
  std::size_t window_start_ = 0;
};

}  // namespace ulpgate
