// The worker's side of a range or a list of inputs.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/worker/arena.hpp>
#include <ulpgate/engine/execute/worker/guards.hpp>

namespace ulpgate {

class BulkServer {
 public:
  BulkServer(const Catalog& catalog, const Backend& backend) : catalog_(catalog), backend_(backend) {}

  BulkReply serve(const BulkRequest& request);

 private:
  class LongCalls;

  const Catalog& catalog_;
  const Backend& backend_;
  std::shared_ptr<BulkScreen> host_screen_;
  std::shared_ptr<BulkScreen> device_screen_;
  std::vector<Arena> host_arenas_;
  std::vector<Arena> device_arenas_;
};

/// Fills in the reply's `outputs` and `broken`.
BulkReply make_listed_calls(const Catalog& catalog, const Contract& contract,
                            const std::vector<KernelForm>& forms, const ListedCalls& listed);

}  // namespace ulpgate
