// Seeks the case that a person can best follow by hand. Simpler means, in this order: no gaps, fewer items,
// smaller sizes, and numbers with fewer digits. The case stays as valid as the one that it came from.
#include <ulpgate/engine/search/shrink.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

using Simplification = double (*)(double);

constexpr std::size_t most_lone_suspects = 8;

template <int Digits>
double with_digits(double value) {
  return rounded_to_digits(value, Digits);
}

// From the simplest form of a number to the least simple.
constexpr std::array<Simplification, 6> simplifications{
    [](double) { return 0.0; },
    [](double value) { return std::copysign(1.0, value); },
    with_digits<1>,
    with_digits<2>,
    with_digits<4>,
    with_digits<8>};

// Ascending, and below `limit`. Faults begin at these far more often than between them.
std::vector<std::size_t> likely_sizes_below(std::size_t limit) {
  std::vector<std::size_t> sizes = block_edge_sizes();
  std::ranges::copy(octave_sizes(), std::back_inserter(sizes));
  for (std::size_t size = 1; size <= last_small_size; ++size) sizes.push_back(size);
  std::erase_if(sizes, [=](std::size_t size) { return size >= limit; });
  std::ranges::sort(sizes);
  return sizes;
}

class Shrinker {
 public:
  Shrinker(const Sweep& sweep, Runner& runner, Batch batch, Finding& finding, double seconds_if_large)
      : sweep_(sweep),
        operation_(sweep.operation()),
        backend_(runner.name()),
        finding_(finding),
        best_(sweep, runner, std::move(batch), finding, seconds_if_large) {}

  void run() {
    const bool repeats = best_.repeats();
    const bool stays_large = call().large && shrink_large(sweep_, repeats, best_, finding_);
    if (repeats && !stays_large) {
      close_gaps();
      reduce_sizes();
      close_gaps();
      name_region();
      // A mean over simple numbers is one-sided in a right kernel too.
      if (!operation_.has_pool(finding_.kind)) simplify_numbers();
    } else if (!repeats) {
      finding_.detail += " (it did not happen again, so this case is not shrunk)";
    }
    attach_case(operation_, backend_, call(), finding_);
  }

 private:
  const Call& call() const { return best_.call(); }

  // No gap in an array, or else none on one axis, or else a gap of one, or else the stride that it has.
  void close_gaps() {
    for (const Stride& stride : std::vector(call().strides)) {
      if (std::ranges::count(call().strides, stride) == 0) continue;
      Call tight = call();
      const bool has_others =
          std::erase_if(tight.strides, [&](Stride one) { return one.array == stride.array; }) > 1;
      if (has_others && best_.replace(tight)) continue;
      tight.strides = call().strides;
      std::erase(tight.strides, stride);
      const std::vector<std::int64_t> steps = tight.layout(stride.array, operation_[stride.array]).steps;
      if (best_.replace(std::move(tight)) || has_others || stride.axis == steps.size()) continue;
      const std::int64_t row =
          steps[stride.axis] / static_cast<std::int64_t>(operation_[stride.array].parts());
      for (const std::int64_t simpler : {row + 1, stride.step < 0 ? -row : stride.step}) {
        Call other = call();
        std::ranges::find(other.strides, stride)->step = simpler;
        if (simpler == stride.step || best_.replace(std::move(other))) break;
      }
    }
  }

  // One size may hold up another, so they take turns until none moves.
  void reduce_sizes() {
    const bool has_items = operation_.splits_items() || !operation_.has_sized_shapes();
    for (Sizes before; before != call().sizes && !best_.exhausted();) {
      before = call().sizes;
      has_items ? drop_items() : reduce_size(0);
      if (operation_.sizes.size() == 1) break;
      for (std::size_t size = 1; size < operation_.sizes.size(); ++size) reduce_size(size);
    }
  }

  // `takes` makes the call that much shorter along one size, if it then still fails.
  void shorten(std::size_t index, const std::function<bool(std::size_t)>& takes) {
    std::size_t passing = 0;
    for (const std::size_t value : likely_sizes_below(call().sizes[index])) {
      if (takes(value)) break;
      passing = value;
    }
    bisect(passing, call().sizes[index], [&](std::size_t value) { return !takes(value); });
  }

  void reduce_size(std::size_t index) {
    shorten(index, [&](std::size_t value) {
      Sizes sizes = call().sizes;
      sizes[index] = value;
      return best_.resize(sizes);
    });
  }

  bool drop_range(std::size_t first, std::size_t last) {
    std::vector<std::size_t> items = places_below(call().count());
    std::erase_if(items, [&](std::size_t item) { return first <= item && item < last; });
    return best_.keep_only(items);
  }

  void drop_items() {
    std::vector<std::size_t> singles = best_.suspects();
    if (singles.empty()) singles = {0};
    singles.resize(std::min(singles.size(), most_lone_suspects));
    for (const std::size_t item : singles) {
      if (item < call().count() && best_.keep_only({item})) return;
    }
    // The shortest failing prefix first, since many faults depend on the count alone.
    shorten(0, [&](std::size_t count) { return drop_range(count, call().count()); });
    if (call().count() > 1) best_.keep_only({call().count() - 1});
    // Where there are other sizes, they need the work that is left.
    if (operation_.sizes.size() > 1 && call().count() > last_small_size) return;
    for (std::size_t chunk = call().count() / 2; chunk > 0; chunk /= 2) {
      // A long call that can spare no eighth of itself needs its length, and the work is better spent on its
      // numbers.
      if (call().count() > last_small_size && chunk < call().count() / 16) break;
      for (std::size_t first = 0; first < call().count() && !best_.exhausted();) {
        if (!drop_range(first, first + chunk)) first += chunk;
      }
    }
  }

  // A broken guard belongs to no region if realistic inputs of the same sizes break it too.
  void name_region() {
    const std::vector<std::uint32_t>& regions = best_.regions();
    if (sweep_.find_region(finding_.origin) || regions.empty()) return;
    if (finding_.origin == any_region && sweep_.generates()) {
      Call realistic = sweep_.sample(sweep_.realistic_region(), call().sizes).call;
      realistic.strides = call().strides;
      if (sizes_are_valid(operation_, realistic.sizes) && best_.shown_by(realistic)) return;
    }
    if (std::ranges::count(regions, regions[0]) == std::ssize(regions))
      finding_.region = sweep_.regions()[regions[0]].name;
  }

  // An item that a smaller size has already taken out of its region is free.
  bool stays_in_regions(const Call& simpler) const {
    for (std::size_t item = 0; item < best_.regions().size() && finding_.region != any_region; ++item) {
      const Region& region = sweep_.regions()[best_.regions()[item]];
      if (!region.contains(Item(simpler, item)) && region.contains(Item(call(), item))) return false;
    }
    return true;
  }

  bool simplify_range(ArrayId array, std::size_t first, std::size_t last, Simplification simplify) {
    Call simpler = best_.draft();
    bool has_changed = false;
    for (double& value : std::span(simpler[array]).subspan(first, last - first)) {
      if (value == 0) continue;
      const double before = std::exchange(value, round_to(operation_[array].element, simplify(value)));
      has_changed |= !same_value(before, value);
    }
    if (!has_changed) return true;
    return settle_call(operation_, simpler) && stays_in_regions(simpler) && best_.replace(std::move(simpler));
  }

  void simplify_together(const Tie& tie) {
    Call simpler = written_out(operation_, call());
    for (std::size_t item = 0; item < operation_.views(simpler.sizes); ++item)
      tie.simplest(Draft(simpler, item));
    if (settle_call(operation_, simpler) && stays_in_regions(simpler)) best_.replace(std::move(simpler));
  }

  // Whole arrays first, then ever smaller parts, each taking the simplest form that still fails.
  void simplify_numbers() {
    if (values_in(operation_, call().sizes) > most_distinct_values) return;
    std::deque<std::tuple<ArrayId, std::size_t, std::size_t>> parts;
    std::vector<ArrayId> free_arrays = operation_.arrays_of(Role::input);
    for (const Tie& tie : operation_.ties) {
      for (const ArrayId array : tie.arrays) std::erase(free_arrays, array);
      if (tie.simplest && call().count() > 0) simplify_together(tie);
    }
    for (const ArrayId array : free_arrays)
      parts.emplace_back(array, 0, operation_[array].length(call().sizes));
    for (; !parts.empty() && !best_.exhausted() && call().count() > 0; parts.pop_front()) {
      const auto [array, first, last] = parts.front();
      std::size_t form = 0;
      while (form < simplifications.size() && !simplify_range(array, first, last, simplifications[form]))
        ++form;
      if (form == 0 || last - first < 2) continue;
      parts.emplace_back(array, first, std::midpoint(first, last));
      parts.emplace_back(array, std::midpoint(first, last), last);
    }
  }

  const Sweep& sweep_;
  const Operation& operation_;
  std::string backend_;
  Finding& finding_;
  FailingCall best_;
};

}  // namespace

void shrink(const Sweep& sweep, Runner& runner, Batch batch, Finding& finding, double seconds_if_large) {
  Shrinker(sweep, runner, std::move(batch), finding, seconds_if_large).run();
}

}  // namespace ulpgate
