#include <ulpgate/engine/formula/advice.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/engine/execute/outcome.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate {

void add_advice(const Operation& operation, Report& report) {
  if (operation.formula.empty() || operation.measure.in_last_place ||
      !is_narrow(working_element(operation.format)) || !formula::Formula(operation.formula).compute().empty())
    return;
  // In the narrow format, every bound would be this many times wider.
  const double widening = epsilon(operation.format) / epsilon(Format::f32);
  for (const Result& result : report.results) {
    const auto would_pass = [&](const Finding& finding) {
      return finding.kind == fault_kind::accuracy && finding.region == result.realistic_region &&
             finding.error <= finding.budget * widening;
    };
    if (result.operation != operation.name || result.number_format != operation.format ||
        std::ranges::none_of(result.findings, would_pass))
      continue;
    const std::string note = fmt::format(
        "{0}: errors of this size come of rounding an intermediate to {1}. If the kernel means to, wrap that "
        "value in stored(...) in the "
        "formula, or add 'compute {1}'",
        title_of(result), name_of(operation.format));
    if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
  }
}

}  // namespace ulpgate
