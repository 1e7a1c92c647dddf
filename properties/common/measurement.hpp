// One number for a whole tree or field, as `likelihood` and `smear` judge it.
#pragma once

#include <set>

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// One backend's value for a whole tree or field.
struct Measurement {
  std::string backend;
  /// A task leaves this inconclusive if it has a value, for its caller to judge.
  Status status = Status::inconclusive;
  double value = NAN;
  double error = NAN;
  double seconds = NAN;
  std::string note;
  ULPGATE_FIELDS(backend, status, value, error, seconds, note)
};

/// Runs a task that answers with a Measurement. A crash or a hang is a failure, and an obstacle is not-run.
Measurement measure_in_worker(const Runner& runner, const std::string& task, const std::string& request);

/// Passes or fails a measurement that has a value.
void judge(Measurement& measurement, double error, double budget);

/// Such as "never called: phylo.sum/f64", for the kernels of `backend` whose keys are not in `called`.
std::string uncalled_kernels(const Backend& backend, const std::set<std::string>& called);

/// The measurement of `subject` as a result of a report, so that every writer shows a failure.
Result result_of(const Measurement& measurement, const std::string& subject, const std::string& region,
                 double budget);

Status verdict_of(const std::vector<Measurement>& measurements);

}  // namespace ulpgate
