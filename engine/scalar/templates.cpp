// Completes a C++ declaration from its templated reference. Whatever the declaration states is left as it is.
#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/judge/oracle.hpp>
#include <ulpgate/engine/judge/wanted_value.hpp>
#include <ulpgate/engine/scalar/tracked_reference.hpp>
#include <ulpgate/engine/scalar/turns.hpp>

namespace ulpgate {
namespace {

constexpr std::array symbols{"<", "<=", ">", ">=", "==", "!=", "fmax", "fmin"};

class TemplateCode final : public ScalarCode {
 public:
  TemplateCode(TrackedTemplate reference, const Operation& operation) : reference_(std::move(reference)) {
    name = "of " + operation.key();
    for (const ArrayId id : operation.measured_outputs()) outputs_.push_back(operation[id]);
  }

  std::string run(scalar::Metered& machine, Item item, const Visitor& visit) const override {
    std::size_t count = 0;
    for (const ArraySpec& output : outputs_) count += output.seen_length(item.call().sizes);
    std::vector<scalar::Real> values(count, scalar::Real(0));
    scalar::machine = &machine;
    try {
      if (!reference_(item, values)) sets_its_tolerance = true;
    } catch (const scalar::Stopped&) {
      return "";
    }
    for (const scalar::Real& value : values) visit(value);
    return "";
  }

  void meet(const scalar::Decision& decision) override {
    const std::string_view file = decision.site.file != nullptr ? decision.site.file : "";
    const auto lies_in = [&](std::string_view library) {
      return file.find(library) != std::string_view::npos;
    };
    if (file.empty() || lies_in("/c++/") || lies_in("/boost/") || lies_in("ulpgate/engine/declare/") ||
        branch_of(decision))
      return;
    known_.push_back(decision);
    const std::string place =
        fmt::format("{}:{}", std::filesystem::path(file).filename().string(), decision.site.at);
    branches.push_back({place, fmt::format("the {} of line {}", symbols[static_cast<int>(decision.relation)],
                                           decision.site.at)});
  }

  std::optional<std::size_t> branch_of(const scalar::Decision& decision) const override {
    for (std::size_t i = 0; i < known_.size(); ++i) {
      const scalar::Site& site = known_[i].site;
      if (site.file == decision.site.file && site.at == decision.site.at &&
          known_[i].relation == decision.relation)
        return i;
    }
    return {};
  }

  mutable std::atomic<bool> sets_its_tolerance = false;

 private:
  TrackedTemplate reference_;
  std::vector<ArraySpec> outputs_;
  std::vector<scalar::Decision> known_;
};

bool is_pointwise(const Operation& operation) {
  return operation.has_item_results() &&
         std::ranges::all_of(operation.arrays_of(Role::input),
                             [&](ArrayId id) { return operation[id].item_axes().empty(); });
}

void add_usual_regions(Scope scope, Operation& operation) {
  const std::vector<ArrayId> inputs = operation.inputs_in(scope);
  if (operation.first_region(scope) != nullptr || inputs.empty()) return;
  if (!is_pointwise(operation)) return operation.pattern_regions(inputs);
  operation.regions.push_back({.name = scope == Scope::call ? "numbers: Gaussian" : "Gaussian",
                               .generate =
                                   [inputs](Random& random, Draft item) {
                                     for (const ArrayId id : inputs) random.fill_gaussian(item[id], 1);
                                   },
                               .contains = [](Item) { return true; },
                               .scope = scope,
                               .rounds_at_random = true});
  const std::size_t realistic = operation.regions.size();
  for (const ArrayId id : inputs) {
    const NumberType& type = type_of(operation[id].element);
    const std::string lead = operation[id].name + ": ";
    operation.logarithmic_region(lead + "moderate", id, 0x1p-10, 0x1p10);
    operation.logarithmic_region(lead + "wide", id, 0x1p-64, std::min(0x1p64, type.largest));
    if (type.floating) operation.bit_pattern_region(lead + "any size", id, -type.largest, type.largest);
    operation.special_values_region(lead + "special values", id);
  }
  // The domain may have no room for one.
  for (Region& region : std::span(operation.regions).subspan(realistic)) region.optional = true;
}

bool states_its_tolerance(const Operation& operation) {
  const Budget& budget = operation.budget;
  return !operation.measure.is_default || operation.measure.complex || !budget.is_default ||
         budget.per_item != 0 || budget.of.target_type() != at_most(1).of.target_type() ||
         operation.sums_items() || operation.decode || !is_floating(working_element(operation.format));
}

// Only Boost's numbers can show that a reference has taken a step in double. One that has is left to them.
bool is_beyond_doubt(const Operation& operation) {
  constexpr std::size_t draws_in_a_region = 24;
  for (const Region& region : operation.regions) {
    for (std::size_t draw = 0; draw < draws_in_a_region; ++draw) {
      Random random(0, draw);
      const Call call =
          realistic_item(operation, operation.sizes_of_one_item(equal_sizes(operation, 3)), random, &region);
      if (!is_allowed(operation, Item(call, 0))) continue;
      Oracle oracle(operation, call);
      oracle.confirm_all(Depth::next);
      if (!oracle.settled(0)) return false;
    }
  }
  return true;
}

void complete(const TrackedTemplate& reference, Operation& operation) {
  for (const Scope scope : {Scope::item, Scope::call}) add_usual_regions(scope, operation);
  check_declaration(operation);
  const auto code = std::make_shared<TemplateCode>(reference, operation);
  const auto runs = std::make_shared<const ScalarRuns>(code, operation);
  const Element compute = working_element(operation.format) == Element::f64 ? Element::f64 : Element::f32;
  const scalar::Terms terms = terms_for(compute, false);
  // A worker sweeps nothing.
  if (operation.cutoffs.empty() && std::getenv(worker_variable) == nullptr)
    add_branches(runs, terms, operation.allowed, HUGE_VAL, operation);
  if (states_its_tolerance(operation)) return;
  Operation derived = operation;
  set_work(*runs, derived);
  if (code->sets_its_tolerance || !is_beyond_doubt(operation)) return;
  judge_by(runs, {terms, default_floor(compute), wants_nan(operation), is_pointwise(operation)}, derived);
  derived.arithmetic = {
      .compute = compute, .name = std::string(name_of(compute)), .has_bound = true, .is_tested = true};
  derived.measure = {
      fmt::format("bounds on the error of the reference as written, computed in {}, beyond half an ulp of "
                  "the output and a floor of {:.3g}",
                  name_of(compute), default_floor(compute)),
      [](Format, std::span<Wanted>) {}};
  derived.measure.is_derived = true;
  derived.budget = at_most(default_budget);
  operation = std::move(derived);
}

}  // namespace

std::function<void(Operation&)> completion_from(TrackedTemplate reference) {
  return [reference = std::move(reference)](Operation& operation) {
    blaming_declaration(operation.key(), [&] { complete(reference, operation); });
  };
}

}  // namespace ulpgate
