// Words what a status leaves out: what was not judged, what was proved, and where the failures lie.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/reports/record/number_text.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/merge.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

// Rounded down, so that 100 % means all.
std::string floored_percentage(std::uint64_t part, std::uint64_t whole) {
  constexpr double places = 1e4;
  return fmt::format(
      "{:g} %", std::floor(100 * places * static_cast<double>(part) / static_cast<double>(whole)) / places);
}

std::string remark_on_proof(const Enumeration& enumeration) {
  if (!is_decided(enumeration)) {
    return fmt::format("no proof: {} of {} inputs were decided",
                       grouped(enumeration.tried - enumeration.undecided), grouped(enumeration.inputs));
  }
  const std::uint64_t inside = enumeration.tried - enumeration.outside;
  const std::string tried = fmt::format("all {} were tried", grouped(inside));
  if (enumeration.proved && is_judged_throughout(enumeration)) {
    return enumeration.long_calls_only ? "proved for all inputs, in long calls only: " + tried +
                                             ", but not each in a vector's tail or with a stride"
                                       : "proved for all inputs: " + tried;
  }
  std::vector<std::string> gaps;
  if (enumeration.unbounded > 0)
    gaps.push_back(fmt::format("the bound admits any finite result on {}", grouped(enumeration.unbounded)));
  if (const std::uint64_t defined = enumeration.judged + enumeration.unbounded;
      defined < inside && enumeration.failures == 0)
    gaps.push_back(fmt::format("the result is undefined on {}", grouped(inside - defined)));
  if (gaps.empty()) return "no proof: " + tried;
  return fmt::format("no proof: {}, but only {} were judged, since {}", tried, grouped(enumeration.judged),
                     fmt::join(gaps, ", and "));
}

std::vector<std::string> remarks_on_enumeration(const Enumeration& enumeration) {
  std::vector<std::string> remarks;
  if (enumeration.step == 1 && enumeration.tried > 0) {
    remarks.push_back(remark_on_proof(enumeration));
    if (enumeration.judged > 0) {
      remarks.push_back(fmt::format("the worst error is {}, at {}; {} of the results are correctly rounded",
                                    number_text(enumeration.worst_error, 5), enumeration.worst_input,
                                    floored_percentage(enumeration.correctly_rounded, enumeration.judged)));
    }
  }
  for (const FailingRange& range : enumeration.failing) {
    const std::string of_sample = enumeration.step > 1 ? fmt::format(" of one in {}", enumeration.step) : "";
    remarks.push_back(range.first == range.last
                          ? "it fails at " + range.from
                          : fmt::format("{} inputs{} fail from {} to {}", grouped(range.failures), of_sample,
                                        range.from, range.to));
  }
  return remarks;
}

std::string remark_on_found_cutoffs(const Result& result) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> named;
  std::size_t failed = 0;
  for (const FoundCutoffs& found : result.found_cutoffs) {
    failed += found.failed.size();
    for (const double value : found.failed) {
      if (named.size() < most_named)
        named.push_back(fmt::format("{} = {} ({})", found.input, number_text(value, 9), found.origin));
    }
  }
  if (failed == 0) return "";
  return fmt::format("it fails around found cut-offs: {}{}", fmt::join(named, ", "),
                     failed > named.size() ? fmt::format(" and {} more", failed - named.size()) : "");
}

std::string remark_on_branch(const Result& result, const BranchResult& branch) {
  const std::string name = fmt::format("{}: {}", branch.place, branch.text);
  if (branch.true_cases + branch.false_cases == 0) return name + " was never reached";
  if (branch.true_cases == 0 || branch.false_cases == 0)
    return fmt::format("{} was {} in all of its {}", name, branch.true_cases > 0,
                       counted(branch.true_cases + branch.false_cases, "case"));
  std::string text = fmt::format("{} was true in {} and false in {}", name,
                                 counted(branch.true_cases, "case"), grouped(branch.false_cases));
  std::uint64_t beside = 0;
  for (const RegionResult& region : result.regions)
    beside += region.name == branch.true_region || region.name == branch.false_region ? region.cases : 0;
  if (beside == 0) return text + "; no cut-off was found between them";
  text += fmt::format(", with {} beside its cut-off{}{}", grouped(beside), branch.turn.empty() ? "" : " at ",
                      branch.turn);
  if (branch.jump == 0) return text;
  return fmt::format("{}; there the reference's {} jumps by {:.2g} of its size", text, branch.jumping_output,
                     branch.jump);
}

}  // namespace

std::string remark_on_reach(const Reach& reach) {
  const auto number = [](const NamedNumber& size) { return grouped(static_cast<std::uint64_t>(size.value)); };
  const auto bound = [&](const NamedNumber& size) { return size.name + " <= " + number(size); };
  std::string text = fmt::format("reached {}", fmt::join(mapped(reach.sizes, bound), ", "));
  if (reach.sizes.size() > 1)
    text += fmt::format("; largest call {}", fmt::join(mapped(reach.largest_call, number), " x "));
  if (reach.is_sampled) text += ", on a sample of its outputs";
  return reach.obstacle.empty() ? text : text + "; " + reach.obstacle;
}

std::vector<std::string> remarks_on(const Result& result) {
  std::vector<std::string> remarks;
  if (!result.reach.sizes.empty()) remarks.push_back(remark_on_reach(result.reach));
  if (const RoundingFigures& rounding = result.rounding; rounding.values > 0 && result.findings.empty())
    remarks.push_back(fmt::format("noise {:.2g} / 4 and bias {:.2g} / 4 at worst, over {}", rounding.noise,
                                  rounding.bias, counted(rounding.values, "value")));
  // Chance and state would be blamed on whatever inputs they struck.
  const bool blames_inputs = !is_unsteady(result);
  if (const std::string causes = dependences_of(result.invariance); blames_inputs && !causes.empty())
    remarks.push_back("not invariant: an item's bits depend on " + causes);
  if (result.undefined > 0) remarks.push_back(counted(result.undefined, "undefined value") + " not judged");
  if (result.left_out > 0)
    remarks.push_back(counted(result.left_out, "case") + " left out by its weaker contract");
  if (const std::string untested = regions_that_are(Coverage::untested, result); !untested.empty())
    remarks.push_back("untested, since zeros would pass: " + untested);
  if (std::string found = remark_on_found_cutoffs(result); blames_inputs && !found.empty())
    remarks.push_back(std::move(found));
  for (const BranchResult& branch : result.branches) {
    // One saved case says nothing of what a sweep reaches.
    if (!result.realistic_region.empty()) remarks.push_back(remark_on_branch(result, branch));
  }
  Enumeration enumeration = result.enumeration;
  if (!blames_inputs) enumeration.failing.clear();
  std::ranges::move(remarks_on_enumeration(enumeration), std::back_inserter(remarks));
  return remarks;
}

}  // namespace ulpgate
