// junit.xml: a test case for each result and regression, all green only if the verdict is a pass.
#include <fmt/format.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

// GitLab keeps one case of each class and name, so the pair is unique.
pugi::xml_node add_case(pugi::xml_node suite, const std::string& group, const std::string& name) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("classname") = printable(group).c_str();
  test.append_attribute("name") = printable(name).c_str();
  test.append_attribute("time") = 0;
  return test;
}

void add_outcome(pugi::xml_node test, const char* outcome, const std::string& message,
                 const std::string& body = "") {
  pugi::xml_node node = test.append_child(outcome);
  node.append_attribute("message") = printable(message).c_str();
  node.text() = (body.empty() ? printable(message) : body).c_str();
}

void add_result(pugi::xml_node suite, const Report& report, const Result& result) {
  pugi::xml_node test = add_case(suite, result.operation, title_of(result));
  std::string details =
      fmt::format("{}, worst error {}\n", counted(result.cases, "case"), worst_error_of(result));
  const std::vector<Cause> causes = causes_of(result);
  for (const Cause& cause : causes) details += cause_text(cause);
  for (const SafeRange& range : report.safe_ranges) {
    if (range.subject == title_of(result)) details += fmt::format("  {}\n", printable(describe(range)));
  }
  for (const Finding& finding : result.findings) {
    const std::string waiver = finding.waiver.empty() ? "" : ", waived: " + finding.waiver;
    details += printable(title_of(finding) + waiver) + "\n" + finding_text(finding);
  }
  if (result.status == Status::not_run) {
    add_outcome(test, "skipped", result.reason);
  } else if (result.status == Status::inconclusive) {
    add_outcome(test, "error", "inconclusive: " + result.reason);
  } else if (result.status == Status::fail && report.baseline.empty() && !causes.empty()) {
    add_outcome(test, "failure", headline_of(causes[0]) + "; " + causes[0].best_case.detail, details);
  } else {
    test.append_child("system-out").text() = details.c_str();
  }
}

}  // namespace

std::string junit_xml(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  pugi::xml_node suite = suites.append_child("testsuite");
  for (const Result& result : report.results) add_result(suite, report, result);

  // With a baseline, what fails is a change, and no longer a finding.
  std::map<std::string, std::string> regressions;
  for (const Change& change : report.changes) {
    if (change.trend == Trend::worse) regressions[change.subject] += printable(change.detail) + "\n";
  }
  for (const auto& [subject, details] : regressions) {
    add_outcome(add_case(suite, "baseline", subject + " against the baseline"), "failure", details, details);
  }
  // A CI system sees only the cases, so one of them must carry a verdict that has any other cause.
  const std::string cause = report.notes.empty() ? status_counts(report) : report.notes.back();
  if (report.verdict == Status::fail && suite.select_nodes("testcase/failure").empty()) {
    add_outcome(add_case(suite, "gate", "verdict"), "failure", "fail: " + cause);
  } else if (report.verdict != Status::fail && report.verdict != Status::pass) {
    add_outcome(add_case(suite, "gate", "verdict"), "error", "inconclusive: " + cause);
  }

  for (pugi::xml_node node : {suites, suite}) {
    node.append_attribute("name") = "ulpgate";
    for (const auto& [attribute, path] :
         {std::pair("tests", "testcase"), std::pair("failures", "testcase/failure"),
          std::pair("errors", "testcase/error"), std::pair("skipped", "testcase/skipped")}) {
      node.append_attribute(attribute) = suite.select_nodes(path).size();
    }
    node.append_attribute("time") = 0;
  }
  std::ostringstream text;
  document.save(text, " ");
  return text.str();
}

}  // namespace ulpgate
