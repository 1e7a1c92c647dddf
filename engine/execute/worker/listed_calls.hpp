#pragma once

#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/worker/guards.hpp>

namespace ulpgate {

/// NaN as a float, and different for each array.
inline std::uint32_t canary_word(std::size_t array) {
  return 0x7ff9'a540 + static_cast<std::uint32_t>(array);
}

/// Calls a kernel, and waits for `device` if that is given. False if it returns a status or changes the
/// floating-point state, which is then put back.
bool call_cleanly(const KernelForm& form, Device* device, const Arguments& arguments);

/// Fills in the reply's `outputs` and `broken`.
BulkReply make_listed_calls(const Catalog& catalog, const Contract& contract,
                            const std::vector<KernelForm>& forms, const ListedCalls& listed);

}  // namespace ulpgate
