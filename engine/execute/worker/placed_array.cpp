// Walks an array's layout in order of address, to fill it and to check it.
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

// The fields of records are no neighbours.
template <class Visitor>
void for_each_run(const ArrayRequest& array, Visitor visit) {
  array.layout.for_each_run([&](ArrayLayout::Run run) {
    if (array.pitch == array.width()) return visit(run);
    for (std::size_t i = 0; i < run.length; ++i) visit({run.offset + i, run.index + i, 1});
  });
}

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
    : array_(array), arena_(arena) {
  const std::size_t unit = std::max(alignment, array.parts * array.width());
  const bool has_room_for_a_wide_gap =
      array.span_bytes() > array.layout.values() * array.width() + widest_filled_gap;
  if (!has_room_for_a_wide_gap || !place_far(unit)) place_near(unit, placement, variety);
}

// It is row 0 that must be aligned, and with a negative stride that is the highest.
void PlacedArray::place_near(std::size_t unit, Placement placement, std::size_t variety) {
  const std::size_t span = array_.span_bytes();
  arena_.reserve(span + 2 * canary_bytes + 4 * odd_offsets * unit);
  std::size_t origin = round_up(array_.origin_bytes(), unit);
  if (placement == Placement::misaligned) {
    origin =
        round_up(array_.origin_bytes() + canary_bytes, 2 * unit) + unit * (1 + 2 * (variety % odd_offsets));
  } else if (placement == Placement::at_end) {
    origin = arena_.size() - round_up(span - array_.origin_bytes(), unit);
  }
  start_ = origin - array_.origin_bytes();
  before_ = std::min(start_, canary_bytes);
  after_ = std::min(arena_.size() - start_ - span, canary_bytes);
  arena_.open_windows({{start_ - before_, before_ + span + after_}});
}

// Each part between wide gaps gets a window of its own. False if there is only one.
bool PlacedArray::place_far(std::size_t unit) {
  const std::size_t lead = wrapped_offset * array_.parts * array_.width() + canary_bytes;
  start_ = round_up(lead + array_.origin_bytes(), unit) - array_.origin_bytes();
  before_ = after_ = canary_bytes;
  std::vector<ByteRange> windows;
  std::size_t end = 0;
  for_each_run(array_, [&](ArrayLayout::Run run) {
    const std::size_t begin = start_ + run.offset * array_.pitch;
    if (begin - end > widest_filled_gap) windows.push_back({begin - before_});
    end = begin + run.length * array_.width();
    windows.back().bytes = end + after_ - windows.back().offset;
  });
  if (windows.size() == 1) return false;
  has_room_ = arena_.reserve_sparse(end + after_, windows);
  arena_.open_windows(std::move(windows));
  return true;
}

Whereabouts PlacedArray::whereabouts() const { return arena_.whereabouts(origin()); }

// In order of address. Values without gaps are one stretch.
template <class Visitor>
void PlacedArray::for_each_stretch(Visitor visit) {
  std::size_t window = 0;
  std::size_t offset = start_ - before_;
  const auto stretch = [&](Holds holds, std::size_t bytes, std::size_t dense = 0) {
    if (bytes > 0) visit(Stretch{holds, offset, {arena_.host_address(window, offset), bytes}, dense});
    offset += bytes;
  };
  const std::size_t width = array_.width();
  stretch(Holds::canary, before_);
  for_each_run(array_, [&](ArrayLayout::Run run) {
    const std::size_t begin = start_ + run.offset * array_.pitch;
    if (begin - offset > widest_filled_gap) {
      stretch(Holds::canary, after_);
      ++window;
      offset = begin - before_;
    }
    stretch(Holds::canary, begin - offset);
    const std::size_t values = std::min(run.length, array_.values - std::min(run.index, array_.values));
    stretch(Holds::rows, values * width, run.index * width);
    stretch(Holds::padding, (run.length - values) * width);
  });
  stretch(Holds::canary, after_);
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
      found = static_cast<std::int64_t>(stretch.offset + *at - start_ - array_.origin_bytes());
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
