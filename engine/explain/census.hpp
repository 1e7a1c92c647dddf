// The experiment on values: every region at fixed sizes, with each result kept.
#pragma once

#include <ulpgate/engine/explain/prober.hpp>

namespace ulpgate {

/// A number that describes an item, and so may tell its failures from its passes.
struct Feature {
  /// Of two that do that equally well, the earlier sort is the plainer.
  enum class Sort { declared, magnitude, derived, flag };

  /// For a flag, which is 0 or 1: a condition, as in "x holds NaN".
  std::string name;
  std::function<double(Item)> of;
  Sort sort = Sort::declared;
  /// Set if it is the value, or the magnitude, of this input, which can then be varied alone.
  std::optional<ArrayId> input;
};

/// The declared quantities, the single numbers, their magnitudes, and the extremes of each array.
std::vector<Feature> features_of(const Operation& operation);

std::vector<double> values_of(const std::vector<Feature>& features, Item item);

/// One result of a census.
struct Observation {
  /// Its place among the census's batches, and among that batch's results.
  std::size_t batch = 0;
  std::size_t result = 0;
  bool is_realistic = false;
  /// One for each feature.
  std::vector<double> values;
  /// The kind of its fault and the class of that, or empty.
  std::string kind;
  std::string symptom;
  double error = 0;
  /// The error in budgets, which is infinite for a broken rule.
  double used = 0;
  double got = 0;
  double wanted = 0;
  /// Whether the wanted value rounds to an infinity.
  bool overflows = false;
  /// If it failed and its shape is fixed: which of its values are past the budget.
  std::vector<bool> wrong_values;
};

using Observations = std::vector<const Observation*>;

/// Fills in what a fault shows: its kind and size, and the two values if it has them. False if it has none.
bool note_fault(const Operation& operation, const Trial& trial, const Fault& fault, Observation& observation);

/// Tries every region at one set of sizes, where the kernel does best. What fails there fails for its values,
/// and not for its place in a call. It depends on no shard's share of the sweep.
struct Census {
  /// Seeking a kernel's own cut-offs takes hundreds of calls that fail.
  Census(const Sweep& sweep, Runner& runner, bool seeks_cutoffs);
  /// At other sizes than those.
  Census(const Sweep& sweep, Runner& runner, Sizes sizes);

  /// A call of realistic inputs. Where it can, it takes items that passed in the census.
  Batch realistic_call(const Sizes& sizes, std::uint32_t variant) const;
  /// An observation's call, with every item replaced by the observed one.
  Call call_of(const Observation& observation) const;
  /// The names of its region, and of the shared one unless that is the realistic one.
  std::vector<std::string> regions_of(const Observation& observation) const;

  const Sweep& sweep;
  std::vector<Feature> features;
  Sizes sizes;
  std::vector<Batch> batches;
  std::vector<Observation> observations;
  std::optional<Call> passing_items;
};

}  // namespace ulpgate
