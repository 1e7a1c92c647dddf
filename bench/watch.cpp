// The checks run outside the timing, before and after each repetition.
#include <ulpgate/bench/watch.hpp>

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
  contender.run = [call] { call->run(); };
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
                      const TimedRun& timed_run) {
  const Operation operation = as_configured(declared, request);
  const Kernel& kernel = backend.kernels.at(operation.key());
  const std::string name = request.subject + "/" + backend.name + "/" + request.size;
  Workload load(operation, request.shape, nullptr);
  Audit audit = audit_of(backend, request);
  Timer timer(request.repetitions, request.seconds);
  load.check(load.prepare(kernel), audit);
  if (!audit.fault.empty()) return {timer.json(), {{name, audit.fault}}};
  Contender contender{.name = name, .items = load.count()};
  watch_over(kernel, load, audit, contender);
  contender.own_seconds = [&timed_run, run = contender.run](std::size_t calls) {
    return timed_run(run, calls);
  };
  timer.time_together({contender});
  BenchReply reply{timer.json()};
  add_remarks(audit, name, reply);
  return reply;
}

}  // namespace ulpgate
