// Finds the choices among tied ranks that explain what a kernel gave.
#pragma once

#include <ulpgate/engine/formula/call_values.hpp>

namespace ulpgate::derived {

using WantedOf = std::function<Wanted(CallValues::Place, const formula::Value&)>;

/// See BoundedReference::answer_given. `values` have made no choice yet.
std::vector<Wanted> answer_by_choices(const Signature& signature, CallValues& values,
                                      const WantedOf& wanted_of, std::size_t result,
                                      std::span<const Wanted> wanted, const Given& given);

}  // namespace ulpgate::derived
