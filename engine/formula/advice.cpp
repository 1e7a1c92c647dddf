// Recognises a 32-bit offset among the findings, and traces a tolerance that is too wide to its step.
#include <ulpgate/engine/formula/advice.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/reference/formula/inspection.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

// Whether a 32-bit offset is a fault depends on the kernel's callers, whom only its owner knows.
bool passes_an_int(const Operation& operation, const Finding& finding) {
  return std::ranges::any_of(finding.saved.strides, [&](const NamedNumber& stride) {
    if (stride.name.find(':') != std::string::npos) return false;
    const ArraySpec& array = *std::ranges::find(operation.arrays, stride.name, &ArraySpec::name);
    Sizes sizes(operation.sizes.size(), finding.saved.n);
    std::ranges::transform(finding.saved.sizes, sizes.begin(), &NamedNumber::value);
    return array.stride_type == Element::i32 &&
           stride.value * static_cast<std::int64_t>(array.extents(sizes)[0]) > INT32_MAX;
  });
}

std::string cause_of_width(const Operation& operation) {
  const auto specification = from_message<Specification>(operation.declaration);
  if (!specification.formula.reference.empty()) return "";
  Operation scratch(operation.name, operation.format);
  const derived::Signature signature(specification, scratch);
  const Sweep sweep(operation, 1);
  const Call call = sweep.sample(sweep.realistic_region(), equal_sizes(operation, size_to_inspect)).call;
  if (operation.views(call.sizes) == 0) return "";
  const bool has_sizes = !signature.size_places.empty();
  return first_wide_step(signature.formula, signature.formula_sizes(call.sizes),
                         has_sizes ? signature.call_inputs(call) : signature.view_inputs(Item(call, 0)),
                         derived::rounding_of(specification, signature));
}

}  // namespace

bool is_result_of(const Result& result, const Operation& operation) {
  return result.operation == operation.name && result.number_format == operation.format &&
         (operation.backends.empty() || std::ranges::count(operation.backends, result.backend) > 0);
}

void add_advice(const Operation& operation, Report& report) {
  for (const Result& result : report.results) {
    if (!is_result_of(result, operation)) continue;
    if (std::ranges::any_of(result.findings,
                            [&](const Finding& one) { return passes_an_int(operation, one); })) {
      report.notes.push_back(
          fmt::format("{} fails where a stride fits an int and its multiples do not; compute offsets in 64 "
                      "bits, or say int_offsets = true if no caller goes that far",
                      title_of(result)));
    }
    const auto realistic = std::ranges::find(result.regions, result.realistic_region, &RegionResult::name);
    if (operation.formula.empty() || realistic == result.regions.end() ||
        realistic->coverage != Coverage::untested)
      continue;
    if (const std::string step = cause_of_width(operation); !step.empty())
      report.notes.push_back(
          fmt::format("{}: the tolerance grows so wide at '{}', which loses its digits in {}; write that "
                      "step in a stable form",
                      title_of(result), step, name_of(operation.arithmetic.compute)));
  }
}

}  // namespace ulpgate
