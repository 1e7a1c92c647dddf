// Gets a measurement from a worker, judges it, and turns it into a result.
#include <ulpgate/properties/common/measurement.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {

Measurement measure_in_worker(const Runner& runner, const std::string& task, const std::string& request) {
  if (!runner.info().obstacle.empty())
    return {.backend = runner.name(), .status = Status::not_run, .note = runner.info().obstacle};
  std::string reply;
  const Ending ending = run_task(runner.options(), task, request, reply);
  if (ending.way != Ending::Way::done)
    return {.backend = runner.name(), .status = Status::fail, .note = ending.detail};
  auto measurement = from_message<Measurement>(reply);
  measurement.backend = runner.name();
  return measurement;
}

void judge(Measurement& measurement, double error, double budget) {
  if (measurement.status != Status::inconclusive) return;
  measurement.error = error;
  measurement.status = std::abs(error) <= budget ? Status::pass : Status::fail;
}

std::string uncalled_kernels(const Backend& backend, const std::set<std::string>& called) {
  std::vector<std::string> keys;
  for (const auto& [key, kernel] : backend.kernels) {
    if (!called.contains(key)) keys.push_back(key);
  }
  return keys.empty() ? "" : fmt::format("never called: {}", fmt::join(keys, ", "));
}

Result result_of(const Measurement& measurement, const std::string& subject, const std::string& region,
                 double budget) {
  Result result{.operation = subject, .backend = measurement.backend, .status = measurement.status};
  if (measurement.status == Status::not_run) {
    result.reason = measurement.note;
    return result;
  }
  const bool has_value = !std::isnan(measurement.error);
  result.cases = 1;
  result.worst_error = has_value ? std::abs(measurement.error) : HUGE_VAL;
  result.budget = budget;
  if (measurement.status != Status::fail) return result;
  result.findings.push_back({.kind = !has_value                         ? fault_kind::crash
                                     : std::isfinite(measurement.value) ? fault_kind::accuracy
                                                                        : fault_kind::not_finite,
                             .region = region,
                             .origin = region,
                             .failures = 1,
                             .error = result.worst_error,
                             .budget = budget,
                             .n = 1,
                             .detail = has_value ? fmt::format("got {}, which is off by {:.2g}",
                                                               measurement.value, result.worst_error)
                                                 : measurement.note});
  return result;
}

Status verdict_of(const std::vector<Measurement>& measurements) {
  for (const Status status : {Status::fail, Status::inconclusive, Status::pass}) {
    if (std::ranges::count(measurements, status, &Measurement::status) > 0) return status;
  }
  return Status::inconclusive;
}

}  // namespace ulpgate
