// Gives the judge values, bounds and plain runs from a reference that can only be called. One run in a wider
// type has the values, and runs whose operations are perturbed have the rest.
// docs/reference/python-references.md has the rules.
#include <ulpgate/cli/support/python_reference.hpp>

#include <cmath>
#include <utility>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/core/long_work.hpp>
#include <ulpgate/engine/formula/specification.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// The numbers of the runs, which ulpgate/_reference/noise.py shares. Run 0 has the values. The plain runs
// follow, then those with larger errors, which find jumps, and then those with the worst order of adding.
constexpr std::size_t first_amplified = 1 + plain_runs;
constexpr std::size_t first_worst_order = first_amplified + 4;
constexpr std::size_t all_runs = first_worst_order + 2;
constexpr std::size_t screening_runs = 2;
constexpr double amplification = 64;

// One value of a sound gradient has been seen at 66 spreads, and the budget is 4 bounds.
constexpr double spreads_in_a_bound = 32;
constexpr double share_of_its_row = 1.0 / 16;
constexpr double spreads_of_a_jump = 8 * amplification;
constexpr double wild_share = 1.0 / 4;
constexpr double largest_floor = 0x1p-24;
constexpr double seconds_for_a_run = 3600;
constexpr std::size_t vector_bytes = 64;
// The plan's purses are for a reference that takes microseconds. The ration thins what they admit.
constexpr double operations_in_a_term = 256;

/// One run's outputs, in the judge's order.
using Values = std::vector<long double>;

/// Calls the reference's worker.
class Caller {
 public:
  Caller(Operation operation, std::unique_ptr<Runner> runner)
      : operation_(std::move(operation)),
        runner_(std::move(runner)),
        place_of_run_(static_cast<std::ptrdiff_t>(operation_.arrays_of(Role::input).size()) - 1) {}

  /// The first `count` runs, or none if the reference raises in one.
  std::vector<Values> runs_on(const Call& given, std::size_t count) const {
    Call call{given.sizes, given.columns};
    call.columns.insert(call.columns.begin() + place_of_run_, Column{{0}});
    if (given.large) {
      Enlargement large{given.large->sizes, given.large->samples};
      large.samples.emplace(large.samples.begin() + place_of_run_);
      call.large = std::make_shared<const Enlargement>(std::move(large));
    }
    std::vector<Values> runs(count);
    for (std::size_t run = 0; run < count; ++run) {
      if (amid_long_work != nullptr) amid_long_work();
      call.columns[static_cast<std::size_t>(place_of_run_)].values[0] = static_cast<double>(run);
      const Outcome outcome = runner_->call(operation_, call, {.brief = true});
      if (outcome.outputs.empty()) return {};
      for (const ArrayId id : operation_.arrays_of(Role::output)) {
        const Column& column = outcome.outputs[0].column(id);
        for (std::size_t i = 0; i < column.values.size(); ++i) runs[run].push_back(column.exact(i));
      }
    }
    return runs;
  }

 private:
  Operation operation_;
  std::unique_ptr<Runner> runner_;
  std::ptrdiff_t place_of_run_;
};

class RunErrors final : public PlainRuns {
 public:
  explicit RunErrors(std::vector<Values> runs) : runs_(std::move(runs)) {}

  std::optional<PlainErrors> errors_of(std::size_t value) override {
    if (runs_.empty()) return {};
    PlainErrors errors;
    for (std::size_t run = 0; run < ulpgate::plain_runs; ++run) {
      errors.of_run[run] = static_cast<double>(runs_[1 + run][value] - runs_[0][value]);
      if (!std::isfinite(errors.of_run[run])) return {};
    }
    return errors;
  }
  double work() const override { return 0; }

 private:
  std::vector<Values> runs_;
};

/// What the runs say of one value.
struct Errors {
  Errors(const std::vector<Values>& runs, std::size_t value) : exact(runs[0][value]) {
    const auto plain = static_cast<long double>(std::min(runs.size(), first_amplified) - 1);
    for (std::size_t run = 1; run < runs.size(); ++run) {
      const long double got = runs[run][value];
      const long double error = got == exact                 ? 0
                                : std::isfinite(got - exact) ? std::abs(got - exact)
                                                             : HUGE_VALL;
      if (run < first_amplified) {
        square += error * error / plain;
      } else {
        long double& largest = run < first_worst_order ? amplified : of_worst_order;
        largest = std::max(largest, error);
      }
    }
  }

  long double exact;
  /// The mean over the plain runs.
  long double square = 0;
  long double amplified = 0;
  long double of_worst_order = 0;
};

class RunReference final : public BoundedReference {
 public:
  RunReference(const Operation& operation, Caller caller)
      : caller_(std::move(caller)),
        outputs_(operation.arrays_of(Role::output)),
        arrays_(operation.arrays),
        unit_(epsilon(operation.arithmetic.compute) / 2),
        floor_(std::min(smallest_normal(operation.arithmetic.compute) / (2 * unit_), largest_floor)) {}

  // Most calls pass by one plain run. The radius only marks their values as not yet refined.
  void screen(const Call& call, std::span<Wanted> wanted) const override {
    write(call, caller_.runs_on(call, call.large ? all_runs : screening_runs), wanted);
    for (Wanted& one : wanted)
      one.radius = one.allowance > 0 && !call.large ? std::numeric_limits<double>::denorm_min() : 0;
  }

  // The values stay as they are, and only their tolerances change.
  void refine(const Call& call, std::span<const std::size_t> values, const std::function<bool(std::size_t)>&,
              std::span<Wanted> wanted) const override {
    if (std::ranges::none_of(values, [&](std::size_t value) { return wanted[value].radius > 0; })) return;
    std::vector<Wanted> refined(wanted.size());
    write(call, caller_.runs_on(call, all_runs), refined);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (std::exchange(wanted[i].radius, 0) > 0) wanted[i].scale = refined[i].scale;
    }
  }

  std::vector<std::vector<Wanted>> other_answers(const Call&, std::size_t,
                                                 std::span<const Wanted>) const override {
    return {};
  }

  std::vector<Wanted> answer_given(const Call&, std::size_t, std::span<const Wanted>,
                                   const Given&) const override {
    return {};
  }

  std::unique_ptr<PlainRuns> plain_runs(const Call& call) const override {
    return std::make_unique<RunErrors>(caller_.runs_on(call, first_amplified));
  }

 private:
  static constexpr Wanted not_judged{.high = std::numeric_limits<double>::quiet_NaN(), .scale = unjudged};

  void write(const Call& call, const std::vector<Values>& runs, std::span<Wanted> wanted) const {
    std::ranges::fill(wanted, not_judged);
    if (runs.empty()) return;
    std::size_t first = 0;
    for (const ArrayId id : outputs_) {
      const ArraySpec& array = arrays_[static_cast<std::size_t>(id)];
      const std::span<const std::size_t> sample = call.sample_of(id);
      const std::size_t length = array.axes.empty() ? 1 : array.extents(call.sizes).back();
      const auto row_of = [&](std::size_t i) { return (sample.empty() ? i : sample[i]) / length; };
      std::vector<Errors> row;
      for (std::size_t i = 0, count = call.judged_values(id, array); i < count; ++i) {
        row.emplace_back(runs, first + row.size());
        if (i + 1 < count && row_of(i + 1) == row_of(i)) continue;
        write_row(array.element, row, wanted.subspan(first, row.size()));
        first += row.size();
        row.clear();
      }
    }
  }

  void write_row(Element element, const std::vector<Errors>& row, std::span<Wanted> wanted) const {
    const auto count = static_cast<long double>(row.size());
    long double typical = 0;
    for (const Errors& one : row) typical += std::isfinite(one.exact) ? one.exact * one.exact / count : 0;
    const auto is_wild = [&](const Errors& one) {
      return !(std::sqrt(one.square) <= wild_share * (std::abs(one.exact) + std::sqrt(typical)) + floor_) ||
             std::isinf(one.square);
    };
    long double of_row = 0;
    for (const Errors& one : row) of_row += is_wild(one) ? 0 : one.square / count;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!is_wild(row[i])) wanted[i] = wanted_of(element, row[i], of_row);
    }
  }

  Wanted wanted_of(Element element, const Errors& errors, long double of_row) const {
    const auto high = static_cast<double>(errors.exact);
    if (std::isinf(high)) return {.high = high, .scale = 1, .has_absolute_scale = true};
    Wanted wanted{.high = high,
                  .low = static_cast<double>(errors.exact - high),
                  .allowance = is_floating(element) ? floor_ + ulp_of(element, high) / 2 : 0.5,
                  .has_absolute_scale = true,
                  .has_either_sign = true};
    if (!is_floating(element)) return errors.square + errors.amplified == 0 ? wanted : not_judged;
    const long double spread =
        std::sqrt(errors.square + share_of_its_row * of_row) + unit_ / 4 * std::abs(errors.exact);
    if (errors.amplified > spreads_of_a_jump * spread + floor_ || std::isinf(errors.of_worst_order))
      return not_judged;
    wanted.scale = static_cast<double>(
        std::max({spreads_in_a_bound * spread, errors.amplified / 2, errors.of_worst_order}));
    return wanted;
  }

  Caller caller_;
  std::vector<ArrayId> outputs_;
  std::vector<ArraySpec> arrays_;
  double unit_;
  double floor_;
};

Caller start_caller(const RunningReference& reference, const BackendSource& kernel, Format format,
                    const Catalog& catalog) {
  Operation called =
      declare_formula({.formula = {"reference", reference.formula, "the reference"}, .format = format});
  BackendSource source{.name = "the reference",
                       .library = reference.library,
                       .bindings = {{.operation = called.key()}},
                       .interpreter = kernel.interpreter,
                       .declaration = called.declaration,
                       .most_workers = 1};
  source.terms.alignment = vector_bytes;
  std::unique_ptr<Runner> runner = open_worker_runner(catalog, source, {.timeout = seconds_for_a_run});
  if (!runner->info().obstacle.empty()) throw InputError("the reference", runner->info().obstacle);
  return {std::move(called), std::move(runner)};
}

}  // namespace

void use_running_reference(const RunningReference& reference, const BackendSource& kernel, Catalog& catalog,
                           Operation& operation) {
  operation.bounded_reference =
      std::make_shared<RunReference>(operation, start_caller(reference, kernel, operation.format, catalog));
  operation.measure.meaning = "bounds from perturbed runs of the reference, beyond half an ulp of the output";
  // These ask the formula how large its values get.
  std::erase_if(operation.regions, [](const Region& region) { return region.evaluates; });
  const auto cost = [terms = reference.cost, specs = operation.sizes](const Sizes& sizes) {
    double total = 0;
    for (const CostTerm& term : terms) {
      double product = term.factor;
      for (const auto& [name, power] : term.powers)
        product *= std::pow(static_cast<double>(sizes.at(index_of(specs, name, &SizeSpec::name))),
                            static_cast<double>(power));
      total += product;
    }
    return total;
  };
  operation.work_of_part = [cost](const Sizes& sizes, const Counts&) { return cost(sizes); };
  operation.work = [cost, arrays = operation.arrays](const Sizes& sizes) {
    double work = cost(sizes) / operations_in_a_term;
    for (const ArraySpec& array : arrays) work += array.values(sizes);
    return work;
  };
}

}  // namespace ulpgate
