// Numbers each subtree's classes by the pairs of its children's, and lays out a kernel call for each.
#include <ulpgate/properties/phylo/repeat_walk.hpp>

#include <bit>
#include <utility>
#include <variant>

#include <ulpgate/fixtures/common/eigensystem.hpp>
#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate::phylo {
namespace {

// Numbers the distinct pairs of two lists, in the order in which they first come.
class PairNumbers {
 public:
  explicit PairNumbers(std::size_t most)
      : places_(std::bit_ceil(2 * most + 2)), lefts_(most), rights_(most) {}

  /// Each list's values lie below its count. `numbers` may be either list.
  template <class Left, class Right>
  void number(const Left* left, std::size_t left_count, const Right* right, std::size_t right_count,
              std::span<std::int32_t> numbers) {
    if (left_count * right_count > direct_.size()) {
      for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = hashed(left[i], right[i]);
      return;
    }
    const auto place_of = [table = direct_.data(), right_count](std::size_t a,
                                                                std::size_t b) -> std::int32_t& {
      return table[a * right_count + b];
    };
    const std::size_t patterns = numbers.size();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < patterns; ++i) {
      std::int32_t& place = place_of(left[i], right[i]);
      if (place < 0) [[unlikely]]
        place = add(left[i], right[i]);
      numbers[i] = place;
    }
    for (std::size_t i = 0; i < count_; ++i) place_of(lefts_[i], rights_[i]) = -1;
  }

  std::int32_t add(std::int32_t left, std::int32_t right) {
    lefts_[count_] = left;
    rights_[count_] = right;
    return static_cast<std::int32_t>(count_++);
  }

  /// Turns the codes on one side of the pairs so far into a tip's classes. Appends the tip's own pairs, and
  /// returns how many there are.
  std::size_t classify_tip(std::size_t side, std::vector<std::int32_t>& entries) {
    std::array<std::int32_t, tip_codes> classes{};
    classes.fill(-1);
    std::int32_t count = 0;
    for (std::int32_t& code : std::span(side == 0 ? lefts_ : rights_).first(count_)) {
      if (classes[code] < 0) {
        classes[code] = count++;
        entries.push_back(code);
      }
      code = classes[code];
    }
    entries.insert(entries.end(), count, any_state);
    return count;
  }

  /// Appends the pairs so far, forgets them, and returns how many there were.
  std::size_t move_to(std::vector<std::int32_t>& entries) {
    for (const std::vector<std::int32_t>* side : {&lefts_, &rights_})
      entries.insert(entries.end(), side->data(), side->data() + count_);
    ++round_;
    return std::exchange(count_, 0);
  }

 private:
  struct Place {
    std::uint64_t pair = 0;
    std::uint32_t round = 0;
    std::int32_t number = 0;
  };

  std::int32_t hashed(std::int32_t left, std::int32_t right) {
    const std::uint64_t pair = static_cast<std::uint64_t>(left) << 32U | static_cast<std::uint32_t>(right);
    std::size_t at =
        pair * 0x9e3779b97f4a7c15U >> static_cast<unsigned>(std::countl_zero(places_.size()) + 1);
    while (places_[at].round == round_ && places_[at].pair != pair) at = (at + 1) & (places_.size() - 1);
    if (places_[at].round != round_) places_[at] = {pair, round_, add(left, right)};
    return places_[at].number;
  }

  /// For lists with few values, which most subtrees have.
  std::vector<std::int32_t> direct_ = std::vector<std::int32_t>(std::size_t{1} << 15U, -1);
  std::vector<Place> places_;
  std::uint32_t round_ = 1;
  std::vector<std::int32_t> lefts_, rights_;
  std::size_t count_ = 0;
};

}  // namespace

SiteClasses::SiteClasses(const Schedule& schedule, const Problem& problem, std::size_t first,
                         std::size_t count) {
  // What each slot holds by now: a subtree, and each pattern's class in it.
  std::vector<std::size_t> subtree_in(schedule.slots);
  std::vector classes_in(subtree_in.size(), std::vector<std::int32_t>(count));
  PairNumbers numbers(count);
  const Codes gaps(count, any_state);
  using List = std::variant<const std::uint8_t*, const std::int32_t*>;
  // A tip's codes stand for its classes, which are then read off its parent's few pairs.
  const auto list_of = [&](const Operand& child) -> List {
    if (!child.is_tip) return classes_in[child.index].data();
    return reinterpret_cast<const std::uint8_t*>(
        child.index == problem.patterns.size() ? gaps.data() : &problem.patterns[child.index][first]);
  };
  const auto values_in = [&](const Operand& child) {
    return child.is_tip ? tip_codes : subtrees[subtree_in[child.index]].count;
  };
  const auto subtree_of = [&](const Operand& child, std::size_t side) {
    if (child.is_tip) {
      const std::size_t first_entry = entries.size();
      subtrees.push_back(
          {numbers.classify_tip(side, entries), first_entry, {no_child, no_child}, 0, schedule.slots + side});
    }
    const std::size_t subtree = child.is_tip ? subtrees.size() - 1 : subtree_in[child.index];
    subtrees[subtree].branch = child.branch;
    return subtree;
  };
  for (const Step& step : schedule.steps) {
    std::visit(
        [&](const auto* lefts, const auto* rights) {
          if (&step != &schedule.steps.back())
            return numbers.number(lefts, values_in(step.left), rights, values_in(step.right),
                                  classes_in[step.slot]);
          for (std::size_t i = 0; i < count; ++i) numbers.add(lefts[i], rights[i]);
        },
        list_of(step.left), list_of(step.right));
    const std::array children{subtree_of(step.left, 0), subtree_of(step.right, 1)};
    const std::size_t first_entry = entries.size();
    subtree_in[step.slot] = subtrees.size();
    subtrees.push_back(
        {numbers.move_to(entries), first_entry, children, schedule.root.right.branch, step.slot});
  }
}

RepeatWalk::RepeatWalk(Workspace& workspace, const Kernel& kernel, const SiteClasses& classes,
                       const std::vector<VectorSlot>& slots)
    : workspace_(workspace), kernel_(kernel) {
  const TipTable bits = state_tip_table();
  std::vector<double> tip_sites(tip_codes * site_size);
  for (std::size_t at = 0; at < tip_sites.size(); ++at)
    tip_sites[at] = bits[at / site_size * states + at % states];
  const VectorSlot table{workspace.upload(std::span<const double>(tip_sites), site_size),
                         workspace.allocate<std::int32_t>(tip_codes, rates)};
  const std::int32_t* entries = workspace.upload(std::span(classes.entries));

  for (const SiteClasses::Subtree& subtree : classes.subtrees) {
    std::array sources{table, table};
    std::array counts{tip_codes, tip_codes};
    for (std::size_t side = 0; side < 2 && subtree.children[side] != SiteClasses::no_child; ++side) {
      const SiteClasses::Subtree& child = classes.subtrees[subtree.children[side]];
      sources[side] = slots[child.slot];
      counts[side] = child.count;
    }
    const std::int32_t* own = entries + subtree.first_entry;
    calls_.push_back({{subtree.count, counts[0], counts[1]},
                      subtree.branch,
                      {nullptr, sources[0].vector, sources[0].scale, sources[1].vector, sources[1].scale, own,
                       own + subtree.count, slots[subtree.slot].vector, slots[subtree.slot].scale}});
  }
}

void RepeatWalk::run(const double* matrices) {
  for (KernelCall& call : calls_) {
    call.arrays[0] = matrices + call.branch * rates * states * states;
    workspace_.call(kernel_, call.sizes, call.arrays);
  }
}

}  // namespace ulpgate::phylo
