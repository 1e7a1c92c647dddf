// Most kernels give a repeat the very same bits, so each lap is first compared with the table as it is.
#include <ulpgate/engine/execute/worker/fold.hpp>

#include <bit>
#include <cmath>
#include <cstring>

namespace ulpgate {
namespace {

// Numbers that are in the order of the values, with -0 below 0.
void load_ranks(Element element, std::span<const std::byte> bytes, std::vector<double>& values,
                std::vector<std::int64_t>& ranks) {
  values.resize(bytes.size() / size_of(element));
  ranks.resize(values.size());
  load_elements(element, bytes.data(), values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto bits = std::bit_cast<std::int64_t>(values[i]);
    ranks[i] = std::isnan(values[i]) ? INT64_MAX : bits < 0 ? bits ^ INT64_MAX : bits;
  }
  if (!is_wide_integer(element)) return;
  std::memcpy(ranks.data(), bytes.data(), bytes.size());
  for (std::int64_t& rank : ranks) rank ^= type_of(element).lowest < 0 ? 0 : INT64_MIN;
}

class Folder {
 public:
  Folder(const ArrayRequest& array, std::span<const std::uint64_t> sample, const FoldedRuns& runs)
      : element_(array.element), width_(array.width()), sample_(sample), runs_(runs) {
    for (std::vector<std::int64_t>& ranks : extremes_) ranks.resize(runs[0].positions.size());
    is_seen_.resize(runs[0].positions.size());
  }

  void take(Lap lap, std::span<const std::byte> bytes) {
    if (sample_.empty() && is_seen_[lap.first_listed] != 0 &&
        std::memcmp(bytes.data(), &runs_[0].values[lap.first_listed * width_], bytes.size()) == 0)
      return;
    load_ranks(element_, bytes, values_, ranks_);
    auto next = std::ranges::lower_bound(sample_, lap.first_listed);
    for (std::size_t i = 0; i < lap.values; ++i) {
      const std::size_t listed = lap.first_listed + i;
      if (sample_.empty()) {
        keep(listed, lap.first + i, ranks_[i], &bytes[i * width_]);
      } else if (next != sample_.end() && *next == listed) {
        keep(next++ - sample_.begin(), lap.first + i, ranks_[i], &bytes[i * width_]);
      } else if (!std::isfinite(values_[i]) && stray.is_found == 0) {
        stray = {1, lap.first + i, listed, values_[i]};
      }
    }
  }

  Stray stray{};

 private:
  void keep(std::size_t slot, std::size_t position, std::int64_t rank, const std::byte* bytes) {
    const bool is_first = std::exchange(is_seen_[slot], 1) == 0;
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      std::int64_t& held = extremes_[run][slot];
      if (!is_first && (run == 0 ? rank >= held : rank <= held)) continue;
      held = rank;
      runs_[run].positions[slot] = position;
      std::memcpy(&runs_[run].values[slot * width_], bytes, width_);
    }
  }

  Element element_;
  std::size_t width_;
  std::span<const std::uint64_t> sample_;
  FoldedRuns runs_;
  std::array<std::vector<std::int64_t>, 2> extremes_;
  std::vector<std::uint8_t> is_seen_;
  std::vector<double> values_;
  std::vector<std::int64_t> ranks_;
};

// The value of one listed item whose repeats lie furthest apart, as a part of the item's largest.
std::pair<double, std::size_t> widest_spread(const FoldedOutput& output, std::size_t first,
                                             std::size_t size) {
  std::array<std::vector<double>, 2> ends{std::vector<double>(size), std::vector<double>(size)};
  for (std::size_t run = 0; run < ends.size(); ++run)
    load_elements(output.array.element, &output.runs[run].values[first * output.array.width()], ends[run]);
  double largest = std::numeric_limits<double>::min();
  for (const double value : ends[0])
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  std::pair<double, std::size_t> widest{0, first};
  for (std::size_t i = 0; i < size; ++i) {
    if (output.runs[0].positions[first + i] == output.runs[1].positions[first + i]) continue;
    const double spread = (ends[1][i] - ends[0][i]) / largest;
    widest = std::max(widest, {std::isnan(spread) ? HUGE_VAL : spread, first + i});
  }
  return widest;
}

}  // namespace

Stray fold(const ArrayRequest& array, LargeArray& whole, std::span<const std::uint64_t> sample,
           const FoldedRuns& runs) {
  Folder folder(array, sample, runs);
  whole.for_each_lap([&](Lap lap) {
    folder.take(lap, whole.read(lap.first, lap.values));
    return true;
  });
  return folder.stray;
}

void keep_items_whole(std::span<FoldedOutput> outputs, std::size_t listed_items) {
  for (std::size_t item = 0; item < listed_items; ++item) {
    double widest = 0;
    std::array<std::size_t, 2> chosen{item, item};
    for (const FoldedOutput& output : outputs) {
      const std::size_t size = output.array.listed_values / listed_items;
      const auto [spread, slot] = widest_spread(output, item * size, size);
      if (spread <= widest) continue;
      widest = spread;
      chosen = {output.runs[0].positions[slot] / size, output.runs[1].positions[slot] / size};
    }
    for (FoldedOutput& output : outputs) {
      const std::size_t size = output.array.listed_values / listed_items;
      for (std::size_t run = 0; run < chosen.size() && widest > 0; ++run) {
        std::ranges::copy(output.whole.read(chosen[run] * size, size),
                          &output.runs[run].values[item * size * output.array.width()]);
        std::iota(&output.runs[run].positions[item * size], &output.runs[run].positions[item * size] + size,
                  chosen[run] * size);
      }
    }
  }
}

}  // namespace ulpgate
