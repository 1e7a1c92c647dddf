// Tells which failures do not repeat, and what those come of: a race, or earlier calls.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/search/new_process.hpp>
#include <ulpgate/engine/search/steady_calls.hpp>

namespace ulpgate {

/// Tries each shrunk finding in a new process. One that does not fail there every time gets its recurrence,
/// its evidence and a case that replays. The others stay as they are, unless the shrinker was misled.
/// `original_of` gives the call that a finding was shrunk from.
Unsteadiness check_recurrence(const Sweep& sweep, Runner& runner,
                              const std::function<Batch(const Finding&)>& original_of,
                              std::vector<Finding>& findings);

/// A call that has failed, but does not fail every time in a new process.
struct Suspect {
  Call call;
  std::string kind;
  std::string detail;
  /// Its number in the sweep.
  std::size_t number = 0;
};

/// What a failure needs beside its inputs, and the smallest calls that were seen to show it.
struct Diagnosis {
  Recurrence recurrence = Recurrence::race;
  CallSequence sequence;
  /// What went wrong in the last call.
  std::string detail;
  /// The cause.
  std::string sentence;
  std::vector<std::string> details;
  /// False if the failure could not be brought about again.
  bool was_seen = true;
};

/// The suspects are taken to be of one fault, and are tried in turn until one shows what that is.
Diagnosis diagnose(const Sweep& sweep, NewProcess& process, std::vector<Suspect> suspects);

/// Seeks calls after which `last`, which passes in a new process, fails there. Without `is_thorough`, only
/// one call is sought. `planned` is the number of the sweep's calls that came before the failure.
std::optional<CallSequence> find_earlier_calls(const Sweep& sweep, NewProcess& process, const Call& last,
                                               std::size_t planned, bool is_thorough);

/// Lessens the sizes of the calls, together and one by one, and then tries plain values, while `fails` holds
/// and the process has time.
void shrink_sequence(const NewProcess& process, CallSequence& sequence,
                     const std::function<bool(const CallSequence&)>& fails);

}  // namespace ulpgate
