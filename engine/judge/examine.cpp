// Joins the stages "execute" and "judge" for one call.
#include <fmt/format.h>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/judge/examine.hpp>
#include <ulpgate/reports/record/number_text.hpp>

namespace ulpgate {

namespace {

// Few are right, so each gets an evaluation of its own.
void judge_unsampled(const Operation& operation, const Call& call, const std::string& backend,
                     Outcome& outcome) {
  for (const auto& [place, position, value] : outcome.unsampled) {
    const ArraySpec& array = operation[place.array];
    const std::size_t size = array.seen_length(call.sizes);
    Call probe =
        operation.has_item_results() ? select_items(operation, call, std::array{place.index / size}) : call;
    Enlargement one_value{call.large->sizes, call.large->samples};
    for (std::vector<std::size_t>& sample : one_value.samples)
      sample.resize(std::min<std::size_t>(sample.size(), 1));
    one_value.samples[static_cast<std::size_t>(place.array)] = {place.index % size};
    probe.large = std::make_shared<const Enlargement>(std::move(one_value));
    const Oracle oracle(operation, probe);
    const ResultPart& part = *std::ranges::find(oracle.parts(), place.array, &ResultPart::array);
    const Wanted& wanted = oracle.wanted(0)[part.first];
    const double budget = oracle.budget(0, place.array, backend);
    if (!oracle.settled(0) || std::isinf(wanted.scale) ||
        std::abs(signed_error(part.format, value, wanted)) <= budget)
      continue;
    outcome.faults.push_back(
        {.kind = fault_kind::not_finite,
         .result = place.index / size,
         .budget = budget,
         .detail = fmt::format("{}: got {}, wanted {}", element_name(array, position, call.large->sizes),
                               number_text(value), number_text(wanted.high))});
  }
}

}  // namespace

Trial examine(const Operation& operation, const Call& call, Oracle& oracle, Runner& runner,
              const Examination& examination) {
  const Contract& contract = runner.info().contract;
  Outcome outcome = runner.call(operation, call, examination.call);
  judge_unsampled(operation, call, runner.name(), outcome);
  if (!call.large && (examination.measures_invariance || contract.invariant))
    measure_invariance(operation, call, runner, outcome);
  return {operation, call, oracle, contract, std::move(outcome), examination.failures, runner.name()};
}

}  // namespace ulpgate
