// Adds each kind of record to another, and checks that shards are all of one sweep.
#include <ulpgate/reports/verdict/merge.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/reports/record/call_set.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Ties go to the earlier call.
bool takes_over(double error, double budget, std::uint64_t call, double held_error, double held_budget,
                std::uint64_t held_call) {
  if (error == held_error && budget == held_budget) return call < held_call;
  return is_worse(error, budget, held_error, held_budget);
}

// Everything that shards of one sweep must have in common, by name.
std::vector<std::pair<std::string, std::string>> identity_of(const Report& report) {
  std::string results;
  std::string sweeps;
  std::string builds;
  std::string cases;
  for (const Result& result : report.results) {
    results += fmt::format("{} {};", title_of(result), result.status == Status::not_run);
    sweeps +=
        fmt::format("{} {} {} {} {} {};", result.sweep_version, result.regions.size(), result.cutoffs.size(),
                    result.profiles.size(), result.pools.size(), result.contract);
    builds += result.build + ";";
    cases += fmt::format("{} {} {};", result.plan, result.inputs, result.enumeration.step);
  }
  std::string waivers;
  for (const Waiver& waiver : report.waivers) waivers += describe(waiver);
  return {{"number of shards", fmt::to_string(report.shards)},
          {"seed", fmt::to_string(report.seed)},
          {"effort", std::string(name_of(report.effort))},
          {"version of ulpgate", report.provenance.version + report.provenance.commit},
          {"label", report.provenance.label},
          {"configuration", fmt::format("{}{}", fmt::join(report.configuration, ";"), waivers)},
          {"--require list", fmt::format("{}", fmt::join(report.required, ";"))},
          {"operations, or backends that could run", results},
          {"build of a plug-in, or its function", builds},
          {"sweeps or calling contracts", sweeps},
          {"formula, cases or --inputs", cases}};
}

void check_shards(const std::vector<Run>& shards, const std::vector<std::string>& names) {
  const auto identity = identity_of(shards.front().report);
  std::map<int, std::string> seen;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    const Report& report = shards[i].report;
    const auto own = identity_of(report);
    if (const auto differing = std::ranges::mismatch(own, identity).in1; differing != own.end()) {
      throw InputError(names[i], fmt::format("differs from {} in its {}", names[0], differing->first));
    }
    if (const auto [earlier, is_new] = seen.try_emplace(report.shard, names[i]); !is_new) {
      throw InputError(names[i],
                       fmt::format("repeats shard {}, which {} holds", report.shard, earlier->second));
    }
  }
  for (int shard = 1; shard <= shards.front().report.shards; ++shard) {
    if (!seen.contains(shard)) {
      throw InputError(fmt::format("shard {} of {} is missing", shard, shards.front().report.shards));
    }
  }
}

void merge_into(RegionResult& region, const RegionResult& other) {
  region.cases += other.cases;
  region.nonzero_cases += other.nonzero_cases;
  region.blunt_cases += other.blunt_cases;
  add_errors(region.errors, other.errors);
  keep_worse(region.worst_error, region.budget, other.worst_error, other.budget);
  if (other.coverage == Coverage::excluded) region.coverage = Coverage::excluded;
}

template <class List>
void keep_larger(List& own, const List& other) {
  for (std::size_t i = 0; i < own.size(); ++i) own[i] = std::max(own[i], other.at(i));
}

void merge_into(Profile& profile, const Profile& other) {
  for (std::size_t bin = 0; bin < Profile::bins; ++bin)
    keep_worse(profile.worst_error.at(bin), profile.budget.at(bin), other.worst_error.at(bin),
               other.budget.at(bin));
  for (std::size_t place = 0; place < std::min(profile.signed_error.size(), other.signed_error.size());
       ++place)
    keep_worse(profile.signed_error[place], profile.signed_budget.at(place), other.signed_error[place],
               other.signed_budget.at(place));
  keep_larger(profile.lost, other.lost);
}

}  // namespace

void merge_into(Invariance& invariance, const Invariance& other) {
  invariance.items += other.items;
  invariance.place |= other.place;
  invariance.neighbours |= other.neighbours;
  invariance.size |= other.size;
}

void merge_into(Reach& reach, const Reach& other) {
  reach.obstacle = std::max(reach.obstacle, other.obstacle);
  if (reach.sizes.empty()) reach.sizes = other.sizes;
  for (std::size_t i = 0; i < std::min(reach.sizes.size(), other.sizes.size()); ++i)
    reach.sizes[i].value = std::max(reach.sizes[i].value, other.sizes[i].value);
  const auto rank = [](const Reach& one) {
    return std::tuple(one.work, mapped(one.largest_call, &NamedNumber::value), !one.is_sampled);
  };
  if (rank(other) > rank(reach))
    std::tie(reach.largest_call, reach.work, reach.is_sampled) =
        std::tie(other.largest_call, other.work, other.is_sampled);
}

void merge_into(RoundingFigures& figures, const RoundingFigures& other) {
  figures.values += other.values;
  figures.noise = std::max(figures.noise, other.noise);
  figures.bias = std::max(figures.bias, other.bias);
}

void merge_into(Share& share, const Share& other) {
  share.failures += other.failures;
  share.clear_failures += other.clear_failures;
  share.cases += other.cases;
  keep_worse(share.error, share.budget, other.error, other.budget);
}

double mean_of(const PoolResult& pool) {
  if (pool.samples == 0) return 0;
  return static_cast<double>(pool.sum) * PoolResult::unit / static_cast<double>(pool.samples);
}

bool merge_into(Finding& finding, Finding other) {
  if (is_of_a_series(finding)) {
    const bool comes_first = other.call < finding.call;
    if (comes_first) finding = std::move(other);
    return comes_first;
  }
  other.failures = finding.failures += other.failures;
  other.first_case = finding.first_case = std::min(finding.first_case, other.first_case);
  for (const auto share : {&Finding::common, &Finding::at_found_cutoffs}) {
    merge_into(finding.*share, other.*share);
    other.*share = finding.*share;
  }
  if (!takes_over(other.error, other.budget, other.call, finding.error, finding.budget, finding.call))
    return false;
  finding = std::move(other);
  return true;
}

Finding* add_finding(std::vector<Finding>& findings, Finding finding) {
  const auto same = std::ranges::find_if(findings, [&](const Finding& held) {
    return held.kind == finding.kind && held.origin == finding.origin;
  });
  if (same == findings.end()) return &findings.emplace_back(std::move(finding));
  return merge_into(*same, std::move(finding)) ? &*same : nullptr;
}

void keep_worst_case(Result& result, const Result& other) {
  if (other.cases == 0) return;
  if (result.cases > 0 && !takes_over(other.worst_error, other.budget, other.worst_call, result.worst_error,
                                      result.budget, result.worst_call))
    return;
  const auto worst_case = [](auto& of) {
    return std::tie(of.worst_error, of.budget, of.worst_call, of.worst_item, of.worst_value,
                    of.worst_confirmed);
  };
  worst_case(result) = worst_case(other);
}

void merge_into(Result& result, const Result& other) {
  keep_worst_case(result, other);
  result.cases += other.cases;
  result.unsettled += other.unsettled;
  result.rounded_in_double += other.rounded_in_double;
  result.undefined += other.undefined;
  result.left_out += other.left_out;
  result.untried = std::max(result.untried, other.untried);
  result.abandoned |= other.abandoned;
  add_errors(result.errors, other.errors);
  keep_worse(result.finite_worst.error, result.finite_worst.budget, other.finite_worst.error,
             other.finite_worst.budget);
  result.finite_worst.other_cases += other.finite_worst.other_cases;
  merge_into(result.reach, other.reach);
  merge_into(result.rounding, other.rounding);
  merge_into(result.invariance, other.invariance);
  merge_into(result.enumeration, other.enumeration);
  if (result.found_cutoffs.empty()) result.found_cutoffs = other.found_cutoffs;
  add_calls(result.failed_calls, other.failed_calls);
  add_calls(result.clearly_failed_calls, other.clearly_failed_calls);
  for (const Finding& finding : other.findings) add_finding(result.findings, finding);
  for (std::size_t i = 0; i < result.regions.size(); ++i) merge_into(result.regions[i], other.regions[i]);
  for (std::size_t i = 0; i < result.outputs.size(); ++i) {
    result.outputs[i].values += other.outputs.at(i).values;
    result.outputs[i].judged += other.outputs.at(i).judged;
  }
  for (std::size_t i = 0; i < result.cutoffs.size(); ++i) {
    result.cutoffs[i].jump = std::max(result.cutoffs[i].jump, other.cutoffs[i].jump);
    result.cutoffs[i].pairs += other.cutoffs[i].pairs;
  }
  for (std::size_t i = 0; i < result.branches.size(); ++i) {
    result.branches[i].true_cases += other.branches.at(i).true_cases;
    result.branches[i].false_cases += other.branches[i].false_cases;
  }
  for (std::size_t i = 0; i < result.profiles.size(); ++i) merge_into(result.profiles[i], other.profiles[i]);
  for (std::size_t i = 0; i < result.maps.size(); ++i)
    keep_larger(result.maps[i].cells, other.maps.at(i).cells);
  // Every shard with a finding has made the same search.
  if (result.clues.empty()) result.clues = other.clues;
  for (std::size_t i = 0; i < result.pools.size(); ++i) {
    result.pools[i].sum += other.pools[i].sum;
    result.pools[i].samples += other.pools[i].samples;
  }
}

void merge_into(Fingerprints& fingerprints, const Fingerprints& other) {
  fingerprints.resize(std::max(fingerprints.size(), other.size()));
  for (std::size_t region = 0; region < other.size(); ++region) {
    fingerprints[region].insert(fingerprints[region].end(), other[region].begin(), other[region].end());
  }
}

Run merge_shards(std::vector<Run> shards, const std::vector<std::string>& names) {
  check_shards(shards, names);
  std::ranges::sort(shards, {}, [](const Run& run) { return run.report.shard; });
  Run merged = std::move(shards.front());
  for (std::size_t shard = 1; shard < shards.size(); ++shard) {
    for (std::size_t i = 0; i < merged.report.results.size(); ++i) {
      merge_into(merged.report.results[i], shards[shard].report.results[i]);
    }
    for (const auto& [key, fingerprints] : shards[shard].fingerprints) {
      merge_into(merged.fingerprints[key], fingerprints);
    }
  }
  merged.report.shards = 1;
  return merged;
}

}  // namespace ulpgate
