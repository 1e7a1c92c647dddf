// Assembles a formula's operation from its signature, tolerance, domain, regions and cut-offs.
#include <ulpgate/engine/formula/specification.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/complex_domain.hpp>
#include <ulpgate/engine/formula/domain.hpp>
#include <ulpgate/engine/formula/ensured_rules.hpp>
#include <ulpgate/engine/formula/given_code.hpp>
#include <ulpgate/engine/formula/limits.hpp>
#include <ulpgate/engine/formula/rank_regions.hpp>
#include <ulpgate/engine/formula/regions.hpp>
#include <ulpgate/engine/formula/tolerance.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t pointwise_cases = 160'000;
constexpr std::size_t array_cases = 24'000;
// The work that goes with them ends the sweep first, and the calls for each small size would use up the
// usual.
constexpr std::size_t matrix_cases = 72'000;
// The engine counts work in terms of MPFR arithmetic, which is this many times slower than the fast level.
constexpr double fast_operations_a_term = 6;
// The reference bounds its own error, and so seldom needs more than doubles.
constexpr double reference_speed = 4;
// A sweep has thousands of short calls, and each crash starts a process.
constexpr int most_crashes = 250;
constexpr double least_plotted = 1e-10;
constexpr double most_plotted = 1e10;

// Comments and spacing are left out, so that a baseline outlives a change to them.
std::string digest_of(std::string_view text) {
  std::string kept;
  bool in_comment = false;
  for (const char letter : text) {
    in_comment = letter == '#' || (in_comment && letter != '\n');
    if (!in_comment && letter > ' ' && letter != ';') kept += letter;
  }
  return fmt::format("{:016x}", mix(0, kept));
}

// A number is plotted as it is, and an array by its largest magnitude.
void add_quantities(const derived::Signature& signature, Operation& operation) {
  for (std::size_t i = 0; i < signature.formula.components().size(); ++i) {
    const ArrayId id{signature.formula.components()[i]};
    const std::size_t part = signature.part_of(i);
    if (signature.is_pointwise() || signature.declared(signature.formula.components()[i]).axes.empty()) {
      operation.quantities.push_back({signature.component_name(i),
                                      [id, part](Item item) { return item[id].empty() ? 0 : item[id][part]; },
                                      least_plotted, most_plotted});
    } else if (part == 0 && signature.inputs[i].scope == Scope::item) {
      const auto largest = [id](Item item) {
        double size = 0;
        for (const double value : item[id])
          size = std::isfinite(value) ? std::max(size, std::abs(value)) : size;
        return size;
      };
      operation.quantities.push_back(
          {"largest |" + signature.inputs[i].name + "|", largest, least_plotted, most_plotted});
    }
  }
}

void set_domain(const derived::SharedDomain& domain, Operation& operation) {
  const derived::Signature& signature = domain->signature;
  operation.domain.meaning = "finite inputs that meet the formula's requirements";
  if (!signature.is_pointwise())
    operation.domain.meaning +=
        "; magnitudes below 2^-30 and above 2^15 are swept as far as they leave room for any order of adding";
  if (std::ranges::any_of(signature.formula.arrays(), &formula::Array::distinct)) {
    operation.sizes_fit = [domain, fit = operation.sizes_fit](const Sizes& sizes) {
      return fit(sizes) && domain->has_enough_values(sizes);
    };
  }
  operation.domain_size = domain->size(operation);
  operation.domain.contains = [domain](Item item) { return domain->contains(item); };
  operation.domain.repair = [domain](Draft item) { domain->repair(item, Scope::item); };
  // The user's own inputs may lie outside, but no search may go there.
  if (!signature.is_pointwise())
    operation.allowed = [domain](Item item) { return domain->may_be_tried(item); };
  if (!signature.is_pointwise() || !signature.has_complex_input() ||
      signature.formula.measure() == formula::Measure::ulps)
    return;
  operation.domain.meaning +=
      "; a complex value is swept if it is 0, or normal and within a quarter of the range";
  operation.allowed = [domain](Item item) {
    return derived::leaves_room_for_complex_steps(domain->signature, item);
  };
}

void add_usual_regions(const derived::SharedDomain& domain, Operation& operation) {
  if (domain->signature.is_pointwise()) {
    derived::add_point_regions(domain, operation);
  } else {
    derived::add_array_regions(domain, operation);
    derived::add_far_regions(domain, operation);
    derived::add_comparison_regions(domain, operation);
    derived::add_rank_region(domain, operation);
  }
  derived::add_code_regions(domain, operation);
}

void add_regions_of_values(const derived::SharedDomain& domain, Operation& operation) {
  add_usual_regions(domain, operation);
  derived::add_typical_regions(domain, operation);
}

derived::SharedDomain domain_for(const Specification& specification, Operation& operation, bool by_item) {
  derived::Signature signature(specification, operation, by_item);
  if (signature.formula.has_given_outputs())
    signature.runs = derived::given_runs(specification, signature, operation);
  return std::make_shared<const derived::FormulaDomain>(specification, std::move(signature));
}

// All but what a reference in code gives.
void declare_by_text(const Specification& specification, const derived::SharedDomain& domain,
                     Operation& operation) {
  const derived::Signature& signature = domain->signature;
  operation.formula = specification.formula.text;
  operation.declaration = to_message(specification);
  std::string stated = operation.formula;
  for (const std::string& statement :
       derived::as_statements({specification.compute, specification.operands, specification.accumulate}))
    stated += "\n" + statement;
  operation.digest = digest_of(stated);
  // A built-in formula, whose name has a family, cannot be edited.
  operation.takes_requirements = operation.name == operation.family();
  operation.reference_speed = reference_speed;
  operation.most_crashes = most_crashes;
  operation.cases = signature.is_pointwise() && !operation.has_sized_shapes() ? pointwise_cases : array_cases;
  if (std::ranges::any_of(signature.formula.arrays(), derived::is_structured)) operation.cases = matrix_cases;
  operation.work = [domain, shapes = operation](const Sizes& sizes) {
    return values_in(shapes, sizes) +
           domain->signature.formula.work(domain->signature.formula_sizes(sizes)) / fast_operations_a_term;
  };
  operation.work_of_part = [domain](const Sizes& sizes, const Counts& counts) {
    const derived::Signature& own = domain->signature;
    // A formula with no size knows nothing of items.
    if (own.size_places.empty()) return static_cast<double>(sizes[0]) * own.formula.work({});
    Counts in_its_order(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) in_its_order[own.output_places[i]] = counts[i];
    return own.formula.work(own.formula_sizes(sizes), in_its_order);
  };
  operation.flops = [domain](const Sizes& sizes) {
    const derived::Signature& own = domain->signature;
    return own.size_places.empty() ? static_cast<double>(sizes[0]) * own.formula.flops({})
                                   : own.formula.flops(own.formula_sizes(sizes));
  };
  const bool is_pointwise_text = signature.is_pointwise() && !signature.runs;
  const std::vector<screen::Limit> limits =
      signature.runs ? std::vector<screen::Limit>() : derived::limits_of(specification, *domain, operation);
  derived::set_tolerance(specification, signature, limits, operation);
  derived::add_ensured_rules(specification, signature, operation);
  set_domain(domain, operation);
  add_quantities(signature, operation);
  if (is_pointwise_text)
    operation.input_space =
        std::make_shared<InputSpace>(derived::input_space_of(*domain, specification, limits, operation));
  derived::add_regions_within_conditions(domain, operation, add_regions_of_values);
  derived::fill_wide_integers(domain, operation);
  if (is_pointwise_text) derived::add_cutoffs(domain, operation);

  const std::size_t plain_regions = operation.regions.size();
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    operation.admit(ArrayId{i}, domain->special_values(i));
    if (signature.is_pointwise()) operation.special_inputs.push_back(ArrayId{i});
  }
  // The formula may leave every result undefined there.
  for (Region& region : std::span(operation.regions).subspan(plain_regions)) region.optional = true;
  check_declaration(operation);
}

// Empty if a reference in code turns out to need whole calls.
std::optional<Operation> declared(const Specification& specification, bool by_item) {
  Operation operation(specification.formula.name, specification.format);
  const derived::SharedDomain domain = domain_for(specification, operation, by_item);
  declare_by_text(specification, domain, operation);
  if (!domain->signature.runs) return operation;
  const auto needs_whole_calls = [&] {
    return domain->signature.formula.item_size() &&
           !derived::treats_items_alone(specification, domain->signature, operation);
  };
  if (needs_whole_calls()) return {};
  derived::use_given_code(specification, domain, operation);
  // Its items may affect each other only beyond a cut-off.
  if (needs_whole_calls()) return {};
  return operation;
}

}  // namespace

Operation declare_formula(const Specification& specification) {
  std::optional<Operation> operation = declared(specification, true);
  return std::move(operation ? *operation : operation.emplace(declared(specification, false).value()));
}

Operation declare_formula_again(const std::string& declaration) {
  return declare_formula(from_message<Specification>(declaration));
}

}  // namespace ulpgate
