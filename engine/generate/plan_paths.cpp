// Kernels choose their code by shape: one path for long rows, one for aligned ones, one for a single row. A
// fault in one of them needs its shape and the right values at once, which a sweep of each alone would miss.

#include <algorithm>
#include <map>
#include <set>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/patterns.hpp>
#include <ulpgate/engine/generate/planner.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// Above the draws of plan_sizes.cpp, and below those of stand-ins.
constexpr std::uint32_t first_path_draw = 3U << 29U;
// For the regions of items. Those of shared arrays get half as much again, and so do the walks.
constexpr Purse quick_path_purse{0x1p19, 0x1p17};
constexpr Purse standard_path_purse{0x1p23, 0x1p22};
constexpr Purse deep_path_purse{0x1p26, 0x1p26};
constexpr std::size_t items_of_a_walking_call = 16;
constexpr std::size_t longest_path_size = (std::size_t{1} << top_octave) + 1;

// In order of what they are likely to find. A long size stands for all paths that begin below it.
std::vector<std::size_t> path_sizes() {
  std::vector<std::size_t> sizes{64, 80, 96, 128, 192, 256, 384, 512, 768, 1000, 1024, 2048, 4097, 4096};
  sizes.insert(sizes.end(), {16'385, 1536, 3072, 8192, 513, 2049, longest_path_size, 16'384, 8193, 6144});
  sizes.insert(sizes.end(), {12'288, 32'768, 32'769, 65'536});
  return sizes;
}

Purse halved(Purse purse) { return {purse.values / 2, purse.work / 2}; }

class PathPlan {
 public:
  PathPlan(const Operation& operation, const std::vector<Region>& regions)
      : operation_(operation),
        regions_(regions),
        planner_(operation, regions, regions.size(), first_path_draw) {}

  // One below a multiple of 128, a loop passes through every stage of its tail.
  std::vector<PlannedCall> make(Effort effort) {
    add_shapes({16, 32, 64, 128, 1024, 1025}, {16, 32, 64}, quick_path_purse);
    add_walks({127, 128}, {}, quick_path_purse);
    if (effort != Effort::quick) {
      add_shapes(path_sizes(), {64, 128, 256}, standard_path_purse);
      add_walks({256, 1024 + 127}, {8191, longest_path_size, 8192}, standard_path_purse);
    }
    if (effort == Effort::deep) {
      add_shapes(path_sizes(), {128, 256, 512}, deep_path_purse);
      add_walks({1024, 4096 + 127}, block_edge_sizes(), deep_path_purse);
    }
    return planner_.take();
  }

 private:
  // Bounds and conditions may turn several lengths into one, which is then tried once.
  std::vector<Sizes> shapes_along(std::size_t size, const std::vector<std::size_t>& lengths) {
    std::vector<Sizes> shapes;
    std::set<std::size_t> seen;
    for (const std::size_t length : lengths) {
      const std::optional<Sizes> sizes = planner_.sizes_with(size, length);
      if (sizes && seen.insert((*sizes)[size]).second) shapes.push_back(*sizes);
    }
    return shapes;
  }

  // Whole tiles in every direction. Then one size is 1, as when a product becomes one of a matrix and a
  // vector.
  std::vector<Sizes> joint_shapes(const std::vector<std::size_t>& sides) const {
    const std::size_t count = operation_.sizes.size();
    std::vector<Sizes> shapes;
    const auto add = [&](const Sizes& wanted, std::size_t kept) {
      const std::optional<Sizes> sizes = valid_sizes_near(operation_, wanted, kept);
      if (sizes && std::ranges::count(shapes, *sizes) == 0) shapes.push_back(*sizes);
    };
    for (const std::size_t side : sides) add(Sizes(count, side), 0);
    for (std::size_t single = 0; single < count; ++single) {
      Sizes wanted(count, sides.back());
      wanted[single] = 1;
      add(wanted, single);
      for (std::size_t other = 0; other < count; ++other) {
        wanted.assign(count, 2);
        wanted[other] = sides.back() * sides.back() / 4 + 1;
        wanted[single] = 1;
        if (other != single) add(wanted, single);
      }
    }
    return shapes;
  }

  // The sizes take turns, so that a purse which runs out leaves each the same lengths.
  void add_shapes(const std::vector<std::size_t>& lengths, const std::vector<std::size_t>& sides,
                  Purse purse) {
    std::multimap<std::size_t, Sizes> shapes_by_rank;
    const auto add_in_turns = [&](const std::vector<Sizes>& shapes) {
      for (std::size_t turn = 0; turn < shapes.size(); ++turn) shapes_by_rank.emplace(turn, shapes[turn]);
    };
    if (operation_.sizes.size() > 1) add_in_turns(joint_shapes(sides));
    for (std::size_t size = 0; size < operation_.sizes.size(); ++size)
      add_in_turns(shapes_along(size, lengths));
    Purse for_items = scaled_to_reference(operation_, purse);
    Purse for_shared = halved(for_items);
    for (const auto& [turn, sizes] : shapes_by_rank) {
      add_item_regions(sizes, for_items);
      add_shared_regions(sizes, for_shared);
    }
  }

  // In a sum, one odd item would hide the next.
  std::size_t regions_a_call(const Sizes& sizes) const {
    return std::clamp<std::size_t>(operation_.results(sizes), 1, planner_.mixable_regions.size());
  }

  // All or none, and never more than half of what is left, so that later shapes get their turn.
  bool pay_for(std::size_t calls, const Sizes& sizes, std::size_t distinct, Purse& purse) const {
    const double times = 2 * static_cast<double>(calls);
    const Purse share{purse.values / times, purse.work / times};
    Purse left = share;
    if (!left.pay(operation_, sizes, distinct) ||
        work_of(operation_, operation_.listed_sizes(sizes, distinct)) > most_call_work)
      return false;
    purse.values -= static_cast<double>(calls) * (share.values - left.values);
    purse.work -= static_cast<double>(calls) * (share.work - left.work);
    return true;
  }

  void add_call(const Sizes& sizes, std::size_t first_region, std::optional<std::uint32_t> shared) {
    const std::vector<std::uint32_t>& regions = planner_.mixable_regions;
    const auto region_at = [&](std::size_t i) { return regions[(first_region + i) % regions.size()]; };
    make_brief(planner_.add(sizes, regions_a_call(sizes), region_at, shared));
  }

  void add_item_regions(const Sizes& sizes, Purse& purse) {
    const std::size_t at_once = regions_a_call(sizes);
    const std::size_t calls = blocks_for(planner_.mixable_regions.size(), at_once);
    if (!pay_for(calls, sizes, at_once, purse)) return;
    for (std::size_t call = 0; call < calls; ++call)
      add_call(sizes, call * at_once, planner_.realistic_shared());
  }

  void add_shared_regions(const Sizes& sizes, Purse& purse) {
    const std::vector<std::uint32_t>& shared = planner_.shared_regions;
    if (shared.size() < 2 || !pay_for(shared.size() - 1, sizes, regions_a_call(sizes), purse)) return;
    for (const std::uint32_t region : std::span(shared).subspan(1))
      add_call(sizes, planner_.random.below(planner_.mixable_regions.size()), region);
  }

  // A maximum shows only the one value that decides it, so each place takes a case of its own.
  void add_walks(const std::vector<std::size_t>& whole, const std::vector<std::size_t>& sampled,
                 Purse purse) {
    Purse left = halved(scaled_to_reference(operation_, purse));
    const std::size_t first_size = operation_.splits_items() ? 1 : 0;
    for (std::uint32_t region = 0; region < regions_.size(); ++region) {
      for (std::size_t size = operation_.sizes.size(); regions_[region].walks && size-- > first_size;) {
        for (const Sizes& sizes : shapes_along(size, whole))
          add_walk(region, with_more_items(sizes), walk_steps(sizes[size]), left);
        for (const Sizes& sizes : shapes_along(size, sampled)) {
          if (!add_walk(region, sizes, walk_steps(walked_lanes), left))
            add_walk(region, sizes, walk_steps(0), left);
        }
      }
    }
  }

  // A call costs more than a short row does.
  Sizes with_more_items(const Sizes& sizes) const {
    const Sizes more = with_count(sizes, items_of_a_walking_call);
    return operation_.has_item_results() && sizes_are_valid(operation_, more) ? more : sizes;
  }

  bool add_walk(std::uint32_t region, const Sizes& sizes, std::size_t steps, Purse& purse) {
    const std::size_t at_once = std::max<std::size_t>(operation_.results(sizes), 1);
    const std::size_t calls = blocks_for(steps, at_once);
    if (!pay_for(calls, sizes, at_once, purse)) return false;
    std::uint32_t step = 0;
    for (std::size_t i = 0; i < calls; ++i) {
      const std::span<PlannedCall> added =
          planner_.add_pure(sizes, at_once, region, planner_.realistic_shared());
      make_brief(added);
      for (PlannedCall& call : added) {
        for (Draw& draw : call.items) draw.index = step++;
      }
    }
    return true;
  }

  const Operation& operation_;
  const std::vector<Region>& regions_;
  Planner planner_;
};

}  // namespace

std::vector<PlannedCall> plan_paths(const Operation& operation, const std::vector<Region>& regions,
                                    Effort effort) {
  // With one size and fixed shapes, the other plans already mix every region into calls of each kind.
  return operation.has_sized_shapes() ? PathPlan(operation, regions).make(effort)
                                      : std::vector<PlannedCall>();
}

}  // namespace ulpgate
