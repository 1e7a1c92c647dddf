#include <ulpgate/reports/verdict/found_cutoffs.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace ulpgate {
namespace {

constexpr std::size_t most_named = 4;

// Whether something failed at each cut-off of one input.
std::map<double, bool> failures_along(const Result& result, const std::string& input) {
  std::map<double, bool> failed;
  for (const FoundCutoffs& found : result.found_cutoffs) {
    if (found.input != input) continue;
    for (const double value : found.values) failed.try_emplace(value, false);
    for (const double value : found.failed) failed[value] = true;
  }
  return failed;
}

}  // namespace

std::string worse_at_found_cutoffs(const Result& now, const Finding& finding, const Result& before,
                                   double factor) {
  if (finding.at_found_cutoffs.failures == 0) return "";
  const auto is_of_kind = [&](const Finding& old) { return old.kind == finding.kind; };
  if (std::ranges::none_of(before.findings, is_of_kind)) return finding.detail;
  const bool was_as_bad = std::ranges::any_of(before.findings, [&](const Finding& old) {
    return is_of_kind(old) && finding.at_found_cutoffs.error <= factor * old.error;
  });
  for (const FoundCutoffs& found : now.found_cutoffs) {
    const std::map<double, bool> old = failures_along(before, found.input);
    for (const double value : found.clearly_failed) {
      const auto next = old.lower_bound(value);
      const bool was_tried = next != old.end() && next->first == value;
      const bool is_beside_a_failure =
          (next != old.end() && next->second) || (next != old.begin() && std::prev(next)->second);
      if (was_tried ? !next->second : !is_beside_a_failure)
        return fmt::format("it now fails around {} = {}", found.input, value);
    }
  }
  return was_as_bad ? "" : fmt::format("its error has grown: {}", finding.detail);
}

std::string remark_on_found_cutoffs(const Result& result) {
  std::vector<std::string> named;
  std::size_t failed = 0;
  for (const FoundCutoffs& found : result.found_cutoffs) {
    failed += found.failed.size();
    for (const double value : found.failed) {
      if (named.size() < most_named)
        named.push_back(fmt::format("{} = {:.9g} ({})", found.input, value, found.origin));
    }
  }
  if (failed == 0) return "";
  return fmt::format("it fails around found cut-offs: {}{}", fmt::join(named, ", "),
                     failed > named.size() ? fmt::format(" and {} more", failed - named.size()) : "");
}

}  // namespace ulpgate
