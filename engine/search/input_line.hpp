// The items that differ from one realistic item in one input alone. Refers to the sweep.
#pragma once

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/sweep.hpp>

namespace ulpgate {

class InputLine {
 public:
  InputLine(const Sweep& sweep, ArrayId input)
      : sweep_(sweep), input_(input), base_(sweep.sample(sweep.realistic_region(), 1).call) {}

  const Sweep& sweep() const { return sweep_; }
  const std::string& name() const { return sweep_.operation()[input_].name; }
  Element element() const { return sweep_.operation()[input_].element; }
  double at(std::int64_t ordinal) const { return from_ordinal(element(), ordinal); }

  /// Whether the item with this value is in the domain as it stands.
  bool holds(double value) const {
    if (base_.count() == 0) return false;
    Call call = items({value});
    const Operation& operation = sweep_.operation();
    settle_inputs(operation, Draft(call, 0), Scope::item);
    return same_bits(operation, Role::input, Item(call, 0), Item(items({value}), 0)) &&
           is_allowed(operation, Item(call, 0));
  }

  Call items(const std::vector<double>& values) const {
    Call call = select_items(sweep_.operation(), base_, std::vector<std::size_t>(values.size()));
    call[input_] = values;
    return call;
  }

 private:
  const Sweep& sweep_;
  ArrayId input_;
  Call base_;
};

/// Where the kernel's first result turns infinite, zero, NaN or constant, where it changes sign, and where
/// its error takes a step. Each is bisected to the last bit.
std::vector<FoundCutoffs> find_result_changes(const InputLine& line, Runner& runner);

}  // namespace ulpgate
