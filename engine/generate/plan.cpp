// The calls that try an operation's values: every region, in every lane, alone and among the others.
#include <ulpgate/engine/generate/plan.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <ulpgate/engine/generate/added_regions.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/engine/generate/planner.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t least_item_cases = 16;
constexpr std::size_t least_shared_cases = 4;
constexpr std::size_t straddling_pairs = 64;
constexpr double share_of_outliers = 0.1;
// Past 16-bit indices, with a tail that is no multiple of any vector.
constexpr std::size_t longest_count = 65'536 + 37;

// Quick effort has this part of the standard cases, up to a limit, and deep effort this many times them.
constexpr std::size_t quick_divisor = 8;
constexpr std::size_t most_quick_cases = 8'000;
constexpr std::size_t deep_factor = 10;
// Where shapes vary, one case may cost as much as a thousand, so work ends the filling too.
constexpr double work_a_case = 100;

class ValuePlan {
 public:
  ValuePlan(const Operation& operation, const std::vector<Region>& regions)
      : operation_(operation), regions_(regions), planner_(operation, regions, regions.size(), 0) {}

  // Each effort begins with the calls of the one below, so a finding never vanishes with more effort.
  std::vector<PlannedCall> make(Effort effort) {
    for (std::size_t count = 0; count <= last_small_size; ++count) add_counted(count);
    for (const std::size_t count : counts_around_blocks) add_counted(count);
    for (std::uint32_t region = 0; region < regions_.size(); ++region) reach(region);
    for (std::size_t cutoff = 0; cutoff < operation_.cutoffs.size(); ++cutoff) add_straddles(cutoff);
    fill(std::min(operation_.cases / quick_divisor, most_quick_cases));
    if (effort != Effort::quick) {
      add_counted(longest_count);
      fill(operation_.cases);
      if (effort == Effort::deep) fill(deep_factor * operation_.cases);
    }
    return planner_.take();
  }

 private:
  void add_counted(std::size_t count) {
    for (PlannedCall& call : planner_.add_mixed(planner_.sizes_with(0, count), Planner::repeated_items))
      call.handling.measures_invariance = std::has_single_bit(count - 1);
  }

  std::uint32_t any_mixable_region() {
    return planner_.mixable_regions[planner_.random.below(planner_.mixable_regions.size())];
  }

  // A long sum hides one term's error, so a reduction gets mostly short calls. Where shared arrays or other
  // sizes change from call to call, there must be many calls.
  std::optional<Sizes> usual() {
    Random& random = planner_.random;
    if (operation_.has_sized_shapes()) return planner_.sizes_with(0, usual_sizes(operation_, random)[0]);
    std::size_t most = planner_.shared_regions.empty() && operation_.has_item_results() ? 512 : 128;
    if (operation_.sums_items()) most = random.chance(0.7) ? 2 : 64;
    return planner_.sizes_with(0, 1 + random.below(most));
  }

  std::optional<Sizes> usual_or_any() {
    const std::optional<Sizes> sizes = usual();
    return sizes && (*sizes)[0] > 0 ? *sizes : equal_sizes(operation_, 1);
  }

  void reach(std::uint32_t region) {
    const std::size_t least = regions_[region].least_cases;
    if (regions_[region].scope == Scope::call) {
      const auto any_mixable = [&](std::size_t) { return any_mixable_region(); };
      while (planner_.drawn[region] < std::max(least, least_shared_cases))
        planner_.add(equal_sizes(operation_, operation_.has_sized_shapes() ? 3 : 1), SIZE_MAX, any_mixable,
                     region);
      return;
    }
    do {
      planner_.add_pure(usual_or_any(), SIZE_MAX, region);
    } while (planner_.drawn[region] < std::max(least, least_item_cases));
  }

  void add_straddles(std::size_t cutoff) {
    if (!operation_.has_item_results() || operation_.cutoffs[cutoff].scope != Scope::item) return;
    const auto side_at = [&](std::size_t i) {
      return side_region(operation_, cutoff, i % 2 == 0 ? Side::below : Side::above);
    };
    for (PlannedCall& call : planner_.add(planner_.sizes_with(0, 2 * straddling_pairs), SIZE_MAX, side_at))
      call.straddled = cutoff;
  }

  // Vector code takes yet other paths when a few lanes differ from the rest.
  void add_outliers(const std::optional<Sizes>& sizes) {
    const std::uint32_t common = any_mixable_region();
    const std::uint32_t rare = any_mixable_region();
    planner_.add(sizes, SIZE_MAX,
                 [&](std::size_t) { return planner_.random.chance(share_of_outliers) ? rare : common; });
  }

  // Of every four calls, one is pure, one has outliers, and two are mixed.
  void fill(std::size_t cases) {
    const double work = operation_.has_sized_shapes() ? work_a_case * static_cast<double>(cases) : HUGE_VAL;
    const std::vector<std::uint32_t>& pure = planner_.item_regions;
    for (std::size_t turn = 0; planner_.cases < cases && planner_.work < work; ++turn) {
      const std::optional<Sizes> sizes = usual_or_any();
      if (turn % 4 == 0) {
        planner_.add_pure(sizes, SIZE_MAX, pure[turn / 4 % pure.size()]);
      } else if (turn % 4 == 1) {
        add_outliers(sizes);
      } else {
        planner_.add_mixed(sizes, SIZE_MAX);
      }
    }
  }

  const Operation& operation_;
  const std::vector<Region>& regions_;
  Planner planner_;
};

}  // namespace

std::vector<PlannedCall> plan_sweep(const Operation& operation, const std::vector<Region>& regions,
                                    const AddedRegions& added, Effort effort) {
  // Where the count can only be 0, no number of calls would make a case.
  if (const Sizes sizes = equal_sizes(operation, 1); operation.views(sizes) == 0) {
    Planner planner(operation, regions, regions.size(), 0);
    planner.add_mixed(sizes, 0);
    return planner.take();
  }
  std::vector<PlannedCall> calls;
  const auto append = [&calls](std::vector<PlannedCall> part) {
    // Half of the calls have no gaps, since that is the path which most kernels tune. Each part counts for
    // itself, so that more effort changes no call's strides.
    for (std::uint32_t i = 0; i < part.size(); i += 2) part[i].spacing = i + 1;
    std::ranges::move(part, std::back_inserter(calls));
  };
  append(ValuePlan(operation, regions).make(effort));
  append(plan_sizes(operation, regions, added, effort));
  append(plan_paths(operation, regions, effort));
  return calls;
}

}  // namespace ulpgate
