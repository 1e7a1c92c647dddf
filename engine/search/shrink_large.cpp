// Brings a large failing call down by its sizes, which most often makes an ordinary call of it. One that
// stays large gets inputs that a small case file can hold, and evidence of its own, since no experiment could
// afford it.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/search/shrink.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Of the limits on an ordinary call. Up to the first, one is as cheap to try as a large one. Up to the
// second, it can still be explained.
constexpr double share_of_a_small_call = 1.0 / 256;
constexpr double share_of_any_call = 1.0 / 4;

// Whole tiles and tails, ascending, so that the tries which pass are cheap.
std::vector<std::size_t> coarse_sizes_below(std::size_t limit) {
  std::vector<std::size_t> sizes{1, 2, 3};
  for (std::size_t power = 16; power < limit; power *= power < 256 ? 2 : 4)
    sizes.insert(sizes.end(), {power, power + 1});
  std::erase_if(sizes, [=](std::size_t size) { return size >= limit; });
  return sizes;
}

void repeat_first_values(std::span<double> values) {
  for (std::size_t i = values_of_a_round; i < values.size(); ++i) values[i] = values[i - values_of_a_round];
}

// It keeps an order, a sparse pattern and an outlier.
void make_steps(std::span<double> values) {
  const auto [least, greatest] = std::ranges::minmax_element(values);
  const std::array kept{std::pair(least, *least), std::pair(greatest, *greatest)};
  const std::size_t step = blocks_for(values.size(), values_of_a_round);
  for (std::size_t i = 0; i + 1 < values.size(); ++i) values[i] = values[i / step * step];
  for (const auto& [place, value] : kept) *place = value;
}

bool has_few_runs(std::span<const double> values) {
  std::size_t runs = 0;
  for (std::size_t i = 1; i < values.size(); ++i) runs += same_value(values[i - 1], values[i]) ? 0 : 1;
  return runs <= 4 * values_of_a_round;
}

// A fault that does not come again cannot tell which inputs it needs, so any valid ones will do.
void simplify_inputs(const Operation& operation, bool repeats, FailingCall& best) {
  const auto takes = [&](const std::vector<ArrayId>& arrays, void (*simplify)(std::span<double>)) {
    if (std::ranges::all_of(arrays, [&](ArrayId id) { return has_few_runs(best.call()[id]); })) return true;
    Call simpler = best.call();
    for (const ArrayId id : arrays) {
      if (has_few_runs(simpler[id])) continue;
      simplify(simpler[id]);
      simpler.column(id).remainders.clear();
    }
    return settle_call(operation, simpler) && best.insist_on(std::move(simpler), !repeats);
  };
  const std::vector<ArrayId> inputs = operation.arrays_of(Role::input);
  if (takes(inputs, repeat_first_values)) return;
  for (const ArrayId id : inputs) {
    if (!takes({id}, repeat_first_values)) takes({id}, make_steps);
  }
}

}  // namespace

void shorten_inputs(const Operation& operation, Call& call) {
  Call shorter = call;
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    repeat_first_values(shorter[id]);
    repeat_first_values(shorter.column(id).remainders);
  }
  if (settle_call(operation, shorter)) call = std::move(shorter);
}

bool shrink_large(const Sweep& sweep, bool repeats, FailingCall& best, Finding& finding) {
  const Operation& operation = sweep.operation();
  const auto size_now = [&](std::size_t size) { return best.call().whole_sizes()[size]; };
  const auto is_done = [&] { return !repeats || !best.call().large || best.exhausted(); };
  std::map<std::size_t, std::size_t> passing;
  const auto unfold = [&](double share) {
    if (std::optional<Call> plain = unfolded(operation, best.call(), share))
      best.insist_on(std::move(*plain), false);
  };
  const auto fails_at = [&](std::size_t size, std::size_t value) -> std::optional<bool> {
    Sizes sizes = best.call().whole_sizes();
    sizes[size] = value;
    if (is_done() || !sizes_are_valid(operation, sizes)) return {};
    if (best.resize(sizes)) {
      unfold(share_of_a_small_call);
      return true;
    }
    if (!best.exhausted()) passing[size] = value;
    return false;
  };
  // Sizes that do not repeat come first, since they make each try dear.
  std::vector<std::size_t> order = places_below(operation.sizes.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t size) { return operation.may_repeat(size); });
  for (const std::size_t size : order) {
    for (const std::size_t value : coarse_sizes_below(size_now(size))) {
      if (fails_at(size, value) == true) break;
    }
  }
  for (const auto& [size, value] : std::map(passing))
    bisect(size_now(size), value, [&, size = size](std::size_t middle) { return fails_at(size, middle); });
  if (repeats && best.call().large) unfold(share_of_any_call);
  if (!best.call().large) return false;
  simplify_inputs(operation, repeats, best);
  const bool is_realistic =
      finding.origin == any_region || finding.origin == sweep.regions()[sweep.realistic_region()].name;
  const std::string symptom = symptom_class(finding.kind);
  Evidence evidence{.key = symptom + " in large calls",
                    .sentence = fmt::format("{} in large calls, such as {}", symptom_of(symptom),
                                            sizes_text(operation, best.call())),
                    .realistic_tried = is_realistic ? 1U : 0U,
                    .realistic_failed = is_realistic ? 1U : 0U,
                    .realistic_where = "in such calls"};
  for (const auto& [size, value] : passing) {
    if (value < size_now(size))
      evidence.details.push_back(
          fmt::format("it passed with {} = {}", operation.sizes[size].name, grouped(value)));
  }
  finding.evidence = {std::move(evidence)};
  return true;
}

}  // namespace ulpgate
