// Names a looser arithmetic only once the kernel has passed under it, and only if that explains its errors.
#include <ulpgate/engine/formula/advice.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/search/series_search.hpp>
#include <ulpgate/engine/support/stop.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

using formula::grid_named;
using formula::Precision;

// No arithmetic is advised under which results could be off by more than this part, and pass.
constexpr double plainly_wrong = 1.0 / 32;
// Nor one that would make errors so many times those of the kernel, which then does something else.
constexpr double least_noise = 1.0 / 6;

// Changes that real kernels make, from the tightest on.
std::vector<Precision> looser_than(const Precision& now, const derived::Signature& signature,
                                   Element format) {
  std::vector<Precision> changes;
  const std::string own(name_of(format));
  if (signature.formula.has_matrix_product() && !now.operands.empty()) {
    double unit = grid_named(now.operands).unit;
    for (const std::size_t input : signature.formula.operand_inputs())
      unit = std::max(unit, epsilon(signature.inputs[input].element) / 2);
    const auto offer = [&](const char* accumulate, Element operands) {
      if (unit >= epsilon(operands) / 2 && now.accumulate < accumulate)
        changes.push_back({.accumulate = accumulate});
    };
    offer("tensor", Element::f16);
    offer("tensor-fp8", Element::e4m3);
    offer("tensor-fp8-fast", Element::e4m3);
    for (const char* operands : {"tf32", "f16", "bf16"}) {
      if (format == Element::f32 && grid_named(operands).unit > grid_named(now.operands).unit)
        changes.push_back({.operands = operands});
    }
  }
  if (size_of(format) != 2 || !is_floating(format)) return changes;
  const bool may_accumulate = signature.formula.has_sum() && now.accumulate != own;
  if (now.compute != own) changes.push_back({.compute = own});
  if (may_accumulate) changes.push_back({.accumulate = own});
  if (may_accumulate && now.compute != own) changes.push_back({.compute = own, .accumulate = own});
  return changes;
}

Operation with_change(const Operation& operation, const Precision& change) {
  auto specification = from_message<Specification>(operation.declaration);
  derived::take_stated_words(specification, change);
  Operation looser = declare_formula(specification);
  looser.allowed = [own = looser.allowed, configured = operation.configured](Item item) {
    return own(item) && configured(item);
  };
  const auto choices = [](auto& of) {
    return std::tie(of.configured, of.narrowed, of.configured_budgets, of.most_shapes, of.declaration);
  };
  choices(looser) = choices(operation);
  return looser;
}

// They are noisier than the output's own rounding, which has a figure of 1. A narrow mean shows only where
// it is not near zero.
bool has_narrow_steps(const Operation& stated, Runner& runner) {
  constexpr double noise_of_narrow_steps = 1.25;
  MemoryQuota memory(most_call_memory);
  const SeriesSearch search(stated, runner, memory);
  const Sweep sweep(stated, 1);
  const auto shows_in = [&](std::optional<std::uint32_t> region) {
    return region &&
           search.fresh_round({*region, equal_sizes(stated, size_to_inspect)}, 0).figure(fault_kind::noise) >=
               noise_of_narrow_steps;
  };
  return shows_in(sweep.realistic_region()) || shows_in(sweep.find_region("positive"));
}

// At the sizes of the findings, the arithmetic must account for the errors, and must still be sharp.
bool accounts_for(const Operation& stated, const Operation& looser, const Precision& change,
                  bool is_elementwise, const Result& result, Runner& runner) {
  std::set<Sizes> shapes;
  for (const Finding& finding : result.findings)
    shapes.insert(parse_case(looser, finding.saved, "a finding's case").whole_sizes());
  // A narrow step shows in the shortest calls, as a narrow sum does not.
  const auto is_short = [](const Sizes& sizes) { return std::ranges::max(sizes) <= last_small_size; };
  const bool has_short_call = std::ranges::any_of(shapes, is_short);
  if (!change.compute.empty() && !has_short_call) return false;
  // Such findings shrink to one value, and a slope from so few values is mostly chance.
  if (is_elementwise) shapes = {equal_sizes(stated, size_to_inspect)};
  MemoryQuota memory(most_call_memory);
  const SeriesSearch search(looser, runner, memory);
  const std::uint32_t realistic = Sweep(looser, 1).realistic_region();
  // Rounding to nearest tilts the results by no more than one constant does. More is a fault, which it would
  // hide.
  const bool truncates =
      (!change.operands.empty() && has_short_call) || change.accumulate.starts_with("tensor");
  const auto is_sharp = [&](const RoundingScore& score) {
    const bool is_tilted = std::abs(score.slope) > epsilon(looser.format) / 4 && score.explained > 1.0 / 3;
    return score.values > 0 && score.allowed_slope <= plainly_wrong && (truncates || !is_tilted);
  };
  double noise = 0;
  for (const Sizes& sizes : shapes) {
    const Round round = search.fresh_round({realistic, sizes}, 0);
    if (round.scores.empty() || !std::ranges::all_of(round.scores, is_sharp)) return false;
    noise = std::max(noise, round.figure(fault_kind::noise));
  }
  return noise >= least_noise && (change.compute.empty() || has_narrow_steps(stated, runner));
}

bool passes_under(const Operation& stated, const Precision& change, bool is_elementwise, const Result& result,
                  Runner& runner, VerifyOptions options) {
  const Operation looser = with_change(stated, change);
  Runners runners;
  runners.push_back(
      open_relay(runner, [&](const Operation& operation, const Call& call, const CallOptions& how) {
        return runner.call(operation, call, how);
      }));
  const auto passes = [&](const Finding& finding) {
    Run replayed;
    replay_case(looser, finding.saved, "a finding's case", runners, replayed);
    return replayed.report.results.at(0).findings.empty();
  };
  options.mode = Mode::first_fault;
  return std::ranges::all_of(result.findings, passes) &&
         accounts_for(stated, looser, change, is_elementwise, result, runner) &&
         verify({&looser}, runners, options).verdict == Status::pass;
}

bool is_of_arithmetic(const Finding& finding) {
  return (is_of_rounding(finding.kind) || finding.kind == fault_kind::accuracy ||
          finding.kind == fault_kind::not_finite || finding.kind == fault_kind::sign) &&
         finding.recurrence == Recurrence::repeats && !finding.saved.operation.empty() &&
         finding.waiver.empty();
}

}  // namespace

void advise_on_arithmetic(const Operation& operation, const Runners& runners, VerifyOptions options,
                          Report& report) {
  if (operation.formula.empty() || operation.measure.in_last_place || options.shards > 1) return;
  options.progress = {};
  for (const Result& result : report.results) {
    if (!is_result_of(result, operation) || result.status != Status::fail ||
        result.realistic_region.empty() || !std::ranges::all_of(result.findings, is_of_arithmetic))
      continue;
    const auto specification = from_message<Specification>(operation.declaration);
    Operation scratch(operation.name, operation.format);
    const derived::Signature signature(specification, scratch);
    Runner& runner = **std::ranges::find_if(
        runners, [&](const auto& one) { return one->name() == result.backend && one->offers(operation); });
    for (const Precision& change : looser_than(derived::precision_of(specification, signature), signature,
                                               working_element(operation.format))) {
      if (must_stop() ||
          !passes_under(operation, change, signature.formula.elementwise(), result, runner, options))
        continue;
      report.notes.push_back(fmt::format("{} passes with {}; state that if the kernel means to compute so",
                                         title_of(result),
                                         fmt::join(derived::as_statements(change), " and ")));
      break;
    }
  }
}

}  // namespace ulpgate
