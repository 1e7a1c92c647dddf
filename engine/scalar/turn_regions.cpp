// A case beside a cut-off is a turn that the search has found, moved by a distance of any order of magnitude.
// Where its call has other sizes or shared inputs, a turn is sought anew, in a way that has worked before.
#include <fmt/format.h>

#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/scalar/turns.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_swept_branches = 64;
constexpr int lines_tried = 3;
// Inputs are compared exactly, so these cases tell < from <=.
constexpr double share_to_the_last_bit = 0.2;
constexpr double most_cases = 768;
constexpr double fewest_steered_cases = 96;
// Each new turn takes some hundred runs.
constexpr double work_for_all_cases = 0x1p18;
constexpr double most_work_of_a_case = 0x1p13;
constexpr std::size_t size_of_steered_case = 8;

struct Findings {
  Terrain terrain;
  std::vector<std::vector<Turn>> turns;
};

class SideOfATurn {
 public:
  SideOfATurn(std::shared_ptr<const Findings> findings, std::size_t branch, bool side)
      : findings_(std::move(findings)),
        operation_(findings_->terrain.operation),
        branch_(branch),
        side_(side),
        scope_(operation_[findings_->turns[branch][0].line.move().array].scope) {}

  Scope scope() const { return scope_; }

  bool contains(Item item) const { return scope_ == Scope::item ? shows(item) : shows(Item(alone(item), 0)); }

  void generate(Random& random, Draft item) const {
    const Call around = alone(item);
    const std::vector<Turn>& turns = findings_->turns[branch_];
    for (int attempt = 0; attempt < lines_tried; ++attempt) {
      std::optional<Turn> turn = turns[random.below(turns.size())];
      if (operation_.has_sized_shapes() ||
          (scope_ == Scope::item && !operation_.inputs_in(Scope::call).empty()))
        turn = turn_like(*turn, around, random);
      if (!turn || !stop_beside(*turn, random)) continue;
      copy_inputs(Item(turn->line.call(), 0), item, scope_);
      return;
    }
    operation_.first_region(scope_)->generate(random, item);
  }

 private:
  void copy_inputs(Item from, Draft to, Scope scope) const {
    for (const ArrayId id : operation_.inputs_in(scope)) std::ranges::copy(from[id], to[id].begin());
  }

  // Shared inputs are drawn before any item, and get an ordinary one.
  Call alone(Item item) const {
    Random random(0);
    const Sizes sizes = operation_.sizes_of_one_item(item.call().sizes);
    Call call =
        scope_ == Scope::item ? blank_call(operation_, sizes) : realistic_item(operation_, sizes, random);
    copy_inputs(item, Draft(call, 0), Scope::call);
    return call;
  }

  bool shows(Item item) const {
    if (!in_domain(operation_, item)) return false;
    const ScalarRuns& runs = *findings_->terrain.runs;
    bool is_beside = false;
    scalar::Sketch sketch;
    sketch.watch = [&](const scalar::Decision& decision) {
      is_beside = is_beside || (decision.holds == side_ && is_near_its_turn(decision) &&
                                runs.code->branch_of(decision) == branch_);
    };
    return runs.attempt(sketch, item, ignore_value) && is_beside;
  }

  std::optional<Turn> turn_like(const Turn& known, Call start, Random& random) const {
    if (work_of(operation_, start.sizes) > most_work_of_a_case) return {};
    const Region& region = operation_.regions[known.region];
    if (start.sizes == known.line.call().sizes && random.chance(0.5)) {
      copy_inputs(Item(known.line.call(), 0), Draft(start, 0), scope_);
    } else {
      (region.scope == scope_ && random.chance(0.5) ? region : *operation_.first_region(scope_))
          .generate(random, Draft(start, 0));
    }
    Line line(findings_->terrain, std::move(start), known.line.move(), random.bits());
    const auto places = line.find_turn(branch_, line.stations(random), random);
    return places ? std::optional(Turn{std::move(line), *places}) : std::nullopt;
  }

  bool stop_beside(Turn& turn, Random& random) const {
    Line& line = turn.line;
    const std::int64_t middle = turn.places.outside;
    const double side = random.sign();
    const bool is_at_zero =
        std::abs(line.number_at(middle)) < smallest_normal(line.element()) && random.chance(0.3);
    const double share =
        random.logarithmic(is_at_zero ? smallest_normal(line.element()) : 16 * epsilon(line.element()), 1);
    const std::int64_t steps = random.pick({0, 0, 1, -1, 2, -2});
    std::vector<std::int64_t> places{middle + steps, turn.places.inside + steps, middle, turn.places.inside};
    if (!random.chance(share_to_the_last_bit))
      places.insert(places.begin(), {line.beside(middle, side, share), line.beside(middle, -side, share)});
    return std::ranges::any_of(
        places, [&](std::int64_t place) { return line.go_to(place) && shows(Item(line.call(), 0)); });
  }

  std::shared_ptr<const Findings> findings_;
  const Operation& operation_;
  std::size_t branch_;
  bool side_;
  Scope scope_;
};

// Regions are known by their names, which a baseline must outlive. So those have no line in them if they can.
std::string region_name(const std::vector<Branch>& branches, std::size_t place, bool side) {
  const Branch& branch = branches[place];
  const auto earlier = std::count_if(branches.begin(), branches.begin() + static_cast<std::ptrdiff_t>(place),
                                     [&](const Branch& other) { return other.text == branch.text; });
  return fmt::format("{}{} is just {}", branch.text, earlier > 0 ? fmt::format(" ({})", earlier + 1) : "",
                     side);
}

void add_regions(const std::shared_ptr<const Findings>& findings, Operation& operation) {
  const double work =
      work_of(operation, operation.sizes_of_one_item(equal_sizes(operation, size_of_steered_case)));
  const bool seeks_anew = operation.has_sized_shapes() || !operation.inputs_in(Scope::call).empty();
  const double cases =
      seeks_anew ? std::clamp(work_for_all_cases / work, fewest_steered_cases, most_cases / 2) : most_cases;
  for (std::size_t branch = 0, swept = 0; branch < findings->turns.size() && swept < most_swept_branches;
       ++branch) {
    if (findings->turns[branch].empty()) continue;
    ++swept;
    for (const bool side : {true, false}) {
      const SideOfATurn maker(findings, branch, side);
      const std::string name = operation.branches[branch].regions[side ? 1 : 0] =
          region_name(operation.branches, branch, side);
      operation.regions.push_back(
          {.name = name,
           .generate = [maker](Random& random, Draft item) { maker.generate(random, item); },
           .contains = [maker](Item item) { return maker.contains(item); },
           .scope = maker.scope(),
           .least_cases =
               static_cast<std::size_t>(maker.scope() == Scope::item ? cases : fewest_steered_cases),
           .only_least_cases = true,
           .optional = true,
           .aims_at_a_derived_value = true,
           .evaluates = true});
    }
  }
}

// A threshold of the code's own says that inputs of that size are meant to come.
Predicate allowing_thresholds(const std::shared_ptr<const Findings>& findings) {
  return [findings](Item item) {
    const Terrain& terrain = findings->terrain;
    if (terrain.operation.allowed(item)) return true;
    bool is_beside = false;
    scalar::Sketch sketch;
    sketch.watch = [&](const scalar::Decision& decision) {
      const bool has_a_constant = decision.relation != scalar::Relation::max &&
                                  decision.relation != scalar::Relation::min && decision.left != 0 &&
                                  decision.right != 0 && decision.is_with_a_constant;
      is_beside = is_beside || (has_a_constant && is_near_its_turn(decision));
    };
    return terrain.may_go(item) && terrain.runs->attempt(sketch, item, ignore_value) && is_beside &&
           sketch.largest <= terrain.largest;
  };
}

}  // namespace

void add_branches(const SharedRuns& runs, const scalar::Terms& terms, Predicate may_go, double largest,
                  Operation& operation) {
  const auto findings = std::make_shared<Findings>(Findings{{runs, operation, std::move(may_go), largest}});
  findings->turns = find_turns(findings->terrain);
  operation.branches = runs->code->branches;
  for (std::size_t branch = 0; branch < findings->turns.size(); ++branch) {
    std::vector<Turn>& turns = findings->turns[branch];
    // A region has one scope, and items give it more cases.
    const auto is_shared = [&](const Turn& turn) {
      return operation[turn.line.move().array].scope == Scope::call;
    };
    if (!std::ranges::all_of(turns, is_shared)) std::erase_if(turns, is_shared);
    explain_turns(findings->terrain, terms, turns, operation.branches[branch]);
  }
  operation.branches_taken = [runs](Item item) {
    std::vector<std::array<bool, 2>> taken(runs->code->branches.size());
    scalar::Sketch sketch;
    sketch.watch = [&](const scalar::Decision& decision) {
      if (const auto branch = runs->code->branch_of(decision)) taken[*branch][decision.holds ? 1 : 0] = true;
    };
    runs->attempt(sketch, item, ignore_value);
    return taken;
  };
  if (!operation.cutoffs.empty()) return;
  add_regions(findings, operation);
  if (largest < HUGE_VAL) operation.allowed = allowing_thresholds(findings);
}

}  // namespace ulpgate
