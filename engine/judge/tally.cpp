// Adds one trial's cases, scores and faults to its regions, outputs and findings.
#include <ulpgate/engine/judge/tally.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/plan.hpp>
#include <ulpgate/reports/record/call_set.hpp>

namespace ulpgate {
namespace {

// One wild sample must not overflow a pool's sum.
constexpr double largest_sample = 1e3;

std::string describe_contract(const Operation& operation, const BackendInfo& info) {
  std::vector<std::string> terms = contract_phrases(operation, info.contract);
  std::ranges::copy(operation.arithmetic.statements, std::back_inserter(terms));
  if (info.loading_changed_floating_point_state)
    terms.insert(terms.begin(), "loading it turns on flush-to-zero, as -ffast-math does");
  return fmt::format("{}", fmt::join(terms, ", "));
}

// Zero is right for what lies under a derived tolerance's floor. But if all its realistic values do, nothing
// is tested.
bool has_normal_value(const Operation& operation, std::span<const Wanted> values) {
  return std::ranges::any_of(values, [&](const Wanted& wanted) {
    return wanted.scale != unjudged && std::abs(wanted.high) > smallest_normal(operation.format);
  });
}

// The one region that a result's items come from, if there is one.
std::optional<std::uint32_t> sole_region(const Operation& operation, const Batch& batch, std::size_t result) {
  if (batch.regions.empty()) return {};
  if (!operation.sums_items()) return batch.region_of(result);
  const bool pure = std::ranges::count(batch.regions, batch.regions[0]) == std::ssize(batch.regions);
  return pure ? std::optional(batch.regions[0]) : std::nullopt;
}

void tally_scores(const Sweep& sweep, std::size_t call, const Batch& batch, const Trial& trial,
                  Result& result) {
  if (batch.regions.empty()) return;
  Result worst{.worst_call = call};
  for (std::size_t i = 0; i < trial.scores().size(); ++i) {
    const Score& score = trial.scores()[i];
    if (!score.judged || (i >= batch.regions.size() && trial.is_repeat(i))) continue;
    if (worst.cases++ == 0 || is_worse(score.error, score.budget, worst.worst_error, worst.budget)) {
      std::tie(worst.worst_error, worst.budget, worst.worst_item, worst.worst_value) =
          std::tie(score.error, score.budget, i, score.value);
    }
    // An overflow just short of the format's end has a finite error.
    if (std::isinf(score.error) ||
        (score.fails() && !score.is_of_a_rule && !std::isfinite(trial.got(i, score)))) {
      result.finite_worst.other_cases += trial.is_repeat(i) ? 0 : 1;
    } else {
      keep_worse(result.finite_worst.error, result.finite_worst.budget, score.error, score.budget);
    }
    for (const auto region : {sole_region(sweep.operation(), batch, i), batch.shared_region}) {
      if (!region) continue;
      RegionResult& held = result.regions[*region];
      keep_worse(held.worst_error, held.budget, score.error, score.budget);
    }
  }
  if (worst.cases == 0) return;
  // A screen's answer that had to be corrected was confirmed then, and would only be contradicted again.
  worst.worst_confirmed = trial.oracle().is_confirmed(worst.worst_item, worst.worst_value);
  keep_worst_case(result, worst);
}

// False if no result of the call was held to a tolerance that zeros would not meet.
bool reaches_its_sizes(const Trial& trial) {
  for (std::size_t i = 0; i < trial.scores().size(); ++i) {
    if (trial.scores()[i].judged && trial.zeros(i) != Scorer::Zeros::pass) return true;
  }
  return !trial.faults().empty();
}

void tally_cases(const Operation& operation, const Batch& batch, const Trial& trial, Result& result) {
  const bool is_map = operation.has_item_results();
  Scorer::Zeros zeros = Scorer::Zeros::are_right;
  for (std::size_t i = 0; i < batch.regions.size() && !trial.scores().empty(); ++i) {
    if (!trial.scores()[is_map ? i : 0].judged) continue;
    if (is_map || i == 0) zeros = trial.zeros(i);
    ++result.cases;
    for (const auto index : {std::optional(batch.regions[i]), batch.shared_region}) {
      if (!index) continue;
      RegionResult& region = result.regions[*index];
      ++region.cases;
      const bool is_under_floor = zeros == Scorer::Zeros::are_right && operation.measure.is_derived &&
                                  (is_map || i == 0) && region.name == result.realistic_region &&
                                  has_normal_value(operation, trial.oracle().wanted(i));
      region.nonzero_cases += zeros != Scorer::Zeros::are_right || is_under_floor ? 1 : 0;
      region.blunt_cases += zeros == Scorer::Zeros::pass || is_under_floor ? 1 : 0;
    }
  }
  if (reaches_its_sizes(trial)) tally_reach(operation, batch.call, result);
  for (const std::size_t left_out : trial.counts().left_out) {
    ++result.left_out;
    for (const auto region : {sole_region(operation, batch, left_out), batch.shared_region}) {
      if (region) result.regions[*region].coverage = Coverage::excluded;
    }
  }
}

void tally_outputs(const Trial& trial, Result& result) {
  const std::vector<ResultPart>& parts = trial.oracle().parts();
  for (std::size_t i = 0; i < trial.scores().size(); ++i) {
    if (!trial.scores()[i].judged || trial.is_repeat(i)) continue;
    for (std::size_t part = 0; part < result.outputs.size(); ++part) {
      result.outputs[part].values += parts[part].size;
      result.outputs[part].judged += std::ranges::count_if(
          trial.oracle().wanted(i).subspan(parts[part].first, parts[part].size),
          [](const Wanted& wanted) { return wanted.scale != unjudged && std::isfinite(wanted.scale); });
    }
  }
}

// Each value is measured once, into its own region's part of this call.
void tally_ulps(const Operation& operation, const Batch& batch, const Trial& trial, Result& result) {
  for (const ResultPart& part : trial.oracle().parts()) {
    std::map<std::optional<std::uint32_t>, UlpErrors> by_region;
    for (std::size_t i = 0; i < trial.scores().size(); ++i) {
      if (const Score& score = trial.scores()[i];
          score.judged && !score.has_other_answer && !trial.is_repeat(i))
        trial.measure_ulps(i, part, by_region[sole_region(operation, batch, i)]);
    }
    const std::string& output = operation[part.array].name;
    for (const auto& [own_region, errors] : by_region) {
      if (errors.values + errors.not_finite == 0) continue;
      errors_of(result.errors, output).add(errors);
      for (const auto region : {own_region, batch.shared_region}) {
        if (region) errors_of(result.regions[*region].errors, output).add(errors);
      }
    }
  }
}

void tally_faults(const Sweep& sweep, std::size_t call, const Batch& batch, const Trial& trial,
                  Result& result) {
  std::set<std::pair<std::string_view, std::size_t>> failed_cases;
  const bool is_found = !batch.regions.empty() && sweep.regions()[batch.regions[0]].name == found_region;
  for (const Fault& fault : trial.faults()) {
    std::string origin = any_region;
    if (fault.result) {
      const auto region = sole_region(sweep.operation(), batch, *fault.result);
      origin = region ? sweep.regions()[*region].name : mixed_regions;
    }
    const bool names_item = fault.result && sweep.operation().has_item_results();
    const std::size_t cases_in_call =
        std::min(names_item ? *fault.result + 1 : SIZE_MAX, batch.regions.size());
    const bool is_clear = budget_used(fault.error, fault.budget) > clear_margin;
    const bool is_new_case =
        failed_cases.emplace(fault.kind, names_item ? *fault.result % batch.regions.size() : 0).second;
    // Only a planned call is the same in the next run.
    if (call < sweep.size()) add_call(result.failed_calls, call);
    if (call < sweep.size() && is_clear) add_call(result.clearly_failed_calls, call);
    const Share share{.failures = 1,
                      .clear_failures = is_clear ? 1U : 0U,
                      .cases = is_new_case ? 1U : 0U,
                      .error = fault.error,
                      .budget = fault.budget};
    Finding* witness = add_finding(result.findings, {.kind = fault.kind,
                                                     .region = origin,
                                                     .origin = origin,
                                                     .failures = 1,
                                                     .first_case = batch.first_case + cases_in_call,
                                                     .error = fault.error,
                                                     .budget = fault.budget,
                                                     .call = call,
                                                     .common = is_found ? Share{} : share,
                                                     .at_found_cutoffs = is_found ? share : Share{}});
    if (witness != nullptr) witness->detail = trial.explain(fault);
  }
}

void tally_branches(const Operation& operation, const Batch& batch, const Trial& trial, Result& result) {
  for (std::size_t i = 0; i < batch.regions.size() && !trial.scores().empty(); ++i) {
    if (!trial.scores()[operation.has_item_results() ? i : 0].judged) continue;
    const std::vector<std::array<bool, 2>> taken = operation.branches_taken(Item(batch.call, i));
    for (std::size_t branch = 0; branch < result.branches.size(); ++branch) {
      result.branches[branch].false_cases += taken[branch][0] ? 1 : 0;
      result.branches[branch].true_cases += taken[branch][1] ? 1 : 0;
    }
  }
}

void tally_jumps(const Trial& trial, CutoffResult& cutoff) {
  for (std::size_t i = 0; i + 1 < trial.scores().size(); i += 2) {
    if (!trial.scores()[i].judged || !trial.scores()[i + 1].judged) continue;
    const std::vector<double> below = trial.signed_errors(i);
    const std::vector<double> above = trial.signed_errors(i + 1);
    for (std::size_t value = 0; value < below.size(); ++value) {
      cutoff.jump = std::fmax(cutoff.jump, std::abs(above[value] - below[value]));
    }
    ++cutoff.pairs;
  }
}

void tally_pool(const Sweep& sweep, const Pool& pool, const Batch& batch, const Trial& trial,
                PoolResult& result) {
  const auto region = sweep.find_region(pool.region);
  std::vector<double> samples;
  for (std::size_t i = 0; i < std::min(batch.regions.size(), trial.scores().size()); ++i) {
    if (batch.regions[i] == region) trial.sample(pool, i, samples);
  }
  for (const double sample : samples)
    result.sum += std::llround(std::clamp(sample, -largest_sample, largest_sample) / PoolResult::unit);
  result.samples += samples.size();
}

}  // namespace

Result blank_result(const Sweep& sweep, const std::string& backend, const BackendInfo& info) {
  const Operation& operation = sweep.operation();
  Result result{.operation = operation.name,
                .number_format = operation.format,
                .backend = backend,
                .status = Status::inconclusive,
                .contract = describe_contract(operation, info),
                .sweep_version = sweep_version,
                .build = info.build,
                .plan = fmt::format("{:016x}", sweep.digest())};
  if (sweep.generates()) {
    result.realistic_region = sweep.regions()[sweep.realistic_region()].name;
    result.least_cases = enough_cases(operation, sweep.planned_cases());
  } else {
    result.inputs = result.plan;
  }
  result.inputs += operation.digest;
  for (const Region& region : sweep.regions())
    result.regions.push_back({region.name, region.optional ? Coverage::optional : Coverage::unreached});
  for (const Cutoff& cutoff : operation.cutoffs) {
    result.cutoffs.push_back({cutoff_name(cutoff), cutoff.quantity, cutoff.value});
  }
  for (const Branch& branch : operation.branches) {
    result.branches.push_back({branch.place, branch.text, 0, 0, branch.regions[1], branch.regions[0],
                               branch.turn, branch.jump, branch.jumping_output});
  }
  // An output such as a scale count is judged through another that it decodes, or by a rule.
  if (!operation.decode && (operation.rules.empty() || operation.has_graded_rule())) {
    for (const ArrayId output : operation.measured_outputs())
      result.outputs.push_back({operation[output].name});
  }
  add_blank_plots(operation, result);
  for (const Pool& pool : operation.pools) {
    if (sweep.generates()) result.pools.push_back({pool.name, pool.region, pool.budget, pool.least_samples});
  }
  return result;
}

void tally_reach(const Operation& operation, const Call& call, Result& result) {
  Reach reach{.is_sampled = call.large && call.large->is_sampled()};
  for (std::size_t i = 0; i < operation.sizes.size(); ++i)
    reach.sizes.push_back({operation.sizes[i].name, static_cast<std::int64_t>(call.whole_sizes()[i])});
  reach.largest_call = reach.sizes;
  reach.work = work_of_kernel(operation, call.whole_sizes());
  merge_into(result.reach, reach);
}

void tally_exclusions(const Batch& batch, Result& result) {
  for (const std::uint32_t region : batch.excluded) result.regions[region].coverage = Coverage::excluded;
}

void tally(const Sweep& sweep, std::size_t call, const Batch& batch, const ProfileBins& bins,
           const Trial& trial, Result& result) {
  tally_scores(sweep, call, batch, trial, result);
  tally_plots(batch, bins, trial, result);
  tally_cases(sweep.operation(), batch, trial, result);
  tally_outputs(trial, result);
  tally_ulps(sweep.operation(), batch, trial, result);
  tally_faults(sweep, call, batch, trial, result);
  if (!result.branches.empty()) tally_branches(sweep.operation(), batch, trial, result);
  if (batch.straddled) tally_jumps(trial, result.cutoffs[*batch.straddled]);
  for (std::size_t i = 0; i < result.pools.size() && !batch.call.large; ++i) {
    tally_pool(sweep, sweep.operation().pools[i], batch, trial, result.pools[i]);
  }
  result.unsettled += trial.counts().unsettled;
  result.rounded_in_double += trial.counts().rounded_in_double;
  result.undefined += trial.counts().undefined;
  result.untried = std::max(result.untried, trial.outcome().untried);
  merge_into(result.invariance, trial.outcome().invariance);
}

void confirm_worst_case(const Operation& operation, const Batch& batch, Result& result) {
  if (result.worst_confirmed) return;
  const Call call = call_of_result(operation, batch.call, result.worst_item);
  const bool is_whole = call.count() == batch.call.count();
  const std::size_t index = is_whole ? result.worst_item : 0;
  Oracle oracle(operation, call);
  const bool changed = oracle.confirm(index, result.worst_value);
  result.worst_confirmed = oracle.settled(index) && !changed;
}

void add_pool_findings(Result& result) {
  for (const PoolResult& pool : result.pools) {
    const double size = std::abs(mean_of(pool));
    if (size <= pool.budget) continue;
    result.findings.push_back({.kind = pool.name,
                               .region = pool.region,
                               .origin = pool.region,
                               .error = pool.budget,
                               .budget = pool.budget,
                               .detail = "the mean over the sweep is past its budget"});
  }
}

void add_fingerprints(const Sweep& sweep, const Batch& batch, Fingerprints& fingerprints) {
  fingerprints.resize(sweep.regions().size());
  const std::uint64_t shared = fingerprint(sweep.operation(), Item(batch.call, 0), Scope::call, 0);
  for (std::size_t i = 0; i < batch.regions.size(); ++i) {
    const std::uint64_t whole = fingerprint(sweep.operation(), Item(batch.call, i), Scope::item, shared);
    fingerprints[batch.regions[i]].push_back(whole);
    if (batch.shared_region) fingerprints[*batch.shared_region].push_back(whole);
  }
}

}  // namespace ulpgate
