// Times a user's kernel so that nothing is gained by keeping a result, or by returning before it is there.
#pragma once

#include <ulpgate/bench/suite.hpp>
#include <ulpgate/bench/timer.hpp>
#include <ulpgate/bench/workload.hpp>

namespace ulpgate {

/// With the budgets and the domain that `verify` would hold its kernels to.
Operation as_configured(Operation operation, const BenchRequest& request);

Audit audit_of(const Backend& backend, const BenchRequest& request);

/// Gives each repetition other inputs than the last, and judges its own outputs. The contender refers to the
/// others.
void watch_over(const Kernel& kernel, Workload& load, Audit& audit, Contender& contender);

/// Adds what an audit has found while its kernel was timed.
void add_remarks(const Audit& audit, const std::string& benchmark, BenchReply& reply);

/// Makes one run of a kernel, and has only the calls within it timed.
using TimedRun = std::function<void(const std::function<void()>& run, const TimeCalls& time)>;

/// For a kernel that has a process to itself, at a named shape.
BenchReply time_alone(const Operation& declared, const Backend& backend, const BenchRequest& request,
                      Device* device, const TimedRun& timed_run);

}  // namespace ulpgate
