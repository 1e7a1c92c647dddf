// The checks run outside the timing, before and after each repetition.
#include <ulpgate/bench/watch.hpp>

#include <ulpgate/bench/roofline.hpp>
#include <ulpgate/engine/execute/worker/kernel_watch.hpp>
#include <ulpgate/engine/files/config.hpp>

namespace ulpgate {

Operation as_configured(Operation operation, const BenchRequest& request) {
  const auto everywhere = [](Item) { return true; };
  // A formula has its kernel's budget from its declaration.
  for (const BackendSource& source : request.sources) {
    if (source.terms.states("budget") && operation.formula.empty())
      operation.configured_budgets.push_back({source.terms.budget, everywhere, source.name});
  }
  operation = with_config(request.configuration, std::move(operation));
  for (const double budget : request.budget) operation.configured_budgets.push_back({budget, everywhere});
  return operation;
}

Audit audit_of(const Backend& backend, const BenchRequest& request) {
  Audit audit{&backend, request.waivers};
  std::erase_if(audit.waivers, [&](const Waiver& waiver) {
    return !waiver.backend.empty() && waiver.backend != backend.name;
  });
  return audit;
}

void watch_over(const Kernel& kernel, Workload& load, Audit& audit, Contender& contender) {
  const auto call = std::make_shared<PreparedCall>();
  contender.before = [call, &kernel, &load, &audit] {
    load.change_inputs();
    *call = load.prepare(kernel);
    load.check(*call, audit);
  };
  contender.when_warm = [&load] { load.spoil_outputs(); };
  contender.run = [call, &audit] {
    if (const int status = call->run(); status != 0 && audit.fault.empty())
      audit.fault = "it returned " + std::to_string(status);
  };
  contender.after = [call, &load, &audit] {
    load.check_repeated(*call, audit);
    *call = {};
  };
  contender.label = [&audit] { return audit.excuse.empty() ? "" : "wrong, but excused: " + audit.excuse; };
}

void add_remarks(const Audit& audit, const std::string& benchmark, BenchReply& reply) {
  if (!audit.fault.empty())
    reply.wrong.push_back({benchmark, "right at first, but not while it was timed: " + audit.fault});
  if (!audit.excuse.empty()) reply.excused.push_back({benchmark, audit.excuse});
}

BenchReply time_alone(const Operation& declared, const Backend& backend, const BenchRequest& request,
                      Device* device, const TimedRun& timed_run) {
  const Operation operation = as_configured(declared, request);
  const Kernel& kernel = backend.kernels.at(operation.key());
  Workload load(operation, request.shape, device);
  Audit audit = audit_of(backend, request);
  Timer timer(request);
  Contender contender{request.benchmark(backend.name)};
  BenchReply reply;
  load.check(load.prepare(kernel), audit);
  if (audit.fault.empty()) {
    watch_over(kernel, load, audit, contender);
    contender.run_timing_calls = [&timed_run, run = contender.run](const TimeCalls& time) {
      timed_run(run, time);
    };
    time_beside_ceilings(operation, load, request, {contender}, timer);
    add_remarks(audit, contender.name, reply);
  } else {
    reply.wrong.push_back({contender.name, audit.fault});
  }
  timer.write_to(reply);
  return reply;
}

}  // namespace ulpgate
