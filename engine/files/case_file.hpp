// A call as a finding's saved case, and back.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// A large array whose values repeat after so many is saved as those. A prime, which falls in step with no
/// axis.
inline constexpr std::size_t values_of_a_round = 1021;

SavedCase save_case(const Operation& operation, const Call& call);

/// Fills in a finding's case with this very call.
void attach_case(const Operation& operation, const std::string& backend, const Call& call, Finding& finding);

/// Adds a call that must come before the finding's own, and after those that it has.
void attach_earlier_call(const Operation& operation, const Call& call, std::size_t times, Finding& finding);

/// Throws InputError, naming `source`, if the case does not fit the operation.
Call parse_case(const Operation& operation, const SavedCase& saved, const std::string& source);
/// Also if it leaves the operation's domain.
Call load_case(const Operation& operation, const SavedCase& saved, const std::string& source);

/// Throws InputError, naming `source` and the item, if the call leaves the operation's domain.
void require_domain(const Operation& operation, const Call& call, const std::string& source);

}  // namespace ulpgate
