// A kernel's own branches, which nobody declared. They are sought where each input of an item is one number.
#pragma once

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/search/extra_calls.hpp>

namespace ulpgate {

bool seeks_hidden_cutoffs(const Sweep& sweep, const Runner& runner);

/// From the constants in its code, and from where its results and its errors change. The same seed and build
/// give the same ones.
std::vector<FoundCutoffs> find_cutoffs(const Sweep& sweep, Runner& runner);

/// Adds those of another run that are not there yet.
void add_earlier_cutoffs(std::vector<FoundCutoffs>& found, const std::vector<FoundCutoffs>& earlier);

/// Judges each cut-off and its neighbours, and notes which fail.
void try_cutoffs(const Sweep& sweep, std::vector<FoundCutoffs>& found, const ExtraJudge& judge);

/// The items that differ from one realistic item in one input alone. Refers to the sweep.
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
