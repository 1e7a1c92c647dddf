// Lets experiments go on with a kernel that races or keeps state.
#pragma once

#include <ulpgate/engine/search/new_process.hpp>

namespace ulpgate {

/// What a kernel's results were seen to depend on, beside its inputs.
struct Unsteadiness {
  bool any() const { return races || keeps_state; }

  bool races = false;
  bool keeps_state = false;
};

/// Calls an unsteady kernel so that only its ordinary faults show: those that a call has every time, and as
/// the first of a process. Where that cannot be told, an outcome is empty. For one thread.
class SteadyCalls {
 public:
  SteadyCalls(const Operation& operation, Runner& origin, Unsteadiness unsteadiness);

  Runner& runner() const { return *relay_; }
  /// Whether time ran out, so that failures went unseen.
  bool fell_short() const { return fell_short_; }

 private:
  Outcome call(const Call& call);
  Outcome mildest(const Call& call, RepeatJudge& judge);
  bool controls_hold(const Call& call);

  /// A call that passed, and the digest of its outcome.
  struct Control {
    Call call;
    std::uint64_t bits = 0;
  };

  NewProcess process_;
  Unsteadiness unsteadiness_;
  std::unique_ptr<Runner> relay_;
  std::vector<Control> controls_;
  bool fell_short_ = false;
};

}  // namespace ulpgate
