// A task for the worker that has a runner's kernel loaded already.
#pragma once

#include <ulpgate/engine/execute/process.hpp>
#include <ulpgate/engine/execute/runner.hpp>

namespace ulpgate {

/// Like the `run_task` that starts a worker. The runner is one of `open_worker_runner`.
Ending run_task(Runner& runner, const std::string& name, const std::string& request, std::string& reply);

}  // namespace ulpgate
