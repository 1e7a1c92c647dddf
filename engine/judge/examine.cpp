// Joins the stages "execute" and "judge" for one call.
#include <ulpgate/engine/judge/examine.hpp>

namespace ulpgate {

Trial examine(const Operation& operation, const Call& call, Oracle& oracle, Runner& runner,
              const Examination& examination) {
  const Contract& contract = runner.info().contract;
  Outcome outcome = runner.call(operation, call, examination.call);
  if (examination.measures_invariance || contract.invariant)
    measure_invariance(operation, call, runner, outcome);
  return {operation, call, oracle, contract, std::move(outcome), examination.failures, runner.name()};
}

}  // namespace ulpgate
