// Lists the large shapes in order of what they are likely to find, and spends the effort's purse on them:
// first on realistic values at each shape, and then on patterns.
#include <ulpgate/engine/generate/plan_large.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/patterns.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/engine/generate/added_regions.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/planner.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate {
namespace {

// Above the draws of plan_paths.cpp, and below those of stand-ins.
constexpr std::uint32_t first_large_draw = 7U << 28U;

struct Scale {
  /// Of one size alone, of all sizes together, and of what the gate may spend.
  std::size_t longest;
  double operations;
  double purse;
  /// How much more work each step of a climb is than the one before.
  double rise;
  /// Of filling and checking one.
  double price_of_a_value;
};
constexpr Scale on_a_cpu{std::size_t{1} << 22U, 0x1p31, 0x1p30, 16, 1.0 / 2};
constexpr Scale on_a_gpu{std::size_t{1} << 24U, 0x1p37, 0x1p32, 64, 1.0 / 10};
constexpr double most_values_of_an_array = 0x1p26;
constexpr double deep_purses = 8;
constexpr double work_of_a_first_step = 0x1p16;
constexpr double allowance_of_a_step = 1.0 / 16;
// For each effort: what may be spent on bringing every region to the named shapes.
constexpr std::array purse_for_regions{0x1p28, 0x1p29, 0x1p32};
// Of the work of one large call, where that cannot be lessened by a sample.
constexpr double share_if_judged_whole = 3.0 / 4;

constexpr std::size_t enough_to_mix = 32;

constexpr std::size_t tile = 128;
constexpr std::size_t past_many_tiles = 2048;
constexpr std::size_t one_small_tile = 16;
constexpr std::size_t middling = 64;
// Widths of layers, and vocabularies.
constexpr std::array<std::size_t, 7> customary_widths{4096, 128'256, 768, 32'000, 11'008, 262'144, 50'257};

using Chosen = std::vector<std::size_t>;

// Unlike for each size, and odd.
std::size_t with_tail(std::size_t whole, std::size_t size) { return whole + 3 + 2 * size; }

class LargePlan {
 public:
  LargePlan(const Sweep& sweep, Effort effort, const Capacity& capacity)
      : sweep_(sweep),
        operation_(sweep.operation()),
        effort_(effort),
        capacity_(capacity),
        scale_(capacity.is_a_gpu ? on_a_gpu : on_a_cpu),
        planner_(operation_, all_regions(operation_), sweep.regions().size(), first_large_draw),
        all_(places_below(operation_.sizes.size())),
        purse_(scale_.purse * (effort == Effort::deep ? deep_purses : 1)) {
    std::erase_if(planner_.mixable_regions, [&](std::uint32_t region) { return !suits(region); });
    std::erase_if(planner_.shared_regions, [&](std::uint32_t region) { return !suits(region); });
  }

  std::vector<Climb> make(const std::vector<NamedShape>& named) {
    for (const NamedShape& shape : named) {
      if (has_sizes(operation_, shape)) add_named(sizes_at(operation_, shape));
    }
    for (const std::size_t size : all_) add_named_bound(size);
    if (effort_ != Effort::quick) add_shapes();
    for (std::size_t round = 1; round < (effort_ == Effort::deep ? 16 : 4); ++round) {
      const bool is_due_if_named = round == 2 || (round == 1 && effort_ != Effort::quick);
      for (Climb& climb : climbs_) add_pattern(climb, round, !climb.name.empty() && is_due_if_named);
    }
    add_regions_to_named_shapes();
    return std::move(climbs_);
  }

 private:
  bool suits(std::uint32_t region) const {
    return !sweep_.regions()[region].evaluates && !sweep_.regions()[region].count;
  }

  void add_named(const Sizes& sizes) {
    if (!capacity_.has_wide_sizes && std::ranges::max(sizes) > INT32_MAX)
      throw InputError(fmt::format("{} has no call with {}, since its kernel may take a size as an int",
                                   operation_.key(), sizes_text(operation_, {sizes})));
    climbs_.push_back({calls_up_to(sizes, allowance_of_a_named_shape), sizes_text(operation_, {sizes})});
    add_pattern(climbs_.back(), 0, true);
  }

  void add_named_bound(std::size_t size) {
    const SizeSpec& spec = operation_.sizes[size];
    if (!spec.is_named || spec.most == spec.least || spec.most <= last_small_size) return;
    Sizes wanted(all_.size(), 2);
    wanted[size] = spec.most;
    if (const auto sizes = valid_sizes_near(operation_, wanted, size)) add_named(*sizes);
  }

  void add_shapes() {
    const std::size_t count = all_.size();
    // One size is reached with as little work as there can be, so it goes a little further.
    add_largest(all_, 4 * scale_.longest, 2, true);
    if (capacity_.has_wide_offsets && (capacity_.is_a_gpu || effort_ == Effort::deep)) add_vast_arrays();
    for (std::size_t size = 0; size < count && count > 1; ++size)
      add_largest({size}, scale_.longest, 2, true);
    for (std::size_t size = 0; size < count && count > 2; ++size) {
      for (std::size_t other = 0; other < size; ++other)
        add_largest({other, size}, past_many_tiles, one_small_tile + 1, true);
    }
    if (count == 1) {
      // As long as small integers still add up exactly, for a sum or a scan.
      const bool is_coupled = operation_.work_of_part && !operation_.has_item_results();
      add_largest(all_, is_coupled ? on_a_cpu.longest : scale_.longest / 4, 2, false,
                  is_coupled ? 1 : 1.0 / 16);
      return;
    }
    add_largest(all_, scale_.longest, 2, false, 1.0 / 4);
    // A head's width, beside long sequences.
    for (const auto& [width, has_tail] :
         {std::pair(tile, true), {tile / 2, false}, {tile / 2, true}, {tile, false}}) {
      for (const std::size_t size : all_) {
        Chosen others = all_;
        std::erase(others, size);
        add_largest(others, capacity_.is_a_gpu ? 4 * past_many_tiles : past_many_tiles, width, has_tail);
      }
    }
    for (const bool has_tail : {false, true}) {
      for (const std::size_t width : customary_widths) {
        for (const std::size_t size : all_) {
          Sizes wanted(count, has_tail ? middling / 2 + 1 : middling);
          wanted[size] = width + (has_tail ? 1 : 0);
          if (const auto sizes = allowed_near(wanted, size)) add(*sizes);
        }
      }
    }
  }

  std::optional<Sizes> allowed_near(const Sizes& wanted, std::size_t kept, double share = 1) const {
    const std::optional<Sizes> sizes = valid_sizes_near(operation_, wanted, kept);
    const double most_values = share * most_values_of_an_array * (capacity_.is_a_gpu ? 4.125 : 1.125);
    // A declaration gives no count of its operations, and its items may each take hundreds.
    const bool is_modest = sizes && (operation_.work_of_part || effort_ == Effort::deep ||
                                     values_in(operation_, *sizes) <= most_values / 4);
    const bool is_allowed =
        is_modest && longest_array(operation_, *sizes) <= most_values &&
        operations_in(operation_, *sizes) <= 1.125 * share * scale_.operations &&
        listing_for(operation_, *sizes, operation_.has_graded_rule() ? share * share_if_judged_whole : 1);
    return is_allowed ? sizes : std::nullopt;
  }

  // The chosen sizes go as far towards `most` together as the work allows, in whole tiles.
  void add_largest(const Chosen& chosen, std::size_t most, std::size_t others, bool has_tail,
                   double share = 1) {
    const auto shape_of = [&](std::size_t small_tiles) {
      const std::size_t length = small_tiles * one_small_tile;
      const std::size_t whole = length > 2 * tile ? length / tile * tile : length;
      Sizes wanted(all_.size(), others);
      for (const std::size_t size : chosen) wanted[size] = has_tail ? with_tail(whole, size) : whole;
      return allowed_near(wanted, chosen[0], share);
    };
    const std::size_t top = most / one_small_tile;
    const auto is_allowed = [&](std::size_t tiles) { return shape_of(tiles).has_value(); };
    // From below, since sizes that are far too large are valid only when some are made 0.
    std::size_t beyond = 1;
    while (beyond < top && is_allowed(beyond)) beyond = std::min(4 * beyond, top);
    const std::size_t tiles = is_allowed(beyond) ? beyond : bisect(beyond / 4, beyond, is_allowed).inside;
    if (const auto sizes = tiles > 0 ? shape_of(tiles) : std::nullopt) add(*sizes);
  }

  // Each array in turn passes 32-bit offsets, by a size of its own that repeats.
  void add_vast_arrays() {
    const double wanted = 1.02 * (effort_ == Effort::deep ? 0x1p32 : 0x1p31);
    for (const ArraySpec& array : operation_.arrays) {
      const auto has_it = [&](const Sizes& sizes) { return array.values(sizes) >= wanted; };
      if (std::ranges::any_of(shapes_, has_it)) continue;
      const auto shapes_it = [&](std::size_t size) {
        Sizes more(all_.size(), 2 * one_small_tile);
        const double before = array.values(more);
        more[size] *= 2;
        return array.values(more) > before;
      };
      const auto grown = std::ranges::find_if(
          all_, [&](std::size_t size) { return operation_.may_repeat(size) && shapes_it(size); });
      if (grown == all_.end()) continue;
      Sizes sizes =
          mapped(all_, [&](std::size_t size) { return shapes_it(size) ? 8 * tile : one_small_tile; });
      sizes = valid_sizes_near(operation_, sizes, *grown).value_or(sizes);
      sizes[*grown] = with_tail(static_cast<std::size_t>(static_cast<double>(sizes[*grown]) * wanted /
                                                         std::max(array.values(sizes), 1.0)),
                                0);
      const std::optional<Sizes> valid = valid_sizes_near(operation_, sizes, *grown);
      if (valid && has_it(*valid) && longest_array(operation_, *valid) < 2 * wanted &&
          operations_in(operation_, *valid) <= on_a_gpu.operations &&
          (capacity_.has_wide_sizes || std::ranges::max(*valid) <= INT32_MAX))
        add(*valid);
    }
  }

  void add(const Sizes& sizes) {
    if (std::ranges::count(shapes_, sizes) > 0 || work_at(sizes) < work_of_a_first_step) return;
    std::vector<PlannedCall> calls = calls_up_to(sizes, 1);
    double price = 0;
    for (const PlannedCall& call : calls) price += price_of(call);
    if (calls.empty()) return;
    // An array of billions of values is there for its offsets alone, and so is a map's longest count.
    const bool is_longest_map =
        sizes.size() == 1 && operation_.has_item_results() && sizes[0] > 2 * scale_.longest;
    const bool has_pattern = longest_array(operation_, sizes) < INT32_MAX && !is_longest_map;
    price += has_pattern ? price_of(calls.back()) : 0;
    // A part is kept for further patterns.
    if (price > purse_ - scale_.purse / 8) return;
    purse_ -= price;
    shapes_.push_back(sizes);
    climbs_.push_back({std::move(calls)});
    if (has_pattern) add_pattern(climbs_.back(), 0, true);
  }

  double price_of(const PlannedCall& call) const {
    return call.price + scale_.price_of_a_value * values_in(operation_, call.sizes);
  }
  double work_at(const Sizes& sizes) const { return work_of_kernel(operation_, sizes); }

  // The longest size is halved in turn, so the steps keep the proportions that the shape ends with.
  std::vector<PlannedCall> calls_up_to(const Sizes& top, double allowance) {
    std::vector<PlannedCall> calls;
    const auto add_step = [&](const Sizes& sizes, double own_allowance) {
      const std::optional<Sizes> listed = listing_for(operation_, sizes, own_allowance);
      if (listed)
        calls.push_back(call_of({.sizes = sizes, .listed = *listed, .allowance = own_allowance},
                                {sweep_.realistic_region()}, planner_.realistic_shared()));
      return listed.has_value();
    };
    if (!add_step(top, allowance)) return {};
    for (Sizes wanted = top; work_at(calls.back().sizes) > work_of_a_first_step * scale_.rise / 4;) {
      const auto room = [&](std::size_t size) {
        return wanted[size] / 2 >= operation_.sizes[size].least ? wanted[size] : 0;
      };
      const std::size_t longest = *std::ranges::max_element(all_, {}, room);
      if (room(longest) < 2 * one_small_tile) break;
      wanted[longest] = wanted[longest] / 2 + wanted[longest] % 2;
      const std::optional<Sizes> sizes = valid_sizes_near(operation_, wanted, longest);
      if (sizes && 1.1 * work_at(calls.back().sizes) >= scale_.rise * work_at(*sizes))
        add_step(*sizes, allowance_of_a_step);
    }
    std::ranges::reverse(calls);
    return calls;
  }

  // The regions take turns, from the one at `first` or else from where the last call left off.
  PlannedCall call_of(PlannedCall call, const std::vector<std::uint32_t>& regions,
                      std::optional<std::uint32_t> shared, std::optional<std::size_t> first = {}) {
    call.items.clear();
    for (std::size_t item = 0; item < operation_.views(call.listed); ++item)
      call.items.push_back(planner_.draw(regions[(first.value_or(turn_) + item) % regions.size()]));
    turn_ += call.items.size();
    if (shared) call.shared = planner_.draw(*shared);
    call.handling.brief = true;
    call.price = price_of_large(operation_, call.listed, call.allowance);
    return call;
  }

  // The tolerance of a long sum is wide, so every other round has a pattern in which one lost term shows.
  void add_pattern(Climb& climb, std::size_t round, bool is_paid_for) {
    if (climb.calls.empty() || planner_.mixable_regions.empty()) return;
    const PlannedCall& top = climb.calls.back();
    // Each round is for cheaper calls than the one before.
    const double affordable = purse_ / (effort_ == Effort::deep ? 4 : static_cast<double>(1 << 2 * round));
    if (!is_paid_for && (effort_ == Effort::quick || price_of(top) > affordable)) return;
    std::vector<std::uint32_t> items = exposing_among(planner_.mixable_regions);
    const std::vector<std::uint32_t> shared = exposing_among(planner_.shared_regions);
    if (const auto exact = sweep_.find_region(AddedRegions::exact_name)) items.push_back(*exact);
    std::optional<std::uint32_t> shared_region = planner_.realistic_shared();
    const bool mixes = operation_.has_item_results();
    std::optional<std::size_t> first;
    if (round % 2 == 0 && !items.empty()) {
      // So many small integers no longer add up exactly.
      const bool is_too_long = std::ranges::max(top.listed) > 2 * on_a_cpu.longest;
      const std::size_t choice = (round / 2 + (is_too_long ? 1 : 0)) % items.size();
      if (choice < shared.size()) shared_region = shared[choice];
      // The first shared pattern suits all items. Few may be listed, so they start with the chosen one.
      if (!mixes || (shared_region && choice > 0)) items = {items[choice]};
      first = choice;
    } else {
      // One call may have held every region.
      if (round > (items.empty() ? 0 : 1) && mixes && !shared_region && top.items.size() >= enough_to_mix)
        return;
      items = planner_.mixable_regions;
      // In a sum, one odd item would hide the next.
      if (!mixes) items = {items[turn_ % items.size()]};
      if (round > 1 && shared_region)
        shared_region = planner_.shared_regions[turn_ % planner_.shared_regions.size()];
    }
    purse_ -= is_paid_for ? 0 : price_of(top);
    climb.calls.push_back(call_of(top, items, shared_region, first));
  }

  // A kernel may have a path for a named shape alone, and the test of noise needs a call of one region.
  void add_regions_to_named_shapes() {
    double purse = purse_for_regions.at(static_cast<std::size_t>(effort_));
    std::vector<std::pair<Climb*, PlannedCall>> named;
    for (Climb& climb : climbs_) {
      if (climb.name.empty() || climb.calls.empty()) continue;
      PlannedCall& call = named.emplace_back(&climb, climb.calls.back()).second;
      call.listed = listing_for(operation_, call.sizes, allowance_of_a_step).value_or(call.listed);
      call.allowance = allowance_of_a_step;
    }
    const auto add_to_all = [&](const std::vector<std::uint32_t>& items,
                                std::optional<std::uint32_t> shared) {
      for (const auto& [climb, top] : named) {
        PlannedCall call = call_of(top, items, shared);
        if (price_of(call) > purse) continue;
        purse -= price_of(call);
        climb->calls.push_back(std::move(call));
      }
    };
    std::vector<std::uint32_t> regions = planner_.mixable_regions;
    std::erase(regions, sweep_.realistic_region());
    // The later the pattern, the more of real data is like it.
    const KnownPatterns& known = known_patterns();
    for (const Pattern* pattern :
         {&known.outlier, &known.sorted, &known.positive, &known.negative_offset, &known.positive_offset})
      put_first(*pattern, regions);
    for (const std::uint32_t region : regions) {
      add_to_all({region}, planner_.realistic_shared());
      // Positive items keep the sign of what they multiply.
      if (const auto shared = sweep_.partner_of(region); shared && suits(*shared))
        add_to_all({sweep_.find_region(known.positive.name).value_or(region)}, shared);
    }
  }

  void put_first(const Pattern& pattern, std::vector<std::uint32_t>& regions) const {
    std::stable_partition(regions.begin(), regions.end(), [&](std::uint32_t region) {
      return sweep_.regions()[region].name.ends_with(pattern.name);
    });
  }

  // First the one in which every term counts. Where shared arrays make exponents, no term would be exact.
  std::vector<std::uint32_t> exposing_among(std::vector<std::uint32_t> regions) const {
    std::erase_if(regions, [&](std::uint32_t region) { return !sweep_.regions()[region].exposes_terms; });
    put_first(known_patterns().small_integers, regions);
    if (!planner_.shared_regions.empty()) put_first(pattern_of_sparse_logits(), regions);
    return regions;
  }

  const Sweep& sweep_;
  const Operation& operation_;
  Effort effort_;
  Capacity capacity_;
  Scale scale_;
  Planner planner_;
  Chosen all_;
  double purse_;
  std::size_t turn_ = 0;
  std::vector<Sizes> shapes_;
  std::vector<Climb> climbs_;
};

}  // namespace

std::vector<Climb> plan_large(const Sweep& sweep, Effort effort, const Capacity& capacity,
                              const std::vector<NamedShape>& named) {
  return LargePlan(sweep, effort, capacity).make(named);
}

bool has_sizes(const Operation& operation, const NamedShape& shape) {
  return std::ranges::all_of(shape, [&](const NamedNumber& size) {
    return std::ranges::count(operation.sizes, size.name, &SizeSpec::name) > 0;
  });
}

Sizes sizes_at(const Operation& operation, const NamedShape& shape) {
  Operation pinned = operation;
  bool is_within = true;
  for (const auto& [name, value] : shape) {
    SizeSpec& size = *std::ranges::find(pinned.sizes, name, &SizeSpec::name);
    is_within &= std::cmp_less_equal(size.least, value) && std::cmp_less_equal(value, size.most);
    size.least = size.most = static_cast<std::size_t>(value);
  }
  // The others give way where the reference could not follow.
  std::optional<Sizes> sizes;
  for (std::size_t others = middling; is_within && others > 0 && !(sizes && listing_for(operation, *sizes));
       others /= 4)
    sizes = valid_sizes_near(pinned, Sizes(operation.sizes.size(), others), 0);
  if (sizes) return *sizes;
  const auto text_of = [](const NamedNumber& size) { return fmt::format("{} = {}", size.name, size.value); };
  throw InputError(fmt::format("{} has no call with {}; see `describe` for its sizes", operation.key(),
                               fmt::join(mapped(shape, text_of), ", ")));
}

}  // namespace ulpgate
