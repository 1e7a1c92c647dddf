// What `likelihood` and `smear` print.
#pragma once

#include <ulpgate/cli/support/backends.hpp>
#include <ulpgate/properties/common/measurement.hpp>
#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {

/// The backends, groups and plug-ins that the user named, and of which no kernel was called.
/// While there is one, the run is no pass.
std::vector<std::string> named_but_not_called(const Catalog& catalog, const Backends& named,
                                              const std::vector<Measurement>& measurements);

std::string measurement_table(const std::string& quantity, const std::string& reference,
                              const std::vector<Measurement>& measurements);

/// `reference`, a number under `backends` for each that ran, and the details under `results`.
Json measurement_json(Status verdict, const std::string& reference, double budget,
                      const std::vector<Measurement>& measurements, const std::vector<std::string>& notes);

}  // namespace ulpgate
