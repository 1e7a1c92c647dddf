// The regions past the usual magnitudes of a formula's arrays. An ordinary case is moved out as far as the
// formula leaves room, which a search on small arrays finds once for each way of moving.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/formula/regions.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate::derived {
namespace {

enum class Move : std::uint8_t { scale, outlier, offset };
constexpr std::size_t moves = 3;

constexpr std::size_t probed_size = 3;
constexpr int tries_to_find_a_way = 8;
// A fault that begins at some magnitude shows at all beyond it, so the farthest cases are the likeliest to.
constexpr double share_at_the_far_end = 0.4;
// Other draws than the probe's may need a little more room.
constexpr double octaves_of_slack = 6;

/// The inputs of one scope that go out together, and how.
struct Excursion {
  /// A place among the movable inputs, or their number for all of them.
  std::size_t choice = 0;
  Move move = Move::scale;
};

class FarFiller {
 public:
  /// `direction` is 1 for large magnitudes, and -1 for small ones.
  FarFiller(SharedDomain domain, const Operation& operation, Scope scope, int direction)
      : domain_(std::move(domain)), shapes_(operation), scope_(scope), direction_(direction) {
    for (const Region& region : operation.regions) {
      if (region.scope == scope && !region.only_least_cases) ordinary_.push_back(region.generate);
    }
    const std::vector<Range> ranges = domain_->ranges({sizes_of_a_probe()});
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (domain_->signature.inputs[i].scope != scope || domain_->signature.declared(i).indexes) continue;
      const auto [first, last] = octaves_beyond(ranges[i]);
      if (first >= last) continue;
      movable_.push_back(i);
      first_ = std::min(first_, first);
      last_ = std::max(last_, last);
    }
    farthest_ = std::vector<std::atomic<int>>((movable_.size() + 1) * moves);
  }

  bool can_move() const { return !movable_.empty(); }

  void fill(Random& random, Draft item) const {
    ordinary_[random.chance(0.5) ? random.below(2) : random.below(ordinary_.size())](random, item);
    for (int attempt = 0; attempt < tries_to_find_a_way; ++attempt) {
      const Excursion way{random.below(movable_.size() + 1),
                          direction_ > 0
                              ? random.pick({Move::scale, Move::scale, Move::outlier, Move::offset})
                              : random.pick({Move::scale, Move::scale, Move::scale, Move::outlier})};
      const int farthest = farthest_for(way);
      if (farthest <= first_) continue;
      // A long sum takes more room than the probe's.
      const auto longest = static_cast<double>(std::bit_width(std::ranges::max(item.call().sizes)));
      const double end = farthest - random.uniform(0, octaves_of_slack) -
                         (domain_->signature.formula.has_reduction() ? longest : 0);
      const double octaves = random.chance(share_at_the_far_end) ? end : random.uniform(first_, end);
      move_out(way, std::max(static_cast<int>(std::ceil(octaves)), first_ + 1), random, item);
      if (scope_ == Scope::call && !leaves_room_for_items(item.call(), random)) ordinary_[0](random, item);
      return;
    }
  }

  bool shows(Item item) const {
    return domain_->with_ranges(item.call(), [&](const std::vector<Range>& ranges) {
      return std::ranges::any_of(movable_, [&](std::size_t i) {
        return std::ranges::any_of(
            item[ArrayId{i}], [&](double value) { return ranges[i].side_of_swept(value) == direction_; });
      });
    });
  }

 private:
  Sizes sizes_of_a_probe() const { return equal_sizes(shapes_, probed_size); }

  // How many octaves from 1 the usual magnitudes end, and how many those of the range do.
  std::pair<int, int> octaves_beyond(const Range& range) const {
    if (direction_ > 0) {
      return range.farthest() > range.swept.largest
                 ? std::pair(std::ilogb(range.swept.largest), std::ilogb(range.farthest()) + 1)
                 : std::pair(0, 0);
    }
    const double least = std::max(range.nearest(), smallest_normal(range.element));
    return is_floating(range.element) && least < range.swept.smallest
               ? std::pair(-std::ilogb(range.swept.smallest), -std::ilogb(least))
               : std::pair(0, 0);
  }

  void move_out(Excursion way, int octaves, Random& random, Draft item) const {
    const double sign = random.sign();
    const double target = std::ldexp(sign * random.uniform(1, 2), direction_ * octaves);
    domain_->with_ranges(item.call(), [&](const std::vector<Range>& ranges) {
      for (const std::size_t i : movable_) {
        const std::span<double> values = item[ArrayId{i}];
        if (values.empty() || (way.choice < movable_.size() && i != movable_[way.choice])) continue;
        double largest = 0;
        for (const double value : values) largest = std::max(largest, std::abs(value));
        const int shift = largest > 0 ? direction_ * octaves - std::ilogb(largest) : 0;
        if (way.move == Move::outlier || largest == 0) values[random.below(values.size())] = target;
        for (double& value : values) {
          if (way.move == Move::scale) value = sign * std::ldexp(value, shift);
          if (way.move == Move::offset) value += target;
          value = ranges[i].nearest_to(is_subnormal(ranges[i].element, value) ? 0 : value);
        }
      }
    });
    domain_->repair(item, scope_);
  }

  void fill_realistic(Scope scope, Random& random, Draft item) const {
    if (const Region* first = shapes_.first_region(scope)) first->generate(random, item);
  }

  Call one_item(const Sizes& sizes) const { return blank_call(shapes_, shapes_.sizes_of_one_item(sizes)); }

  // Otherwise each of the call's items would be drawn again and again, in vain.
  bool leaves_room_for_items(const Call& call, Random& random) const {
    Call probe = one_item(call.sizes);
    for (const ArrayId id : shapes_.inputs_in(Scope::call)) probe[id] = call[id];
    fill_realistic(Scope::item, random, Draft(probe, 0));
    return domain_->may_be_tried(Item(probe, 0));
  }

  // Threads that search at the same time find the same answer.
  int farthest_for(Excursion way) const {
    std::atomic<int>& known = farthest_[way.choice * moves + static_cast<std::size_t>(way.move)];
    if (const int held = known; held != 0) return held - 1;
    Call ordinary = one_item(sizes_of_a_probe());
    Random random(0);
    for (const Scope scope : {Scope::call, Scope::item}) fill_realistic(scope, random, Draft(ordinary, 0));
    const auto leaves_room = [&](int octaves) {
      Call probe = ordinary;
      move_out(way, octaves, random, Draft(probe, 0));
      return domain_->may_be_tried(Item(probe, 0));
    };
    const int inside = bisect(first_, last_ + 1, leaves_room).inside;
    known = inside + 1;
    return inside;
  }

  SharedDomain domain_;
  Operation shapes_;
  Scope scope_;
  int direction_;
  std::vector<Generator> ordinary_;
  std::vector<std::size_t> movable_;
  int first_ = std::numeric_limits<int>::max();
  int last_ = 0;
  /// For each way: 0 until it is known, and then one more than its most octaves.
  mutable std::vector<std::atomic<int>> farthest_;
};

}  // namespace

void add_far_regions(const SharedDomain& domain, Operation& operation) {
  std::vector<Region> added;
  for (const Scope scope : {Scope::item, Scope::call}) {
    for (const int direction : {1, -1}) {
      const auto filler = std::make_shared<const FarFiller>(domain, operation, scope, direction);
      if (!filler->can_move()) continue;
      added.push_back({.name = region_prefix(domain->signature, scope) + (direction > 0 ? "huge" : "tiny"),
                       .generate = [filler](Random& random, Draft item) { filler->fill(random, item); },
                       .contains = [filler](Item item) { return filler->shows(item); },
                       .scope = scope,
                       .optional = true,
                       .evaluates = true});
    }
  }
  std::ranges::move(added, std::back_inserter(operation.regions));
}

}  // namespace ulpgate::derived
