// The entry of a worker: the process in which kernels run, so that none can take the gate down.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/engine/execute/worker/kernel_watch.hpp>

namespace ulpgate {

/// For a worker that makes its backend itself, as an interpreter does.
using BackendLoader = std::function<const Backend&(const BackendSource&, Blackboard&)>;

/// Workers are this same program, started again. In one, this serves the gate and never returns.
void serve_if_worker(const Catalog& catalog, const BackendLoader& loader = {});

/// Finds a backend, or loads a plug-in. Only workers may call this. Throws InputError if it cannot run.
const Backend& open_backend(const Catalog& catalog, const BackendSource& source);

/// What the gate needs to know of a backend. It opens the GPU if the backend uses one.
BackendInfo describe_backend(const Catalog& catalog, const Backend& backend);

}  // namespace ulpgate
