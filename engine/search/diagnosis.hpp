// What a failure that does not repeat comes of: a race, or earlier calls.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/search/new_process.hpp>

namespace ulpgate {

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

}  // namespace ulpgate
