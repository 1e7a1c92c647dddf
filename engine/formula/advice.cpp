// Recognises two kinds of finding: an intermediate that is rounded to a narrow format, and a 32-bit offset.
#include <ulpgate/engine/formula/formulas.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/engine/execute/outcome.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate {
namespace {

void advise_on_rounding(const Operation& operation, Report& report) {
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
        "value in stored(...) in the formula, or add 'compute {1}'",
        title_of(result), name_of(operation.format));
    if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
  }
}

// Whether a 32-bit offset is a fault depends on the kernel's callers, whom only its owner knows.
void advise_on_offsets(const Operation& operation, Report& report) {
  const auto passes_an_int = [&](const Finding& finding) {
    return std::ranges::any_of(finding.saved.strides, [&](const NamedNumber& stride) {
      if (stride.name.find(':') != std::string::npos) return false;
      const ArraySpec& array = *std::ranges::find(operation.arrays, stride.name, &ArraySpec::name);
      Sizes sizes(operation.sizes.size(), finding.saved.n);
      std::ranges::transform(finding.saved.sizes, sizes.begin(), &NamedNumber::value);
      return array.stride_type == Element::i32 &&
             stride.value * static_cast<std::int64_t>(array.extents(sizes)[0]) > INT32_MAX;
    });
  };
  for (const Result& result : report.results) {
    const bool is_its_own =
        result.operation == operation.name && result.number_format == operation.format &&
        (operation.backends.empty() || std::ranges::count(operation.backends, result.backend) > 0);
    if (is_its_own && std::ranges::any_of(result.findings, passes_an_int)) {
      report.notes.push_back(
          fmt::format("{} fails where a stride fits an int and its multiples do not; compute offsets in 64 "
                      "bits, or say int_offsets = true if no caller goes that far",
                      title_of(result)));
    }
  }
}

}  // namespace

void add_advice(const Operation& operation, Report& report) {
  advise_on_rounding(operation, report);
  advise_on_offsets(operation, report);
}

}  // namespace ulpgate
