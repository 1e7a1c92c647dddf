// Brings the reports of earlier releases up to date as they are read.
#include <ulpgate/reports/writers/migration.hpp>

#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {
namespace {

// Release 0.1.0 split a finding's failures by the version of the sweep that had added their calls.
void join_shares(Json& finding, const std::string& source) {
  constexpr int version_of_found_cutoffs = 3;
  Share common;
  Share at_found_cutoffs;
  for (const Json& stored : finding["shares"]) {
    const auto share = decode<Share>(stored, source);
    const bool is_found = stored.contains("since") && stored["since"] == version_of_found_cutoffs;
    merge_into(is_found ? at_found_cutoffs : common, share);
  }
  finding["common"] = encode(common);
  finding["at_found_cutoffs"] = encode(at_found_cutoffs);
}

}  // namespace

Json migrated_report(Json report, const std::string& source) {
  for (Json& result : report["results"]) {
    if (!result.contains("findings")) continue;
    for (Json& finding : result["findings"]) {
      if (finding.contains("shares")) join_shares(finding, source);
    }
  }
  return report;
}

}  // namespace ulpgate
