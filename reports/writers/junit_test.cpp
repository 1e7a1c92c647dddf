// No page looks better than its verdict, or hides what was not tested.
#include <gmock/gmock.h>

#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

using testing::HasSubstr;

TEST(Junit, IsGreenOnlyForAPass) {
  Report report{
      .verdict = Status::pass, .notes = {"the plaquette is off"}, .results = {{.status = Status::pass}}};
  EXPECT_THAT(junit_xml(report), HasSubstr(R"(failures="0" errors="0")"));
  report.verdict = Status::inconclusive;
  EXPECT_THAT(junit_xml(report), HasSubstr(R"(failures="0" errors="1")"));
  report.verdict = Status::fail;
  EXPECT_THAT(junit_xml(report), HasSubstr(R"(<failure message="fail: the plaquette is off")"));
  EXPECT_THAT(markdown_summary(report), testing::StartsWith("## ulpgate: fail"));
}

TEST(Junit, CountsAFailureOnce) {
  const Report report{.verdict = Status::fail, .results = {{.status = Status::fail, .findings = {{}}}}};
  EXPECT_THAT(junit_xml(report), HasSubstr(R"(tests="1" failures="1")"));
}

TEST(Pages, ShowWhatWasNotTested) {
  const Report report{.results = {{.backend = "mine",
                                   .status = Status::pass,
                                   .regions = {{"huge", Coverage::untested, 5}},
                                   .undefined = 3}}};
  for (const std::string& page : {markdown_summary(report), html_report(report)}) {
    EXPECT_THAT(page, HasSubstr("3 undefined values not judged"));
    EXPECT_THAT(page, HasSubstr("untested, since zeros would pass: 'huge'"));
  }
  EXPECT_THAT(html_report(report), HasSubstr(">untested</td>"));
}

}  // namespace
}  // namespace ulpgate
