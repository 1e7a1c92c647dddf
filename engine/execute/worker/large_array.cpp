// Writes one round of the values, and doubles that in place. It reads a GPU's array through a moving window.
#include <ulpgate/engine/execute/worker/large_array.hpp>

#include <cstring>

namespace ulpgate {
namespace {

constexpr std::size_t window_bytes = std::size_t{8} << 20U;

}  // namespace

LargeArray::LargeArray(const ArrayRequest& array, Arena& arena, Device* device, std::uint32_t canary)
    : array_(array), arena_(arena), device_(device), canary_(canary_bytes / sizeof canary, canary) {
  for (std::size_t axis = 0; axis < array.listed_extents.size(); ++axis) {
    const std::size_t inner = product_of(std::span(array.layout.extents).subspan(axis + 1));
    // Without the padding.
    const std::size_t whole = axis == 0 && inner > 0 ? array.values / inner : array.layout.extents[axis];
    const std::size_t listed = array.listed_extents[axis];
    if (listed < whole && axis > 0) axes_.emplace_back(1, 1);
    axes_.back() = {axes_.back().first * whole, axes_.back().second * listed};
  }
  arena.reserve(array.span_bytes() + 2 * canary_bytes);
  for (std::byte* start : {arena.address(0), origin() + array.span_bytes()})
    copy(start, canary_.data(), canary_bytes);
}

Whereabouts LargeArray::whereabouts() const { return arena_.whereabouts(origin()); }

std::size_t LargeArray::listed_row(std::size_t row) const {
  std::size_t listed = 0;
  for (std::size_t axis = axes_.size() - 1, step = 1; axis-- > 0; row /= axes_[axis].first) {
    listed += row % axes_[axis].first % axes_[axis].second * step;
    step *= axes_[axis].second;
  }
  return listed;
}

void LargeArray::copy(void* to, const void* from, std::size_t bytes) const {
  device_ != nullptr ? device_->copy(to, from, bytes) : void(std::memcpy(to, from, bytes));
}

// The host copies from what its cache still holds.
void LargeArray::repeat_start(std::byte* start, std::size_t done, std::size_t bytes) const {
  constexpr std::size_t cached_bytes = std::size_t{256} << 10U;
  for (std::size_t block = done; done < bytes;
       block = device_ != nullptr || done <= cached_bytes ? done : block) {
    const std::size_t more = std::min(block, bytes - done);
    copy(start + done, start, more);
    done += more;
  }
}

void LargeArray::fill(std::span<const std::byte> listed) {
  if (array_.values == 0) return;
  const std::size_t width = array_.width();
  const std::size_t round = array_.values / axes_[0].first * axes_[0].second;
  std::vector<std::byte> staged;
  std::size_t sent = 0;
  for_each_lap([&](Lap lap) {
    const auto bytes = listed.subspan(lap.first_listed * width, lap.values * width);
    staged.insert(staged.end(), bytes.begin(), bytes.end());
    const bool is_last = lap.first + lap.values >= round;
    if (is_last || device_ == nullptr || staged.size() >= window_bytes) {
      copy(origin() + sent, staged.data(), staged.size());
      sent += staged.size();
      staged.clear();
    }
    return !is_last;
  });
  repeat_start(origin(), round * width, array_.bytes());
}

void LargeArray::fill(std::size_t first, std::size_t end, std::span<const std::byte> pattern) {
  const std::size_t bytes = (end - first) * array_.width();
  std::byte* start = origin() + first * array_.width();
  copy(start, pattern.data(), std::min(bytes, pattern.size()));
  repeat_start(start, pattern.size(), bytes);
}

std::span<const std::byte> LargeArray::read(std::size_t first, std::size_t values) {
  const std::size_t start = first * array_.width();
  const std::size_t bytes = values * array_.width();
  if (device_ == nullptr) return {origin() + start, bytes};
  if (start < window_start_ || start + bytes > window_start_ + window_size_) {
    window_size_ = std::min(std::max(bytes, window_bytes), array_.bytes() - start);
    if (window_size_ > window_room_) {
      window_room_ = window_size_;
      // Pinning memory takes as long as several windows take to copy without it.
      window_ = array_.bytes() >= 8 * window_bytes
                    ? device_->allocate_on_host(window_room_)
                    : std::make_unique_for_overwrite<std::byte[]>(window_room_);
    }
    copy(window_.get(), origin() + (window_start_ = start), window_size_);
  }
  return {window_.get() + (start - window_start_), bytes};
}

std::optional<std::int64_t> LargeArray::broken_canary() {
  const auto wanted = std::as_bytes(std::span(canary_));
  for (const std::byte* start : {arena_.address(0), origin() + array_.span_bytes()}) {
    std::array<std::byte, canary_bytes> found{};
    copy(found.data(), start, found.size());
    if (const auto* at = std::ranges::mismatch(found, wanted).in1; at != found.end())
      return start - origin() + (at - found.begin());
  }
  return {};
}

std::optional<std::size_t> LargeArray::changed_value(std::span<const std::byte> listed) {
  std::optional<std::size_t> changed;
  const std::size_t width = array_.width();
  for_each_lap([&](Lap lap) {
    const auto found = read(lap.first, lap.values);
    const auto wanted = listed.subspan(lap.first_listed * width, found.size());
    if (std::memcmp(found.data(), wanted.data(), found.size()) == 0) return true;
    changed = lap.first + (std::ranges::mismatch(found, wanted).in1 - found.begin()) / width;
    return false;
  });
  return changed;
}

}  // namespace ulpgate
