#include <ulpgate/engine/execute/worker/placed_array.hpp>

#include <algorithm>
#include <cstring>

namespace ulpgate {
namespace {

constexpr std::size_t canary_bytes = 512;
// A wider gap is left without memory, apart from a canary at each end, so that any touch of it faults.
constexpr std::size_t widest_filled_gap = std::size_t{1} << 20U;
// An offset that overflows 32 bits lands up to this many elements before the array.
constexpr std::size_t wrapped_offset = std::size_t{1} << 31U;
// A misaligned array starts 1, 3, 5 or 7 units past a multiple of the widest alignment.
constexpr std::size_t odd_offsets = 4;

// The part of a repeating pattern that a stretch begins with.
std::span<const std::byte> pattern_at(std::span<const std::byte> pattern, std::size_t offset,
                                      std::size_t bytes) {
  const std::size_t phase = offset % pattern.size();
  return phase + bytes <= pattern.size() ? pattern.subspan(phase, bytes) : pattern;
}

void repeat_into(std::span<std::byte> bytes, std::span<const std::byte> pattern) {
  for (std::size_t done = 0; done < bytes.size(); done += pattern.size())
    std::memcpy(&bytes[done], pattern.data(), std::min(pattern.size(), bytes.size() - done));
}

std::optional<std::size_t> first_difference(std::span<const std::byte> bytes,
                                            std::span<const std::byte> pattern) {
  for (std::size_t done = 0; done < bytes.size(); done += pattern.size()) {
    const auto part = bytes.subspan(done, std::min(pattern.size(), bytes.size() - done));
    if (std::memcmp(part.data(), pattern.data(), part.size()) != 0)
      return std::mismatch(part.begin(), part.end(), pattern.begin()).first - part.begin() + done;
  }
  return {};
}

}  // namespace

PlacedArray::PlacedArray(const ArrayRequest& array, Arena& arena, std::size_t alignment, Placement placement,
                         std::size_t variety)
    : array_(array),
      arena_(arena),
      is_far_(array.padded_rows > 1 && array.step_bytes() - array.row_bytes() > widest_filled_gap) {
  const std::size_t unit = std::max(alignment, size_of(array.element));
  is_far_ ? place_far(unit) : place_near(unit, placement, variety);
}

// It is row 0 that must be aligned, and with a negative stride that is the highest.
void PlacedArray::place_near(std::size_t unit, Placement placement, std::size_t variety) {
  const std::size_t span = array_.span_bytes();
  arena_.reserve(span + 2 * canary_bytes + 4 * odd_offsets * unit);
  std::size_t origin = round_up(array_.origin_offset(), unit);
  if (placement == Placement::misaligned) {
    origin =
        round_up(array_.origin_offset() + canary_bytes, 2 * unit) + unit * (1 + 2 * (variety % odd_offsets));
  } else if (placement == Placement::at_end) {
    origin = arena_.size() - round_up(span - array_.origin_offset(), unit);
  }
  start_ = origin - array_.origin_offset();
  before_ = std::min(start_, canary_bytes);
  after_ = std::min(arena_.size() - start_ - span, canary_bytes);
  arena_.open_windows({{start_ - before_, before_ + span + after_}});
}

void PlacedArray::place_far(std::size_t unit) {
  const std::size_t lead = wrapped_offset * size_of(array_.element) + canary_bytes;
  start_ = round_up(lead + array_.origin_offset(), unit) - array_.origin_offset();
  before_ = after_ = canary_bytes;
  std::vector<ByteRange> rows(array_.padded_rows);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {start_ + i * array_.step_bytes() - before_, before_ + array_.row_bytes() + after_};
  has_room_ = arena_.reserve_sparse(start_ + array_.span_bytes() + after_, rows);
  arena_.open_windows(std::move(rows));
}

Whereabouts PlacedArray::whereabouts() const {
  const auto begin = reinterpret_cast<std::uintptr_t>(arena_.address(0));
  return {reinterpret_cast<std::uintptr_t>(origin()), begin - arena_.guard_bytes(),
          begin + arena_.size() + arena_.guard_bytes()};
}

// In order of address. Rows without gaps are one stretch.
template <class Visitor>
void PlacedArray::for_each_stretch(Visitor visit) {
  const auto stretch = [&](Holds holds, std::size_t window, std::size_t offset, std::size_t bytes,
                           std::size_t dense = 0) {
    if (bytes > 0) visit(Stretch{holds, offset, {arena_.host_address(window, offset), bytes}, dense});
  };
  const std::size_t row_bytes = array_.row_bytes();
  const std::size_t gap = array_.step_bytes() - row_bytes;
  stretch(Holds::canary, 0, start_ - before_, before_);
  if (gap == 0 && array_.stride > 0) {
    stretch(Holds::rows, 0, start_, array_.bytes());
    stretch(Holds::padding, 0, start_ + array_.bytes(), array_.span_bytes() - array_.bytes());
  } else {
    for (std::size_t slot = 0; slot < array_.padded_rows; ++slot) {
      const std::size_t row = array_.stride < 0 ? array_.padded_rows - 1 - slot : slot;
      const std::size_t window = is_far_ ? slot : 0;
      const std::size_t offset = start_ + slot * array_.step_bytes();
      stretch(row < array_.rows ? Holds::rows : Holds::padding, window, offset, row_bytes, row * row_bytes);
      if (slot + 1 == array_.padded_rows) break;
      stretch(Holds::canary, window, offset + row_bytes, is_far_ ? after_ : gap);
      if (is_far_) stretch(Holds::canary, window + 1, offset + array_.step_bytes() - before_, before_);
    }
  }
  stretch(Holds::canary, is_far_ ? array_.padded_rows - 1 : 0, start_ + array_.span_bytes(), after_);
}

void PlacedArray::fill(std::span<const std::byte> rows, std::span<const std::byte> padding,
                       std::span<const std::byte> canary) {
  for_each_stretch([&](const Stretch& stretch) {
    repeat_into(stretch.bytes, stretch.holds == Holds::rows
                                   ? pattern_at(rows, stretch.dense_offset, stretch.bytes.size())
                               : stretch.holds == Holds::padding ? padding
                                                                 : canary);
  });
  arena_.upload_windows();
}

std::optional<std::int64_t> PlacedArray::broken_canary(std::span<const std::byte> canary) {
  std::optional<std::int64_t> found;
  for_each_stretch([&](const Stretch& stretch) {
    if (found || stretch.holds != Holds::canary) return;
    if (const auto at = first_difference(stretch.bytes, canary))
      found = static_cast<std::int64_t>(stretch.offset + *at - start_ - array_.origin_offset());
  });
  return found;
}

std::optional<std::size_t> PlacedArray::changed_value(std::span<const std::byte> rows) {
  std::optional<std::size_t> found;
  for_each_stretch([&](const Stretch& stretch) {
    if (found || stretch.holds != Holds::rows) return;
    if (const auto at =
            first_difference(stretch.bytes, pattern_at(rows, stretch.dense_offset, stretch.bytes.size())))
      found = (stretch.dense_offset + *at) / size_of(array_.element);
  });
  return found;
}

void PlacedArray::copy_rows_to(std::byte* dense) {
  for_each_stretch([&](const Stretch& stretch) {
    if (stretch.holds == Holds::rows)
      std::memcpy(dense + stretch.dense_offset, stretch.bytes.data(), stretch.bytes.size());
  });
}

}  // namespace ulpgate
