// A limit on rescales passes the kernels that it allows, and hides no other fault.
#include <ulpgate/properties/phylo/rescale_limits.hpp>

#include <gtest/gtest.h>

#include <ulpgate/engine/run/verify.hpp>
#include <ulpgate/properties/common/testing/subjects.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate::phylo {
namespace {

// The plain kernels with these flaws, on those operations, under a limit of `most` rescales.
Report verify_within(int most, Flaws flaws, const std::vector<std::string>& operations) {
  Catalog catalog = subjects::catalog();
  Backend& backend = catalog.backend("limited");
  backend = plain_backend(flaws);
  backend.name = "limited";
  backend.contract.weaker = {{"most_rescales", most}};
  Runners runners;
  runners.push_back(open_local_runner(catalog, backend.name));
  return verify(catalog.select(operations), runners, {.effort = Effort::quick, .explains = false});
}

TEST(RescaleLimits, TheLeastThatEachAllowsPassesInEveryForm) {
  for (const int most : {0, 1}) {
    const RescaleLimit* limit = rescale_limit_of({.weaker = {{"most_rescales", most}}});
    ASSERT_NE(limit, nullptr);
    const Report report = verify_within(most, limit->flaws, {"phylo"});
    EXPECT_EQ(report.verdict, Status::pass) << terminal_report(report);
  }
}

TEST(RescaleLimits, ASingleRescaleHidesNoOtherFault) {
  for (const auto& [flaw, operation] : {std::pair(Flaw::rescale_loses_signs, "phylo.newview"),
                                        std::pair(Flaw::threshold_ignores_last_value, "phylo.partials"),
                                        std::pair(Flaw::threshold_halved, "phylo.partials_tip_inner"),
                                        std::pair(Flaw::rates_share_a_rescale, "phylo.partials_per_rate"),
                                        std::pair(Flaw::total_ignores_weights, "phylo.newview_fast"),
                                        std::pair(Flaw::right_count_dropped, "phylo.evaluate")}) {
    EXPECT_EQ(verify_within(1, {Flaw::rescales_once, flaw}, {operation}).verdict, Status::fail) << operation;
  }
}

}  // namespace
}  // namespace ulpgate::phylo
