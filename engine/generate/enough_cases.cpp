// A sweep whose draws nearly all fail the domain's conditions, or all come to the same few inputs, has tested
// next to nothing. That is in order only where the domain itself has few inputs.
#include <ulpgate/engine/generate/plan.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {
namespace {

constexpr double more_than_a_handful = 100;
constexpr double least_share_of_the_plan = 1.0 / 16;
constexpr int probes_of_the_domain = 2048;

// Codes, flags and numbers of 16 bits or fewer often have a small domain that only a predicate states.
double probed_domain_size(const Operation& operation) {
  const std::vector<ArrayId> inputs = operation.arrays_of(Role::input);
  const auto is_open = [&](ArrayId id) {
    return (is_floating(operation[id].element) && !is_narrow(operation[id].element)) ||
           operation[id].scope == Scope::call;
  };
  if (!operation.splits_items() || operation.has_sized_shapes() || std::ranges::any_of(inputs, is_open))
    return HUGE_VAL;
  Call call = blank_call(operation, Sizes(operation.sizes.size(), 1));
  const Draft item(call, 0);
  Random random(0);
  std::set<std::uint64_t> found;
  for (int probe = 0; probe < probes_of_the_domain; ++probe) {
    for (const ArrayId id : inputs) {
      for (double& value : item[id])
        value = random.sign() * random.logarithmic(0.25, type_of(operation[id].element).largest);
    }
    settle_inputs(operation, item, Scope::item);
    if (is_allowed(operation, item)) found.insert(fingerprint(operation, item, Scope::item, 0));
  }
  return found.empty() ? HUGE_VAL : static_cast<double>(found.size());
}

}  // namespace

std::uint64_t enough_cases(const Operation& operation, std::size_t planned) {
  // A domain's size is only an estimate, so a sweep need not come near it.
  const double domain = operation.domain_size ? *operation.domain_size : probed_domain_size(operation);
  return static_cast<std::uint64_t>(std::min(
      {more_than_a_handful, least_share_of_the_plan * static_cast<double>(planned), std::sqrt(domain)}));
}

}  // namespace ulpgate
