// The calls that try an operation's sizes and strides, and the regions that the engine adds. Long calls cost
// time and memory, so they come in order of what they are likely to find, until the effort's purse is empty.

#include <algorithm>
#include <cmath>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/generate/added_regions.hpp>
#include <ulpgate/engine/generate/domain_search.hpp>
#include <ulpgate/engine/generate/planner.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// Above the draws that try values, and below those of stand-ins.
constexpr std::uint32_t first_size_draw = 1U << 30U;
// A prime. Realistic items are much alike, so a few will do.
constexpr std::size_t few_items = 5;
constexpr std::size_t longest_quick_size = 4097;
constexpr std::size_t searched_items = 32;

// What one size may spend.
constexpr Purse quick_purse{0x1p19, 0x1p17};
constexpr Purse standard_purse{0x1p21, 0x1p21};
constexpr Purse deep_purse{0x1p26, 0x1p24};
// Sparse sums need many calls of each length, in which nearly all terms are one item.
constexpr double sparse_values_a_value = 24;

class SizePlan {
 public:
  SizePlan(const Operation& operation, const std::vector<Region>& regions, const AddedRegions& added)
      : operation_(operation),
        regions_(regions),
        added_(added),
        planner_(operation, regions, regions.size() + added.regions.size(), first_size_draw) {}

  std::vector<PlannedCall> make(Effort effort) {
    add_added_regions();
    add_domain_searches();
    add_small_sizes();
    add_landmarks();
    add_far_strides();
    std::vector<std::size_t> short_edges = block_edge_sizes();
    std::vector<std::size_t> long_edges = short_edges;
    std::erase_if(short_edges, [](std::size_t size) { return size > longest_quick_size; });
    std::erase_if(long_edges, [](std::size_t size) { return size <= longest_quick_size; });
    climb(short_edges, {}, quick_purse);
    add_long_beside_middling(1025, 9, quick_purse);
    if (effort != Effort::quick) {
      climb(long_edges, octave_sizes(), standard_purse);
      add_long_beside_middling(4097, 33, standard_purse);
      add_tails();
    }
    if (effort == Effort::deep) climb({}, octave_sizes(), deep_purse);

    return planner_.take();
  }

 private:
  std::uint32_t added_index(std::size_t index) const {
    return static_cast<std::uint32_t>(regions_.size() + index);
  }
  std::uint32_t realistic() const { return planner_.item_regions.front(); }
  std::optional<std::uint32_t> realistic_shared() const { return planner_.realistic_shared(); }

  std::span<PlannedCall> add_realistic(const std::optional<Sizes>& sizes, std::size_t distinct) {
    return planner_.add_pure(sizes, distinct, realistic(), realistic_shared());
  }

  void add_added_regions() {
    for (std::size_t i = 0; i < added_.regions.size(); ++i) {
      // One odd item in a sum could hide the next.
      const std::size_t count = added_.regions[i].alone ? 1 : last_small_size;
      for (std::size_t drawn = 0; drawn < added_.regions[i].least_cases;) {
        const std::size_t before = planner_.cases;
        planner_.add_pure(planner_.sizes_with(0, count), SIZE_MAX, added_index(i), realistic_shared());
        drawn += std::max<std::size_t>(planner_.cases - before, 1);
      }
    }
  }

  void add_domain_searches() {
    for (std::uint32_t region = 0; operation_.narrowed && region < regions_.size(); ++region) {
      if (regions_[region].scope == Scope::call || regions_[region].only_least_cases) continue;
      const std::optional<Sizes> sizes = searched_sizes(operation_);
      for (const std::size_t before = planner_.cases; planner_.cases < before + searched_items;) {
        for (PlannedCall& call : planner_.add_pure(sizes, SIZE_MAX, region, realistic_shared()))
          call.searches_domain = true;
      }
    }
  }

  // The plan of values tries these counts with all regions mixed, and a crash on one region hides whatever
  // else goes wrong at that count. So they come again with realistic items alone.
  void add_small_sizes() {
    std::vector<std::size_t> values(counts_around_blocks.begin(), counts_around_blocks.end());
    for (std::size_t value = 0; value <= last_small_size; ++value) values.push_back(value);
    std::ranges::sort(values);
    for (const std::size_t value : values) {
      if (value > 0) make_brief(add_realistic(planner_.sizes_with(0, value), 2));
      for (std::size_t size = 1; size < operation_.sizes.size(); ++size) {
        planner_.add_mixed(planner_.sizes_with(size, value), few_items);
        add_realistic(planner_.sizes_with(size, value), few_items);
      }
    }
  }

  // A condition such as `n == 5 or n == 100000` names sizes that no other call may come near. Some values,
  // and so some regions, may be valid only there.
  void add_landmarks() {
    for (std::size_t size = 0; size < operation_.sizes.size(); ++size) {
      for (const std::size_t landmark : operation_.sizes[size].landmarks) {
        for (const std::size_t value : {landmark, landmark + 1}) add_every_region(size, value);
      }
    }
  }

  void add_every_region(std::size_t size, std::size_t value) {
    const std::optional<Sizes> sizes = planner_.sizes_with(size, value);
    if (!sizes || (*sizes)[size] != value) return;
    Purse purse = standard_purse;
    for (const bool optional : {false, true}) {
      for (std::uint32_t region = 0; region < regions_.size(); ++region) {
        if (regions_[region].optional != optional || regions_[region].only_least_cases) continue;
        if (!purse.pay(operation_, *sizes, few_items)) return;
        const bool is_shared = regions_[region].scope == Scope::call;
        make_brief(planner_.add_pure(sizes, few_items, is_shared ? realistic() : region,
                                     is_shared ? std::optional(region) : realistic_shared()));
      }
    }
  }

  // With two rows the stride itself overflows. With three, only a product does, and the longer call takes a
  // vector's path.
  void add_far_strides() {
    std::vector<std::vector<ArrayId>> choices(1);
    for (std::size_t i = 0; i < operation_.arrays.size(); ++i) {
      if (!operation_.arrays[i].stride_type) continue;
      choices[0].push_back(ArrayId{i});
      choices.push_back({ArrayId{i}});
    }
    if (choices.size() <= 2) choices.erase(choices.begin());
    for (const std::size_t size : {2, 3, 35}) {
      for (const std::int64_t offset : {std::int64_t{1} << 31, std::int64_t{1} << 32}) {
        for (const std::vector<ArrayId>& arrays : choices) {
          for (PlannedCall& call : add_realistic(equal_sizes(operation_, size), SIZE_MAX))
            call.far = {arrays, offset};
        }
      }
    }
  }

  // Block edges come first and have a purse each, since they are the few sizes that no sweep should lack.
  void climb(const std::vector<std::size_t>& edges, const std::vector<std::size_t>& others, Purse purse) {
    for (std::size_t size = 0; size < operation_.sizes.size(); ++size) {
      Purse left = purse;
      double sparse_values = sparse_values_a_value * purse.values;
      for (const std::size_t value : edges) {
        Purse own{HUGE_VAL, 4 * purse.work};
        add_long(size, value, true, own, sparse_values);
      }
      for (const std::size_t value : others) add_long(size, value, false, left, sparse_values);
    }
    if (operation_.sizes.size() > 1) add_middling(purse);
  }

  // A wide item fills vectors by itself, so a kernel for those seldom has tails of its own at long counts.
  void add_tails() {
    constexpr double most_values_of_a_narrow_item = 4;
    if (!operation_.has_sized_shapes() &&
        (!operation_.splits_items() ||
         values_in(operation_, Sizes(operation_.sizes.size(), 1)) > most_values_of_a_narrow_item))
      return;
    for (std::size_t size = 0; size < operation_.sizes.size(); ++size) {
      Purse purse = scaled_to_reference(operation_, standard_purse);
      double sparse_values = sparse_values_a_value * standard_purse.values;
      for (const std::size_t value : tail_sizes()) add_long(size, value, false, purse, sparse_values);
    }
  }

  void add_long(std::size_t size, std::size_t value, bool is_edge, Purse& purse, double& sparse_values) {
    const SizeSpec& bounds = operation_.sizes[size];
    if (value / 2 >= bounds.most) return;
    const std::optional<Sizes> sizes = planner_.sizes_with(size, value);
    if (!sizes) return;
    // The plan of values has such a count already.
    const bool is_known = size == 0 && value > std::size_t{1} << top_octave &&
                          operation_.has_item_results() &&
                          values_in(operation_, *sizes) > standard_purse.values / 4;
    if (!is_known && purse.pay(operation_, *sizes, few_items))
      make_brief(add_realistic(sizes, few_items), is_edge);
    add_exposing(*sizes, purse);
    if (size == 0) add_sharp_sums(*sizes, sparse_values);
    if (is_edge && operation_.has_sized_shapes() && purse.pay(operation_, *sizes, few_items))
      make_brief(planner_.add_mixed(sizes, few_items));
  }

  void add_exposing(const Sizes& sizes, Purse& purse) {
    const auto exposing = [&](std::vector<std::uint32_t> regions) {
      std::erase_if(regions, [&](std::uint32_t region) { return !regions_[region].exposes_terms; });
      return regions;
    };
    const std::vector<std::uint32_t> shared = exposing(planner_.shared_regions);
    const std::vector<std::uint32_t> items = exposing(planner_.item_regions);
    for (std::size_t i = 0; i < items.size() && purse.pay(operation_, sizes, few_items); ++i) {
      make_brief(planner_.add_pure(sizes, few_items, items[i],
                                   i < shared.size() ? std::optional(shared[i]) : realistic_shared()));
    }
  }

  // Exact terms show a lost one anywhere in a single call. Without them it takes a comb: every so many terms
  // is not zero, and each call moves the comb on by one.
  void add_sharp_sums(const Sizes& sizes, double& sparse_values) {
    const std::size_t count = sizes[0];
    const SumProbes& sums = added_.sums;
    if (count <= sums.longest_dense || !fits_in_memory(operation_, sizes, Planner::repeated_items)) return;
    if (sums.exact)
      make_brief(
          planner_.add_pure(sizes, Planner::repeated_items, added_index(*sums.exact), realistic_shared()));
    if (!sums.sparse) return;
    const std::size_t period = std::max<std::size_t>(blocks_for(count, sums.most_terms), 2);
    const std::size_t combs = sums.exact && count <= sums.longest_exact ? 1 : period;
    for (std::size_t tooth = 0; tooth < combs && (tooth == 0 || sparse_values > 0); ++tooth) {
      sparse_values -= values_in(operation_, sizes);
      const std::span<PlannedCall> calls =
          planner_.add_pure(sizes, period, added_index(*sums.sparse), realistic_shared());
      make_brief(calls);
      for (PlannedCall& call : calls) {
        for (std::size_t i = 0; i < call.items.size(); ++i) {
          if (i != tooth) call.items[i].index = SumProbes::zero_term;
        }
      }
    }
  }

  // A long size otherwise meets only two or three of any other, which is less than one tile of rows.
  void add_long_beside_middling(std::size_t long_value, std::size_t middling_value, Purse purse) {
    for (std::size_t size = 0; size < operation_.sizes.size(); ++size) {
      for (std::size_t other = 0; other < operation_.sizes.size(); ++other) {
        std::optional<Sizes> sizes = other == size ? std::nullopt : planner_.sizes_with(size, long_value);
        if (!sizes) continue;
        (*sizes)[other] = middling_value;
        sizes = valid_sizes_near(operation_, *sizes, size);
        if (Purse own = purse; sizes && own.pay(operation_, *sizes, few_items))
          make_brief(add_realistic(sizes, few_items));
      }
    }
  }

  // Tiled kernels go wrong where several sizes are past one tile at once.
  void add_middling(Purse purse) {
    constexpr std::size_t attempts = 256;
    constexpr double least = 9;
    constexpr double most = 600;
    purse.work *= 2;
    for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
      Sizes wanted(operation_.sizes.size());
      for (std::size_t& size : wanted) {
        const double drawn = planner_.random.logarithmic(least, most);
        const auto power = static_cast<std::size_t>(std::exp2(std::round(std::log2(drawn))));
        size = planner_.random.pick(
            {static_cast<std::size_t>(drawn), static_cast<std::size_t>(drawn), power, power + 1});
      }
      const std::optional<Sizes> sizes = valid_sizes_near(operation_, wanted, 0);
      // No one call may take so much that few others are left.
      if (!sizes || work_of(operation_, operation_.listed_sizes(*sizes, few_items)) > purse.work / 4 ||
          !purse.pay(operation_, *sizes, few_items))
        continue;
      make_brief(attempt % 2 == 0 ? add_realistic(sizes, few_items) : planner_.add_mixed(sizes, few_items),
                 attempt < few_items);
    }
  }

  const Operation& operation_;
  const std::vector<Region>& regions_;
  const AddedRegions& added_;
  Planner planner_;
};

}  // namespace

std::vector<PlannedCall> plan_sizes(const Operation& operation, const std::vector<Region>& regions,
                                    const AddedRegions& added, Effort effort) {
  return SizePlan(operation, regions, added).make(effort);
}

}  // namespace ulpgate
