// What a Python function as the reference needs beyond a formula: a way to run one that could not be traced,
// and an account of the shapes that its kernel declined.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// A product of powers of the sizes, in the operations of a formula.
struct CostTerm {
  double factor = 0;
  std::vector<NamedNumber> powers;
  ULPGATE_FIELDS(factor, powers)
};

/// A reference that is run as a kernel is, in a worker of its own.
struct RunningReference {
  /// Empty if the reference is the operation's formula.
  std::string library;
  /// Declares the operation's inputs, then the number of the run, and then its outputs in their widest types.
  std::string formula;
  std::vector<CostTerm> cost;
  ULPGATE_FIELDS(library, formula, cost)
};

/// Puts it in the place of the operation's formula. `kernel` says how workers are started.
void use_running_reference(const RunningReference& reference, const BackendSource& kernel, Catalog& catalog,
                           Operation& operation);

/// Says in the reach what a Python kernel declined, and leaves the sweep incomplete if that was nearly all.
void note_declined_shapes(const Runners& runners, Report& report);

}  // namespace ulpgate
