// The cut-offs of a formula with axes. What it compares may be derived from a whole row, as a squared
// distance is. So a case scales or shifts ordinary inputs until one such comparison turns, and stops at a
// chosen distance from there, on either side.
#include <algorithm>
#include <cmath>

#include <ulpgate/engine/formula/regions.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/reference/formula/inspection.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t most_comparisons = 12;
// Each case takes some 40 evaluations of one value, so a costly formula gets fewer.
constexpr double work_for_all_cases = 0x1p18;
constexpr double fewest_cases = 32;
constexpr double most_cases = 768;
constexpr std::size_t usual_size = 8;
constexpr int lines_tried = 4;
constexpr double farthest_distance = 0x1p-4;
// Inputs are compared exactly, so these cases tell < from <=.
constexpr double share_to_the_last_bit = 0.25;

bool is_near(const formula::Compared& sides) {
  return std::abs(sides.margin) <= farthest_distance * std::max(4 * std::abs(sides.left + sides.right), 1.0);
}

// Shared arrays are drawn even for a call of no items.
bool has_an_item(const Signature& signature, Item item) {
  return !signature.has_items || item.call().count() > 0;
}

/// The inputs that one number moves an item along, and one comparison's margin on the way.
class Line {
 public:
  Line(const FormulaDomain& domain, const formula::Comparison& comparison, std::vector<std::size_t> inputs,
       Random& random, Draft item)
      : domain_(domain),
        comparison_(comparison),
        item_(item),
        ranges_(domain.ranges(item.call())),
        moved_(std::move(inputs)),
        shifts_(random.chance(0.3)),
        sign_(random.sign()),
        place_(random.uniform(0, 1)) {
    if (shifts_ || random.chance(0.3)) moved_ = {moved_[random.below(moved_.size())]};
    for (const std::size_t i : moved_) start_.emplace_back(item[ArrayId{i}].begin(), item[ArrayId{i}].end());
    turn_ = random.bits();
  }

  void move_to(double amount) const {
    for (std::size_t i = 0; i < moved_.size(); ++i) {
      std::ranges::transform(start_[i], item_[ArrayId{moved_[i]}].begin(), [&](double value) {
        return ranges_[moved_[i]].nearest_to(shifts_ ? value + sign_ * amount : value * sign_ * amount);
      });
    }
    domain_.repair(item_, domain_.signature.inputs[moved_[0]].scope);
  }

  /// NaN where the comparison is not made.
  double margin_at(double amount) const {
    move_to(amount);
    const Signature& signature = domain_.signature;
    const std::vector<formula::Compared> all =
        formula::compared_for(signature.formula, comparison_, signature.view_sizes(item_.call()),
                              signature.view_inputs(item_), place_);
    return all.empty() ? NAN : all[turn_ % all.size()].margin;
  }

 private:
  const FormulaDomain& domain_;
  const formula::Comparison& comparison_;
  Draft item_;
  std::vector<Range> ranges_;
  std::vector<std::size_t> moved_;
  std::vector<std::vector<double>> start_;
  bool shifts_;
  double sign_;
  /// Which value of the outputs is followed, and which of the times that it makes the comparison.
  double place_;
  std::uint64_t turn_ = 0;
};

// Two amounts, of which the first gives the margin's sign at 1 and the second does not.
std::optional<std::pair<double, double>> find_bracket(const Line& line, double margin_at_one,
                                                      Element compute) {
  const int most_octaves = std::ilogb(type_of(compute).largest);
  for (int inner = 0, outer = 1; inner < most_octaves;
       inner = outer, outer = std::min(2 * outer, most_octaves)) {
    for (const int direction : {1, -1}) {
      const double margin = line.margin_at(std::ldexp(1.0, direction * outer));
      if (margin_at_one < 0 ? margin >= 0 : margin <= 0)
        return std::pair(std::ldexp(1.0, direction * inner), std::ldexp(1.0, direction * outer));
    }
  }
  return {};
}

// Leaves the item beside the turn. Returns false if the line has none.
bool stop_beside_turn(const Line& line, Element compute, Random& random) {
  const double margin_at_one = line.margin_at(1);
  if (margin_at_one == 0 || std::isnan(margin_at_one)) return false;
  const auto bracket = find_bracket(line, margin_at_one, compute);
  if (!bracket) return false;
  const bool to_the_last_bit = random.chance(share_to_the_last_bit);
  const double distance =
      to_the_last_bit ? epsilon(compute) / 4 : random.logarithmic(epsilon(compute), farthest_distance);
  const auto keeps_sign = [&](double amount) {
    const double margin = line.margin_at(amount);
    return margin != 0 && (margin < 0) == (margin_at_one < 0);
  };
  const auto middle_of = [distance](double a, double b) {
    if (std::abs(b / a - 1) <= distance / 4) return a;
    return std::abs(std::log2(b / a)) > 1 ? std::sqrt(a) * std::sqrt(b) : a + (b - a) / 2;
  };
  const auto [before, after] = bisect(bracket->first, bracket->second, keeps_sign, middle_of);
  line.move_to(to_the_last_bit ? random.pick({before, after, after})
                               : after * (1 + random.sign() * distance));
  return true;
}

}  // namespace

void add_comparison_regions(const SharedDomain& domain, Operation& operation) {
  const Signature& signature = domain->signature;
  std::vector<formula::Comparison> comparisons = formula::comparisons_of(signature.formula);
  comparisons.resize(std::min(comparisons.size(), most_comparisons));
  for (const formula::Comparison& comparison : comparisons) {
    const Scope scope = signature.scope_of(comparison.inputs);
    std::vector<std::size_t> inputs = comparison.inputs;
    std::erase_if(inputs, [&](std::size_t i) { return signature.inputs[i].scope != scope; });
    const std::string name = "where " + comparison.text + " turns";
    if (std::ranges::count(operation.regions, name, &Region::name) > 0) continue;

    const auto generate = [=, realistic = operation.first_region(scope)->generate](Random& random,
                                                                                   Draft item) {
      realistic(random, item);
      for (int attempt = 0; attempt < lines_tried && has_an_item(domain->signature, item); ++attempt) {
        if (stop_beside_turn(Line(*domain, comparison, inputs, random, item), domain->signature.compute,
                             random))
          return;
        realistic(random, item);
      }
    };
    const auto contains = [=](Item item) {
      return has_an_item(domain->signature, item) &&
             formula::is_ever_compared(domain->signature.formula, comparison,
                                       domain->signature.view_sizes(item.call()),
                                       domain->signature.view_inputs(item), is_near);
    };
    const Sizes sizes = operation.sizes_of_one_item(equal_sizes(operation, usual_size));
    const double cases = std::clamp(work_for_all_cases / work_of(operation, sizes), fewest_cases, most_cases);
    operation.regions.push_back(
        {.name = name,
         .generate = generate,
         .contains = contains,
         .scope = scope,
         .least_cases = static_cast<std::size_t>(scope == Scope::item ? cases : fewest_cases),
         .only_least_cases = true,
         .optional = true,
         .aims_at_a_derived_value = true,
         .evaluates = true});
  }
}

}  // namespace ulpgate::derived
