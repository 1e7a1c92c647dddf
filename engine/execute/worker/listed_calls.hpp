// Many short calls at once, for the tails and layouts that a proof must try.
#pragma once

#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/worker/guards.hpp>

namespace ulpgate {

/// Fills in the reply's `outputs` and `broken`.
BulkReply make_listed_calls(const Catalog& catalog, const Contract& contract,
                            const std::vector<KernelForm>& forms, const ListedCalls& listed);

}  // namespace ulpgate
