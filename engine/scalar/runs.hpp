// Runs scalar code on one item, and blames it for a crash or an endless loop.
#pragma once

#include <ulpgate/engine/declare/scalar_code.hpp>
#include <ulpgate/reference/scalar/tracker.hpp>

namespace ulpgate {

class ScalarRuns {
 public:
  ScalarRuns(std::shared_ptr<ScalarCode> scalar_code, const Operation& operation);

  /// Throws InputError, with the item's inputs, if the code goes wrong.
  void run(scalar::Metered& machine, Item item, const ScalarCode::Visitor& visit) const;
  /// For a run that no verdict needs. It gets a small part of the steps, and returns whether it has ended.
  bool attempt(scalar::Metered& machine, Item item, const ScalarCode::Visitor& visit) const;

  /// For each output: where its values begin among those of a run. The end follows.
  std::vector<std::size_t> starts(const Call& call) const;

  const std::shared_ptr<ScalarCode> code;
  const std::vector<ArraySpec> arrays;
  const std::vector<ArrayId> outputs;

 private:
  std::uint64_t most_steps(const Call& call) const;
  std::string text_of(Item item) const;

  std::vector<std::string> size_names_;
};

using SharedRuns = std::shared_ptr<const ScalarRuns>;

inline void ignore_value(const scalar::Real& /*value*/) {}

/// For a kernel that computes in this element.
scalar::Terms terms_for(Element compute, bool flushes_subnormals);

/// Every value of a run, at the first level that knows each to a small part of its bound. Empty if none does.
std::vector<formula::Value> settled_values(const ScalarRuns& runs, Item item, const scalar::Terms& terms,
                                           const scalar::TieBreak& takes_other_side = {});

}  // namespace ulpgate
