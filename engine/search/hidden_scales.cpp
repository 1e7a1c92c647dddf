// Takes the scales from a kernel's constants, and makes a few small calls at each.
#include <ulpgate/engine/search/hidden_scales.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// The constants nearest to the kernel's entry come first.
constexpr std::size_t most_scales = 96;
// Realistic values already lie around a constant within so many octaves of 1.
constexpr int realistic_octaves = 2;
constexpr std::uint32_t calls_a_scale = 3;
constexpr double most_work_at_a_scale = 0x1p12;

std::vector<ArrayId> scaled_inputs(const Operation& operation) {
  std::vector<ArrayId> inputs = operation.arrays_of(Role::input);
  std::erase_if(inputs, [&](ArrayId id) {
    return !is_floating(operation[id].element) || is_narrow(operation[id].element) ||
           operation[id].axes.empty();
  });
  return inputs;
}

std::optional<Sizes> sizes_at_a_scale(const Operation& operation) {
  for (const std::size_t size : {8, 4, 2}) {
    std::optional<Sizes> sizes = valid_sizes_near(operation, Sizes(operation.sizes.size(), size), 0);
    if (sizes && work_of(operation, *sizes) <= most_work_at_a_scale) return sizes;
  }
  return {};
}

}  // namespace

bool seeks_hidden_scales(const Sweep& sweep) {
  return sweep.generates() && sweep.operation().has_sized_shapes() && sweep.find_region(found_region) &&
         sizes_at_a_scale(sweep.operation());
}

std::vector<FoundCutoffs> find_scales(const Sweep& sweep, Runner& runner) {
  std::vector<double> scales;
  for (const double constant : runner.constants(sweep.operation())) {
    // The next one up, so that about as many Gaussian values come to lie above the constant as below.
    const double scale = std::ldexp(2, std::ilogb(constant));
    if (std::abs(std::ilogb(constant)) > realistic_octaves && std::isfinite(scale) &&
        scales.size() < most_scales && std::ranges::count(scales, scale) == 0)
      scales.push_back(scale);
  }
  std::ranges::sort(scales);
  std::vector<FoundCutoffs> found;
  for (const ArrayId input : scaled_inputs(sweep.operation())) {
    if (!scales.empty())
      found.push_back({sweep.operation()[input].name, "the scale of a constant in its code", scales});
  }
  return found;
}

void try_scales(const Sweep& sweep, std::vector<FoundCutoffs>& found, const ExtraJudge& judge) {
  const Operation& operation = sweep.operation();
  const Sizes sizes = sizes_at_a_scale(operation).value_or(Sizes());
  const std::uint32_t region = sweep.find_region(found_region).value_or(0);
  std::size_t calls = 0;
  const auto verdicts_at = [&](ArrayId input, double scale) {
    std::vector<ItemVerdict> verdicts;
    for (std::uint32_t variant = 0; variant < calls_a_scale; ++variant) {
      Batch batch = sweep.sample(sweep.realistic_region(), sizes, variant);
      if (batch.is_void) continue;
      for (double& value : batch.call[input]) value *= scale;
      if (!settle_call(operation, batch.call)) continue;
      std::ranges::fill(batch.regions, region);
      batch.handling.brief = true;
      std::ranges::copy(judge(batch, calls++, false), std::back_inserter(verdicts));
    }
    return verdicts;
  };
  for (const ArrayId input : scaled_inputs(operation)) {
    for (FoundCutoffs& group : found) {
      if (group.input != operation[input].name) continue;
      for (const double scale : group.values) {
        const std::vector<ItemVerdict> verdicts = verdicts_at(input, scale);
        if (std::ranges::any_of(verdicts, &ItemVerdict::fails)) group.failed.push_back(scale);
        if (std::ranges::any_of(verdicts, &ItemVerdict::fails_clearly)) group.clearly_failed.push_back(scale);
      }
    }
  }
}

}  // namespace ulpgate
